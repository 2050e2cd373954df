"""Preload files: checking them, certifying a port on them, and the device's preloading."""

import json

KEYS = ["input_shape", "input_type", "output_shape", "output_type", "attr_name", "attr_type", "attr_val"]

# Every operator that runs. An entry is its values in the order of KEYS.
RUNNABLE = {
    "Add": ["5,7;5,7|uint8;uint8|5,7|uint8", "2,5,7,3;2,5,7,3|float;float|2,5,7,3|float"],
    "Subtract": ["9;9|uint8;uint8|9|uint8"],
    "Pow": ["5,7;5,7|float16;float16|5,7|float16"],
    "AbsDiff": ["5,7;5,7|uint8;uint8|5,7|uint8"],
    "Min": ["5,7;5,7|float;float|5,7|float"],
    "Max": ["5,7;5,7|float16;float16|5,7|float16"],
    "Divide": ["5,7;5,7|uint8;float16|5,7|float16", "5,7;5,7|uint8;uint8|5,7|uint8"],
    "Multiply": ["5,7;5,7|uint8;uint8|5,7|uint8", "5,7;5,7|float16;float|5,7|float|scale|double|0.25f"],
    "AddWeighted": ["5,7;5,7|uint8;uint8|5,7|uint8|alpha;beta;gamma|float;float;float|0.3;0.7;-2"],
    "ScaleAdd": ["5,7;5,7|float16;float16|5,7|float16|scale|float|-1.5"],
    "Compare": ["5,7;5,7|float;float|5,7|float|operation|string|le"],
    "BitwiseAnd": ["5,7;5,7|uint8;uint8|5,7|uint8"],
    "BitwiseOr": ["5,7;5,7|uint8;uint8|5,7|uint8"],
    "BitwiseXor": ["5,7;5,7|uint8;uint8|5,7|uint8"],
    "Abs": ["5,7|float16|5,7|float16"],
    "Sqr": ["5,7|uint8|5,7|uint8"],
    "Clip": ["5,7,3|float|5,7,3|float"],
    "Sqrt": ["5,7|float|5,7|float"],
    "Exp": ["5,7|float16|5,7|float16"],
    "Log": ["5,7|float|5,7|float"],
    "ThresholdBinary": ["5,7|uint8|5,7|uint8|thresh;maxVal|float;float|99.5;200"],
    "Rescale": ["5,7|float|5,7|float|scale;bias|float;float|0.5;-1"],
    "ConvertTo": ["5,7|float|5,7|int16", "5,7|bool|5,7|double"],
    "Sort": ["5,7|float16|5,7|float16|axis;descending|int;bool|0;true"],
    "SortIdx": ["5,7|uint8|5,7|int32|axis;descending|int;bool|1;0"],
    "Split": ["5,7,3|uint8|5,7,1;5,7,1;5,7,1|uint8;uint8;uint8"],
    "Merge": ["2,5,7,1;2,5,7,3|float;float|2,5,7,4|float"],
    "Hstack": ["2,5,7,3;2,5,4,3|uint8;uint8|2,5,11,3|uint8"],
    "Vstack": ["1,7;2,7;3,7;4,7|float;float;float;float|10,7|float"],
    "Tile": ["5,7,1|float|10,7,3|float"],
    "Transpose": ["4,4,4|uint8|4,4,4|uint8"],
    "Rotate": ["6,6,3|uint8|6,6,3|uint8", "5,7|float|7,5|float"],
    "Reduce": ["6,6,3|float|6,3|float", "2,5,7,3|uint8|2,5,3|uint8"],
}
MRGBA = {"MRGBA": ["5,7,3;5,7,3|uint8;uint8|5,7,3|uint8"]}
ENTRY_COUNT = sum(map(len, RUNNABLE.values()))


def write_preload(path, operations, *others):
    """`others` are further operations, written as they are."""
    listed = [
        {"name": name, "preload_list": [dict(zip(KEYS, entry.split("|"), strict=False)) for entry in entries]}
        for name, entries in operations.items()
    ]
    path.write_text(json.dumps({"Operations": [*others, *listed]}, indent=1))
    return path


def test_a_file_of_all_operators_is_valid_and_an_unknown_one_is_a_warning(opcert, tmp_path):
    assert len(RUNNABLE | MRGBA) == 34
    write_preload(tmp_path / "ops.json", RUNNABLE | MRGBA | {"Blur": ["4|float|4|float"]})
    result = opcert("preload", "ops.json")
    assert result.status == 0
    assert result.stdout.splitlines() == [
        "ops.json: warning: Blur: unknown operator; entries not checked: 1",
        f"{ENTRY_COUNT + 1} valid, 0 invalid, 1 not checked",
    ]


def test_every_problem_is_reported_as_text_and_as_json(opcert, tmp_path):
    operations = {"Divide": ["4;4|uint8;float16|4|float16", "4;4x|uint8;float16|4|float"], "Abs": ["4|float|4|float"]}
    write_preload(tmp_path / "ops.json", operations)
    messages = [
        "input_shape: dimension '4x'; expected an integer from 1 to 2147483647",
        "output type is 'float'; expected 'float16', the higher input type",
    ]
    text, data = opcert("preload", "ops.json"), opcert("preload", "ops.json", "--json")
    assert (text.status, data.status) == (1, 1)
    assert text.stdout.splitlines()[:-1] == [f"ops.json: error: Divide, entry 1: {message}" for message in messages]
    assert json.loads(data.stdout) == {
        "format_version": 1,
        "file": "ops.json",
        "result": "invalid",
        "valid": 2,
        "invalid": 1,
        "not_checked": 0,
        "problems": [{"severity": "error", "op": "Divide", "entry": 1, "message": message} for message in messages],
    }


def test_a_malformed_operation_refuses_the_file_and_hides_no_entry(opcert, tmp_path):
    write_preload(tmp_path / "ops.json", {"Log": ["4|uint8|4|float"]}, {"preload_list": [], "\x1b[31m": 1})
    result = opcert("preload", "ops.json")
    result.assert_could_not_run("ops.json: Operations[0] lacks the key 'name' (and 2 more errors)")
    assert "Log, entry 0: unsupported input type 'uint8'" in result.stdout
    assert "\x1b" not in result.stdout


def test_an_unreadable_file_has_its_cause_in_the_json_too(opcert, tmp_path):
    (tmp_path / "comma.json").write_text('{"Operations": [],}')
    (tmp_path / "bytes.json").write_bytes(b'{"\xff": 1}')
    for name, cause in {"absent.json": "No such file", "comma.json": "line 1", "bytes.json": "UTF-8"}.items():
        opcert("preload", name).assert_could_not_run(name, cause)
        result = opcert("preload", "--json", name)
        data = json.loads(result.stdout)
        assert (result.status, data["format_version"], data["result"]) == (2, 1, "unreadable")
        assert cause in data["problems"][0]["message"]
