"""run: what it reads, how it judges, and what it says of files that it cannot use."""

import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from conftest import mutant, write_case, write_data_set, write_division
from onnx import helper, numpy_helper


def floats(*values):
    return np.array(values, np.float32)


def test_cases_are_found_recursively_and_named_by_their_folder(opcert, tmp_path):
    write_division(tmp_path / "suite" / "a" / "test_one")
    write_division(tmp_path / "suite" / "test_two", expected=(3, 9))
    (tmp_path / "suite" / "a" / "loop").symlink_to(tmp_path / "suite")
    result = opcert("run", "suite/", "suite/a")
    assert result.verdicts == {"suite/a/test_one": "pass", "suite/test_two": "fail"}
    assert result.stdout.splitlines()[-1] == "1 passed, 1 failed, 0 skipped"
    assert opcert("run", "suite", "-n", "one", "-r", "3").verdicts == {"suite/a/test_one": "pass"}
    opcert("run", "suite", "-n", "test_onr").assert_could_not_run("did you mean 'test_one'")
    opcert("run", "suite", "--op", "Resize").assert_could_not_run("nothing is selected")


def truncate_model(case):
    (case / "model.onnx").write_bytes((case / "model.onnx").read_bytes()[:-9])


def shorten_data(case):
    tensor = numpy_helper.from_array(floats(6, 8), "a")
    tensor.raw_data = tensor.raw_data[:4]
    (case / "test_data_set_0" / "input_0.pb").write_bytes(tensor.SerializeToString())


DAMAGE = {
    "model.onnx: not an ONNX model": truncate_model,
    "input_0.pb: tensor 'a': float [2] needs 8 bytes of data, but there are 4": shorten_data,
    "0 output_N.pb files": lambda case: (case / "test_data_set_0" / "output_0.pb").unlink(),
    "no model.onnx": lambda case: (case / "model.onnx").unlink(),
    "holds double": lambda case: write_data_set(case, [("a", np.zeros(2))], []),
    "has shape [3]": lambda case: write_data_set(case, [("a", floats(1, 2, 3))], []),
    "config.txt, line 1": lambda case: (case / "config.txt").write_text("per_sample_tolerance:0,1"),
    "data.json: rtol": lambda case: (case / "data.json").write_text('{"rtol": "big"}'),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_bad_case_alone_is_status_2_and_among_good_ones_an_error(opcert, tmp_path, cause):
    DAMAGE[cause](write_division(tmp_path / "suite" / "bad"))
    opcert("run", "suite").assert_could_not_run("suite/bad", cause)
    opcert("replay", "suite/bad").assert_could_not_run(cause)
    write_division(tmp_path / "suite" / "good")
    result = opcert("run", "suite")
    assert result.status == 1
    assert result.verdicts == {"suite/bad": "error", "suite/good": "pass"}
    assert cause in result.stdout


def test_no_cases_is_never_a_pass(opcert, tmp_path):
    (tmp_path / "empty").mkdir()
    write_division(tmp_path / "good")
    opcert("run", "empty").assert_could_not_run("empty: no case in it")
    opcert("run", "good", "missing").assert_could_not_run("missing: No such file")


def test_every_data_set_counts(opcert, tmp_path):
    case = write_division(tmp_path / "case")
    write_data_set(case, [("a", floats(1, 1)), ("b", floats(1, 1))], [("y", floats(1, 5))], number=10)
    (result,) = opcert("run", case).cases
    assert result["verdict"] == "fail"
    assert result["message"].startswith("test_data_set_10: output 0, element [1]: got 1")


@pytest.mark.parametrize(
    "inputs", [[("b", (2, 4)), ("a", (6, 8))], [("", (6, 8)), ("", (2, 4))], [("b", (2, 4)), ("x", (6, 8))]]
)
def test_inputs_bind_by_name_or_else_by_position(opcert, tmp_path, inputs):
    case = write_division(tmp_path / "case")
    write_data_set(case, [(name, floats(*values)) for name, values in inputs], [])
    assert opcert("run", case).status == 0


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("data.json", '{"rtol": 0.1, "model_name": "x"}'),
        ("data.json", '\ufeff{"atol": 0.2}\r\n'),
        ("config.txt", "relative_per_sample_tolerance:0.1\n"),
        ("config.txt", "\ufeff# loose\r\n\r\n per_sample_tolerance : 2e-1 \r\npost_processing:true\r\n"),
    ],
)
def test_tolerances_come_from_the_case_unless_the_command_gives_them(opcert, tmp_path, file, text):
    case = write_division(tmp_path / "case", expected=(3.1, 2))
    assert opcert("run", case).status == 1
    assert opcert("run", case, "-t", "0.1").status == 0
    assert opcert("run", case, "-a", "0.2").status == 0
    (case / file).write_bytes(text.encode())
    assert opcert("run", case).status == 0
    assert opcert("run", case, "-t", "0", "-a", "0").status == 1


