"""Preload files: checking them, certifying a port on them, and the device's preloading."""

import hashlib
import json
import re
import shlex
from xml.etree import ElementTree

import jsonschema
import onnx
import pytest
from conftest import DEVICE_CLAIM, ONE_CELL, mutant
from test_certificate import SCHEMA, Page, closed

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
    "Reduce": ["3,6,6,4|float|3,6,4|float", "2,5,7,3|uint8|2,5,3|uint8"],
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


SPOILT = {"Abs": ["37,40|float|37,40|float", "37,41|float|37,41|float"], "Sqr": ["5|uint8|5|uint8"]}


def statuses(result):
    return {subject["name"].split(":")[0]: subject["status"] for subject in result.report["subjects"]}


@pytest.mark.parametrize("port", [[], ["--port-option", "preload=ops.json"], ["--port", "reference"]])
def test_a_right_port_is_certified_on_every_entry_and_on_no_cell(opcert, tmp_path, port):
    path = write_preload(tmp_path / "ops.json", RUNNABLE | {"Blur": ["4|float|4|float"]})
    result = opcert("certify", "--preload", "ops.json", "--strict", *port)
    assert result.status == 0, result.stdout
    assert list(statuses(result).values()) == ["certified"] * ENTRY_COUNT
    assert set(result.verdicts.values()) == {"pass"}
    report = result.report
    jsonschema.validate(report, closed(SCHEMA))
    assert report["cells"] == []
    assert report["preload"]["sha256"] == hashlib.sha256(path.read_bytes()).hexdigest()
    assert "Only their shapes, types and attributes are certified" in report["verdict"]
    assert "Not run: Blur (an unknown operator, with 1 entry)" in result.stdout
    assert all("Blur" in (result.out / name).read_text() for name in ("summary.md", "junit.xml"))


def test_a_port_that_is_wrong_only_at_a_listed_shape_fails_there(opcert, tmp_path):
    write_preload(tmp_path / "ops.json", SPOILT)
    port = mutant("spoils-one-shape")
    assert opcert("certify", *port, "--op", "vision.Abs", "--type", "float").status == 0
    result = opcert("certify", *port, "--preload", "ops.json")
    assert result.status == 1
    assert statuses(result) == {"Abs entry 0": "certified", "Abs entry 1": "failed", "Sqr entry 0": "certified"}
    [finding] = result.report["findings"]
    assert finding["first_case"] == "vision.Abs-entry1-float-basic-0-s1-g1"
    again = opcert(*shlex.split(finding["replay"])[1:])
    assert again.status == 1
    assert finding["message"] in again.stdout
    saved = result.out / finding["reproducers"][0]["folder"]
    assert onnx.load_tensor(saved / "test_data_set_0" / "input_0.pb").dims == [37, 41]
    assert [opcert("replay", "--preload", "ops.json", *which, saved).status for which in (port, [])] == [1, 0]


def test_selection_seed_and_level_choose_the_cases(opcert, tmp_path):
    write_preload(tmp_path / "ops.json", SPOILT)

    def run(*options):
        return opcert("certify", *mutant("spoils-one-shape"), "--preload", "ops.json", *options)

    for result in (run("--op", "Sqr"), run("--type", "uint8")):
        assert (result.status, statuses(result)) == (0, {"Sqr entry 0": "certified"})
        assert "the selected 1 entry" in result.report["verdict"]
    assert list(run("--op", "Sqr", "--seed", "7", "--level", "quick").verdicts) == [
        f"vision.Sqr-entry0-uint8-{case}-s7-g1" for case in ("basic-0", "basic-1", "special-0", "typical-0")
    ]
    run("--op", "Div").assert_could_not_run("nothing is selected", "ops.json")
    run("--claim", DEVICE_CLAIM).assert_could_not_run("--claim", "--preload")


