"""opcert export."""

import json
import re

import numpy as np
import onnx
from conftest import mutant
from onnx import numpy_helper

SELECTION = ["--op", "Div,MatMul,Softmax,SplitToSequence,If,TopK", "--opset", "13", "--type", "float,int64"]


def counts(result):
    return tuple(map(int, re.fullmatch(r"(\d+) written, (\d+) left out", result.stdout.splitlines()[-1]).groups()))


def test_every_case_is_written_or_counted(opcert):
    result = opcert("export", *SELECTION, "--out", "cases")
    written, left_out = counts(result)
    ids = opcert("list", "--cases", *SELECTION).stdout.split()
    names = {folder.name for folder in result.out.iterdir()}
    assert result.status == 0
    assert (len(names), written + left_out) == (written, len(ids))
    assert names < {f"test_{name}" for name in ids if "-invalid-" not in name}
    assert written > left_out
    assert sum(map(int, re.findall(r"^(\d+) left out: ", result.stdout, re.M))) == left_out


def test_right_ports_pass_by_the_files_alone_and_a_wrong_one_fails(opcert):
    folders = list(opcert("export", "--op", "Div", "--opset", "14", "--type", "float", "--out", "cases").out.iterdir())
    for folder in folders:
        model = onnx.load(folder / "model.onnx")
        stored = [onnx.load_tensor(path) for path in (folder / "test_data_set_0").iterdir()]
        values = {tensor.name: numpy_helper.to_array(tensor) for tensor in [*stored, *model.graph.initializer]}
        tolerance = json.loads((folder / "data.json").read_text())
        with np.errstate(all="ignore"):
            np.testing.assert_allclose(
                values["A"] * (1 / values["B"]) if "-basic-" in folder.name else values["A"] / values["B"],
                values["C"],
                **tolerance,
            )
        assert tolerance["rtol"] < 1e-5
    assert len(folders) > 100
    assert opcert("run", "cases", *mutant("is-a-little-off")).status == 1


def test_the_reference_passes_what_it_exported(opcert):
    opcert("export", *SELECTION, "--level", "quick", "--out", "cases")
    assert set(opcert("run", "cases", "--port", "reference").verdicts.values()) == {"pass"}


def test_a_cast_is_stored_although_a_check_goes_with_it(opcert):
    written, _ = counts(opcert("export", "--op", "BitCast", "--level", "quick", "--out", "cases"))
    assert written > 50


def test_random_draws_are_left_out(opcert):
    result = opcert("export", "--op", "RandomNormal", "--level", "quick", "--out", "cases")
    assert "left out: an output is not determined closely enough" in result.stdout


def test_it_needs_a_folder_that_it_can_write(opcert):
    opcert("export", "--op", "Div").assert_could_not_run("--out")
    opcert("export", "--op", "Div", "--out", "/dev/null/cases").assert_could_not_run("/dev/null/cases")