def test_integers_are_exact_whatever_the_tolerance(opcert, tmp_path):
    case = write_division(tmp_path / "case", a=(10000, 8), expected=(5004, 2), dtype=np.int32)
    assert opcert("run", case, "-t", "1", "-a", "100").status == 1


def test_a_sequences_length_is_checked(opcert, tmp_path):
    inputs = {"x": floats(1, 2, 3), "split": np.array(2, np.int64)}
    case = write_case(tmp_path / "case", "SplitToSequence", inputs, [floats(1, 2), floats(3)])
    assert opcert("run", case).status == 0
    (result,) = opcert("run", case, *mutant("split-drops-the-short-last-chunk")).cases
    assert result["message"] == "output 0, length: got 1, acceptable 2"


@pytest.mark.parametrize(("stored", "verdict"), [(0.25, "pass"), (1, "pass"), (0.5, "fail")])
def test_either_reading_of_max_passes_but_a_wrong_stored_value_stands(opcert, tmp_path, stored, verdict):
    inputs = {
        "x": np.ones((1, 1, 2, 2), np.float32),
        "rois": floats(0, 0, 1, 1).reshape(1, 4),
        "i": np.zeros(1, np.int64),
    }
    case = write_case(tmp_path / "case", "RoiAlign", inputs, floats(stored).reshape(1, 1, 1, 1), opset=10, mode="max")
    for port in ([], mutant("roialign-max-of-weighted-corners")):
        assert opcert("run", case, "--strict", *port).cases[0]["verdict"] == verdict


def with_external_divisor(case, location):
    model = onnx.load(case / "model.onnx")
    divisor = model.graph.initializer.add(name="b", data_type=onnx.TensorProto.FLOAT, dims=[2])
    divisor.data_location = onnx.TensorProto.EXTERNAL
    divisor.external_data.add(key="location", value=location)
    divisor.external_data.add(key="offset", value="4")
    (case / "model.onnx").write_bytes(model.SerializeToString())
    (case / "test_data_set_0" / "input_1.pb").unlink()
    return case


def test_external_data_is_read_from_inside_the_case_alone(opcert, tmp_path):
    outside = tmp_path / "weights.bin"
    outside.write_bytes(floats(0, 2, 4).tobytes())
    inside = with_external_divisor(write_division(tmp_path / "inside"), "weights.bin")
    (inside / "weights.bin").write_bytes(outside.read_bytes())
    assert opcert("run", inside).status == 0
    for i, location in enumerate(["../weights.bin", str(outside), "link.bin"]):
        case = with_external_divisor(write_division(tmp_path / f"outside{i}"), location)
        (case / "link.bin").symlink_to(outside)
        opcert("run", case).assert_could_not_run("outside the case's folder")


def add_external(tensor: onnx.TensorProto, **entries: object) -> None:
    tensor.MergeFrom(onnx.TensorProto(data_type=onnx.TensorProto.FLOAT, dims=[2], data_location="EXTERNAL"))
    for key, value in entries.items():
        tensor.external_data.add(key=key, value=str(value))


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ({"length": 8}, "its external data has no location"),
        ({"location": "weights.bin"}, "external data 'weights.bin' takes the total above the limit of 2 GiB"),
    ],
)
def test_external_data_is_refused_before_it_is_read(
    opcert, tmp_path: Path, entries: dict[str, object], cause: str
) -> None:
    case = write_division(tmp_path / "case")
    with (case / "weights.bin").open("wb") as weights:
        weights.truncate(2**31 - 8)
    model = onnx.load(case / "model.onnx")
    add_external(model.graph.initializer.add(name="first"), location="weights.bin", length=8)
    add_external(model.graph.initializer.add(name="second"), **entries)
    (case / "model.onnx").write_bytes(model.SerializeToString())
    opcert("run", case).assert_could_not_run(f"model.onnx: tensor 'second': {cause}")