def test_a_waiver_covers_a_failing_entry_and_none_covers_a_declined_one(opcert, tmp_path):
    write_preload(tmp_path / "ops.json", SPOILT)
    (tmp_path / "waivers.json").write_text('{"waivers": [{"cases": "vision.Abs-entry1-*", "reason": "known"}]}')
    options = ["--preload", "ops.json", "--waivers", "waivers.json"]
    waived = opcert("certify", *mutant("spoils-one-shape"), *options)
    assert (waived.status, statuses(waived)["Abs entry 1"]) == (0, "waived")
    declined = opcert("certify", *mutant("supports-nothing"), *options)
    assert (declined.status, set(statuses(declined).values())) == (1, {"unsupported"})
    assert "3 entries fell short" in declined.stdout


def test_what_cannot_be_run_is_untested_and_never_certified(opcert, tmp_path):
    huge = "2000000000,2000000000"
    write_preload(tmp_path / "ops.json", MRGBA | {"Abs": ["4|uint8|4|uint8", f"{huge}|uint8|{huge}|uint8"]})
    result = opcert("certify", "--preload", "ops.json")
    assert result.status == 1
    assert statuses(result) == {"MRGBA entry 0": "untested", "Abs entry 0": "certified", "Abs entry 1": "untested"}
    assert "Not run: MRGBA (its arithmetic is not established)" in result.stdout
    assert ElementTree.parse(result.out / "junit.xml").getroot().get("failures") == "3"
    page = Page(result.out)
    assert "MRGBA (its arithmetic is not established)" in page.text
    assert "No operator is certified as a whole." in page.text
    assert page.row("Abs entry 0: uint8[4] -> uint8[4]")[3:] == ["✓ certified", "16 pass"]
    assert "above the limit of 33554432" in page.row(f"Abs entry 1: uint8[{huge}] -> uint8[{huge}]")[4]


def test_a_file_with_an_invalid_entry_is_refused_before_anything_runs(opcert, tmp_path):
    write_preload(tmp_path / "ops.json", {"Abs": ["4|float|4|float", "4|float|5|float"], "Log": ["0|float|4|float"]})
    result = opcert("certify", "--preload", "ops.json")
    result.assert_could_not_run("ops.json: Abs, entry 1: output 0 has shape '5'", "1 more error")
    assert "Log, entry 0: input_shape: dimension '0'" in result.stdout
    assert not result.out.exists()


def test_replay_says_what_is_wrong_with_an_id(opcert, tmp_path):
    write_preload(tmp_path / "ops.json", SPOILT | MRGBA)
    opcert("replay", "vision.Abs-entry0-float-basic-0-s1-g1").assert_could_not_run("needs --preload")
    for case, cause in {
        "vision.Abs-entry2-float-basic-0-s1-g1": "no entry 2 of vision.Abs",
        "vision.Abs-entry0-uint8-basic-0-s1-g1": "from another file",
        "vision.Abs-entry0": "an id like",
        "vision.MRGBA-entry0-uint8-basic-0-s1-g0": "not established",
    }.items():
        opcert("replay", "--preload", "ops.json", case).assert_could_not_run(cause)


def test_shards_and_a_resumed_run_give_the_whole_run(opcert, tmp_path):
    write_preload(tmp_path / "ops.json", SPOILT)
    command = ["certify", *mutant("spoils-one-shape"), "--preload", "ops.json"]
    whole = opcert(*command)
    shards = [opcert(*command, "--shard", f"{i}/3").out for i in (1, 2, 3)]
    merged = opcert("merge", *shards, "--out", "merged")
    assert (merged.status, merged.cases, merged.report["subjects"]) == (1, whole.cases, whole.report["subjects"])

    cases = whole.cases
    lines = whole.out / "cases.jsonl"
    lines.write_text("".join(lines.read_text().splitlines(keepends=True)[:20]))
    resumed = opcert(*command, "--out", whole.out, "--resume")
    assert "Resuming after 20 cases" in resumed.stdout
    assert resumed.cases == cases
    write_preload(tmp_path / "ops.json", SPOILT | {"Sqr": ["6|uint8|6|uint8"]})
    opcert(*command, "--out", whole.out, "--resume").assert_could_not_run("preload.sha256")


