"""Generated cases find the known wrong answers of onnx.reference 1.22, with nothing to go on but the operator."""

import sys

import pytest

PORT = ["--python", sys.executable, "--port", "python:opcert_backends.onnx_reference"]

# The cell, and what a case with a wrong output has: attributes, and words in its message.
KNOWN = [
    ("Softmax-11-float", {}, ""),
    ("LogSoftmax-11-float", {}, ""),
    ("Hardmax-11-float", {}, ""),
    ("RoiAlign-10-float", {}, ""),
    ("BatchNormalization-9-float", {}, "element"),
    ("Conv-11-float", {"auto_pad": '"VALID"'}, "shape"),
    ("Conv-11-float", {"auto_pad": '"SAME_UPPER"'}, ""),
    ("ConvTranspose-11-float", {"group": "2"}, "element"),
    ("MaxPool-12-float", {"auto_pad": '"SAME_LOWER"'}, ""),
    ("MaxPool-12-float", {"pads": "[0, 1, 0, 0]", "strides": "(omitted)"}, "shape"),
    ("AveragePool-19-float", {"ceil_mode": "1"}, "element"),
    ("AveragePool-19-float", {"auto_pad": '"VALID"'}, "shape"),
    ("GlobalMaxPool-7-float", {}, "shape"),
    ("LRN-13-float", {}, "element"),
    ("LpNormalization-7-float", {"p": "1"}, "element"),
    ("Gather-13-float", {}, "shape"),
    ("Slice-13-float", {}, "shape"),
    ("Resize-13-float", {"coordinate_transformation_mode": '"align_corners"'}, "corners that are not aligned"),
    ("Resize-13-float", {"coordinate_transformation_mode": '"pytorch_half_pixel"'}, "element"),
    ("LogSoftmax-13-float", {}, "got -inf"),
    ("Softplus-7-float", {}, "got inf"),
    ("ReduceLogSumExp-13-float", {}, "got nan, acceptable -inf"),
    ("ReduceMean-18-int64", {}, "element"),
    ("Loop-13-float", {}, ", 1], acceptable ["),
    ("Optional-15-float", {}, "got a sequence"),
]


@pytest.mark.parametrize("cell", dict.fromkeys(cell for cell, _, _ in KNOWN))
def test_finds(opcert, cell):
    op, opset, element = cell.split("-")
    cases = opcert("certify", *PORT, "--op", op, "--opset", opset, "--type", element, "--no-shrink", "-j", 1).cases
    wrong = [case for case in cases if case.get("cause") in ("wrong output", "departs from convention")]
    for attributes, words in [row[1:] for row in KNOWN if row[0] == cell]:
        assert any(
            attributes.items() <= case.get("attributes", {}).items() and words in case["message"] for case in wrong
        ), (attributes, words)
