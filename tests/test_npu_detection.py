"""The npu:: box operators: worked values, and the points on which their sources disagree."""

import numpy as np
import pytest
from conftest import mutant, write_case

WORKED_VALUES = [
    # operator, box, ground truth, attributes, result
    ("NPUIou", [0, 0, 10, 10], [0, 0, 10, 20], {}, 0.50025),
    ("NPUIou", [0, 0, 10, 10], [0, 0, 10, 20], {"mode": 1}, 0.50025),
    ("NPUIou", [0, 0, 10, 20], [0, 0, 10, 10], {"mode": 1}, 1),
    ("NPUIou", [0, 0, 10, 20], [0, 0, 10, 10], {"mode": 2}, 0.50025),
    ("NPUIou", [10, 10, 20, 20], [10, 10, 20, 20], {}, 1),
    ("NPUGiou", [0, 0, 4, 2], [1, 1, 3, 5], {}, -0.1571),
    ("NPUGiou", [2, 1, 4, 2], [2, 3, 2, 4], {"trans": 1}, -0.1571),
    ("NPUDiou", [0, 0, 4, 2], [1, 1, 3, 5], {}, 0.0453),
    ("NPUCiou", [0, 0, 4, 2], [1, 1, 3, 5], {"is_cross": 0, "atan_sub_flag": 1}, 0.0178),
]
ASCEND_910_VALUES = [
    ("NPUIou", [0, 0, 10, 10], [0, 0, 10, 20], {}, 0.49875),
    ("NPUIou", [0, 0, 10, 10], [0, 0, 10, 20], {"mode": 1}, 0.49925),
    ("NPUIou", [10, 10, 20, 20], [10, 10, 20, 20], {}, 0.99601),
    ("NPUIou", [10, 10, 20, 20], [10, 10, 20, 20], {"mode": 1}, 0.99800),
]


def write_pairs(folder, rows):
    for i, (op, box, truth, attributes, result) in enumerate(rows):
        shape = (1, 4) if op == "NPUIou" else (4, 1)
        inputs = {"bboxes": np.float32(box).reshape(shape), "gtboxes": np.float32(truth).reshape(shape)}
        for domain, opset in (("npu", 1), ("", 18)):
            write_case(folder / f"{i}-{opset}", op, inputs, np.float32([[result]]), opset, domain, **attributes)


@pytest.mark.parametrize("port", ["reference", "device"])
def test_reproduces_the_worked_values(opcert, tmp_path, port):
    write_pairs(tmp_path / "pairs", WORKED_VALUES)
    result = opcert("run", "pairs", "--port", port, "--strict", "-t", "0", "-a", "5e-5")
    assert list(result.verdicts.values()) == ["pass"] * 2 * len(WORKED_VALUES)


@pytest.mark.parametrize("port", ["reference", "device"])
def test_crosses_every_box_with_every_ground_truth(opcert, tmp_path, port):
    """Certification leaves these values open, so it would not notice."""
    a, b = [0, 0, 4, 2], [1, 1, 3, 5]
    inputs = {"bboxes": np.float32([a, b, b]).T, "gtboxes": np.float32([b, a]).T}
    for op, x in (("NPUGiou", -0.1571), ("NPUDiou", 0.0453), ("NPUCiou", 0.0178)):
        table = np.float32([[x, 1, 1], [1, x, x]])
        write_case(tmp_path / "cross" / op, op, inputs, table.T if op == "NPUGiou" else table, 1, "npu", is_cross=1)
    result = opcert("run", "cross", "--port", port, "--strict", "-t", "0", "-a", "5e-5")
    assert list(result.verdicts.values()) == ["pass"] * 3


def test_the_ascend_910_variant_gives_its_published_values(opcert, tmp_path):
    write_pairs(tmp_path / "pairs", ASCEND_910_VALUES)
    result = opcert("run", "pairs", *mutant("npu-box-iou-as-on-ascend-910"), "--strict", "-t", "0", "-a", "1e-5")
    assert list(result.verdicts.values()) == ["pass"] * 2 * len(ASCEND_910_VALUES)


@pytest.mark.parametrize(
    ("op", "name", "verdict"),
    [
        ("NPUIou", "iou-as-on-ascend-910", "advisory"),
        ("NPUIou", "iou-iof-over-the-wrong-area", "fail"),
        ("NPUIou", "iou-counts-both-end-pixels", "fail"),
        ("NPUNmsV4", "nmsv4-always-pads", "advisory"),
        ("NPUNmsV4", "nmsv4-pads-with-minus-one", "fail"),
    ],
)
def test_another_source_earns_advisories_and_a_bug_failures(opcert, op, name, verdict):
    result = opcert("certify", "--op", f"npu.{op}", "--no-shrink", *mutant(f"npu-box-{name}"))
    verdicts = set(result.verdicts.values())
    assert verdict in verdicts
    assert ("fail" in verdicts) == (verdict == "fail")