def test_external_data_in_a_list_of_tensors_reaches_the_port(opcert, tmp_path: Path) -> None:
    case = write_case(tmp_path / "case", "Table", {"x": floats(0)}, floats(2, 4), opset=1, domain="vendor")
    (case / "weights.bin").write_bytes(floats(2, 4).tobytes())
    model = onnx.load(case / "model.onnx")
    add_external(model.graph.node[0].attribute.add(name="rows", type="TENSORS").tensors.add(), location="weights.bin")
    (case / "model.onnx").write_bytes(model.SerializeToString())
    (tmp_path / "table.py").write_text(
        "import onnx, types\n"
        "def prepare(model, device):\n"
        "  row = onnx.numpy_helper.to_array(model.graph.node[0].attribute[0].tensors[0])\n"
        "  return types.SimpleNamespace(run=lambda inputs: [row])\n"
    )
    assert opcert("run", "case", "--python", sys.executable, "--port", "python:table").verdicts == {"case": "pass"}


def test_a_sparse_initializer_needs_no_indices_for_no_values_and_no_length_for_its_input(
    opcert, tmp_path: Path
) -> None:
    case = write_case(tmp_path / "case", "Add", {"a": floats(6, 8), "b": floats(0, 0)}, floats(6, 8))
    (case / "test_data_set_0" / "input_1.pb").unlink()
    model = onnx.load(case / "model.onnx")
    model.graph.sparse_initializer.add(values=numpy_helper.from_array(floats(), "b"), dims=[2])
    model.graph.input[1].type.tensor_type.shape.dim[0].dim_param = "n"
    onnx.checker.check_model(model)
    onnx.save(model, case / "model.onnx")
    assert opcert("run", "case").verdicts == {"case": "pass"}
    assert opcert("certify", "--model", "case/model.onnx", "--op", "Add").verdicts == {"y": "pass"}


def length_delimited(field: int, payload: bytes) -> bytes:
    # A tensor's raw_data has a tag of one byte too.
    return bytes([field << 3 | 2]) + onnx.TensorProto(raw_data=payload).SerializeToString()[1:]


def write_nested_ifs(folder: Path, depth: int) -> Path:
    """The model is joined from bytes, since Python's protobuf has the same limit."""
    case = write_case(folder, "Identity", {"a": floats(6, 8), "c": np.array(True)}, floats(6, 8))
    model = onnx.load(case / "model.onnx")

    def around(node: bytes, output: str) -> bytes:
        rest = helper.make_graph([], "branch", [], [helper.make_tensor_value_info(output, onnx.TensorProto.FLOAT, [2])])
        return length_delimited(1, node) + rest.SerializeToString()

    def branch(name: str, graph: bytes) -> bytes:
        attribute = onnx.AttributeProto(name=name, type="GRAPH").SerializeToString()
        return length_delimited(5, attribute + length_delimited(6, graph))

    node = helper.make_node("Identity", ["a"], ["y0"]).SerializeToString()
    otherwise = branch("else_branch", around(node, "y0"))
    for level in range(1, depth + 1):
        choice = helper.make_node("If", ["c"], ["y" if level == depth else f"y{level}"]).SerializeToString()
        node = choice + branch("then_branch", around(node, f"y{level - 1}")) + otherwise
    del model.graph.node[:]
    (case / "model.onnx").write_bytes(model.SerializeToString() + length_delimited(7, length_delimited(1, node)))
    return case


def test_subgraphs_nest_as_deep_as_protobuf_reads(opcert, tmp_path: Path) -> None:
    assert opcert("run", write_nested_ifs(tmp_path / "deep", 31)).status == 0
    for depth in (32, 300):
        case = write_nested_ifs(tmp_path / str(depth), depth)
        opcert("run", case).assert_could_not_run("model.onnx: the model is nested too deep")


GROWING_SEQUENCE = """<ir_version: 8, opset_import: ["": 17]>
grow (int64 turns) => (int64 length) {
  go = Constant<value = bool {1}>()
  empty = SequenceEmpty<dtype = 7>()
  full = Loop<body = turn (int64 i, bool on, seq(int64) before) => (bool still, seq(int64) after) {
    still = Identity(on)
    after = SequenceInsert(before, i)
  }>(turns, go, empty)
  length = SequenceLength(full)
}"""


@pytest.mark.parametrize(("turns", "verdict"), [(1000, "pass"), (100_000, "unsupported")])
def test_the_copies_of_a_growing_sequence_count_towards_the_references_limit(opcert, tmp_path, turns, verdict):
    write_data_set(tmp_path / "case", [("turns", np.array(turns))], [("length", np.array(turns))])
    onnx.save(onnx.parser.parse_model(GROWING_SEQUENCE), tmp_path / "case" / "model.onnx")
    (case,) = opcert("run", "case", "--port", "reference", "--timeout", "300").cases
    assert case["verdict"] == verdict
    assert verdict == "pass" or "steps are above the limit" in case["message"]