def test_diff_knows_an_entry_by_its_shapes_and_not_by_its_place(opcert, tmp_path):
    write_preload(tmp_path / "ops.json", SPOILT)
    write_preload(tmp_path / "more.json", SPOILT | {"Abs": ["3|float|3|float", *SPOILT["Abs"]]})
    old = opcert("certify", "--port", "reference", "--preload", "ops.json").out
    longer = opcert("diff", old, opcert("certify", "--port", "reference", "--preload", "more.json").out)
    assert (longer.status, longer.stdout.splitlines()[-1]) == (0, "0 regressions, 1 other change")
    worse = opcert("diff", old, opcert("certify", *mutant("spoils-one-shape"), "--preload", "ops.json").out)
    assert worse.status == 1
    assert "Abs: float[37,41] -> float[37,41]: certified -> failed" in worse.stdout


# The first entry of each operator, with an output that is large enough for a pooled buffer.
LARGE = {op: [entries[0].replace("5,7", "257,256")] for op, entries in RUNNABLE.items()} | {
    "Subtract": ["70000;70000|uint8;uint8|70000|uint8"],
    "Merge": ["70,80,1;70,80,3|float;float|70,80,4|float"],
    "Hstack": ["2,60,200,3;2,60,9,3|uint8;uint8|2,60,209,3|uint8"],
    "Vstack": ["100,90;200,90|float;float|300,90|float"],
    "Tile": ["50,70,1|float|100,70,3|float"],
    "Transpose": ["41,41,41|uint8|41,41,41|uint8"],
    "Rotate": ["150,150,3|uint8|150,150,3|uint8"],
    "Reduce": ["1400,3,3,4|float|1400,3,4|float"],
}
LEAVE_CHOICES = ["Clip", "Divide", "Reduce", "Rotate", "Transpose"]


def preparation(opcert, case, *options):
    result = opcert("replay", "--preload", "ops.json", "--port-option", "threads=2", *options, case)
    assert result.status == 0, result.stdout + result.stderr
    return re.search(r"preparation: (.*)", result.stdout)[1]


def test_after_preloading_no_first_call_prepares_anything(opcert, tmp_path):
    """Each replay is a new process. Its run-time arguments are the judge's, not those that the device preloaded."""
    write_preload(tmp_path / "ops.json", LARGE)
    # The small entries have the same types and leave the same choices, so their ids serve.
    write_preload(tmp_path / "small.json", RUNNABLE)
    ids = opcert("certify", "--preload", "small.json", "--level", "quick").verdicts
    for op, [entry] in LARGE.items():
        # Alone, so that no other operator's entry prepares for it.
        write_preload(tmp_path / "one.json", {op: [entry]} | MRGBA | {"Blur": []})
        cases = [case for case in ids if case.startswith(f"vision.{op}-entry0-") and "-basic-" in case]
        assert "fresh buffers" in preparation(opcert, cases[0]), op
        for case in cases if op in LEAVE_CHOICES else cases[:1]:
            assert preparation(opcert, case, "--port-option", "preload=one.json") == "none", case


def test_an_unlisted_shape_still_runs_and_says_what_it_prepared(opcert, tmp_path):
    write_preload(tmp_path / "ops.json", {"Exp": ["900,900|float|900,900|float"]})
    write_preload(tmp_path / "other.json", {"Exp": ["9|float|9|float"]})
    case = "vision.Exp-entry0-float-basic-0-s1-g1"
    assert preparation(opcert, case) == "fresh buffers 1, thread pools 1, first launches 1"
    assert preparation(opcert, case, "--port-option", "preload=other.json") == "fresh buffers 1, thread pools 1"


def test_the_device_does_not_open_on_a_file_that_it_cannot_preload(opcert, tmp_path):
    write_preload(tmp_path / "invalid.json", {"Log": ["4|uint8|4|float"]})
    write_preload(tmp_path / "huge.json", {"Abs": ["4|float|4|float", "65536,65536|float|65536,65536|float"]})
    (tmp_path / "empty.json").touch()
    for name, cause in {
        "invalid.json": "Log, entry 0: unsupported input type 'uint8'",
        "huge.json": "Abs, entry 1: a tensor of 17179869184 bytes is above the limit",
        "empty.json": "it is empty",
        "absent.json": "cannot read it: No such file",
        ".": "cannot read it: Is a directory",
    }.items():
        opcert("certify", *ONE_CELL, "--port-option", f"preload={name}").assert_could_not_run(f"'{name}': {cause}")
