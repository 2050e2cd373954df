"""The reference and the device against answers that come from elsewhere."""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest
from conftest import DEVICE_CLAIM, OFFICIAL_TESTS, ROOT, write_case

DEVICE_OPERATORS = {op for entry in json.loads(DEVICE_CLAIM.read_text())["claims"] for op in np.ravel(entry["op"])}
WAIVERS = dict(
    line.split("\t") for line in (ROOT / "data" / "official-waivers.tsv").read_text().splitlines() if line[0] != "#"
)

both_ports = pytest.mark.parametrize("port", ["reference", "device"])


def is_standard(folder):
    model = onnx.load(f"{folder}/model.onnx")
    return all(node.domain in ("", "ai.onnx") for node in model.graph.node)


def may_be_declined(folder):
    """Whether the case lies outside the device's claim: by an operator, an old opset, strings or random draws."""
    model = onnx.load(f"{folder}/model.onnx")
    graph = model.graph
    ops = {node.op_type for node in graph.node} - {function.name for function in model.functions}
    has_strings = any(v.type.tensor_type.elem_type == onnx.TensorProto.STRING for v in [*graph.input, *graph.output])
    return (
        any(not entry.domain and entry.version < 7 for entry in model.opset_import)
        or not ops <= DEVICE_OPERATORS
        or (has_strings and bool(ops & {"Cast", "CastLike", "Equal", "TfIdfVectorizer", "Unique"}))
        or any(node.op_type == "Dropout" and len(node.input) == 3 for node in graph.node)
    )


def test_the_reference_passes_the_official_tests_but_for_the_waived(opcert):
    suites = [OFFICIAL_TESTS / name for name in ("node", "simple", "pytorch-converted", "pytorch-operator")]
    verdicts = opcert("run", *suites, "--port", "reference", "--strict").verdicts
    standard = {folder: verdict for folder, verdict in verdicts.items() if is_standard(folder)}
    assert len(standard) == 1877
    assert {Path(folder).name for folder, verdict in standard.items() if verdict != "pass"} == set(WAIVERS)
    assert {verdict for folder, verdict in verdicts.items() if folder not in standard} <= {"unsupported"}


def test_the_reference_passes_the_field_cases_and_the_golden_data(opcert):
    verdicts = opcert("run", ROOT / "data", "--port", "reference", "--strict").verdicts
    manifests = (ROOT / "data" / "golden").glob("*/manifest.json")
    golden = {str(path.parent / name) for path in manifests for name in json.loads(path.read_text())}
    assert set(verdicts.values()) == {"pass"}
    assert golden < set(verdicts)
    assert len(verdicts) == len(golden) + 13


@pytest.mark.parametrize(("suite", "fewest"), [(OFFICIAL_TESTS, 1700), (ROOT / "data", 240)], ids=["official", "data"])
def test_the_device_passes_what_it_claims_and_declines_or_passes_the_rest(opcert, suite, fewest):
    verdicts = opcert("run", suite, "--strict").verdicts
    others = {
        path: verdict for path, verdict in verdicts.items() if verdict != "pass" and Path(path).name not in WAIVERS
    }
    assert {
        path: verdict for path, verdict in others.items() if verdict != "unsupported" or not may_be_declined(path)
    } == {}
    assert list(verdicts.values()).count("pass") >= fewest


# The first three are published with torch_npu's and MindSpore's tests. The rest follow from docs/operators.md.
A = [4.5, 6.5, 8.5, 16.5, 18.5, 20.5, 28.5, 30.5, 32.5]
D = [4.791667, 6.875, 8.84375, 17.291666, 19.375, 21.34375, 29.104168, 31.187502, 33.15625]
E = [2.75, 4.5, 6.5, 13.25, 15, 17, 25.25, 27, 29]
ROI_ALIGN_VECTORS = [
    # first corner, second corner, scale, sample_num, modes, output
    (-2, 22, 0.25, 2, [0], A),
    (-2, 21, 0.25, 2, [1], A),
    (-2, 22, 1.0, 0, [0], [6.295139, 0, 0, 0]),
    (-2, 22, 0.25, 2, [1], D),
    (-2, 22, 0.25, 2, [2, 3], E),
    (4, 12, 0.25, 2, [0], [15]),
    (4, 12, 0.25, 2, [1], [15.875]),
    (4, 12, 0.25, 2, [2, 3], [11.5]),
    (8, 9, 0.25, 2, [0, 1], [18.5]),
    (8, 9, 0.25, 2, [2, 3], [12.375]),
    (8, 8, 0.25, 2, [0, 1], [18.5]),
    (8, 8, 0.25, 2, [2, 3], [11.5]),
    (8, 8, 0.25, 0, [2, 3], [0]),
]


@both_ports
def test_reproduces_the_roi_align_vectors(opcert, tmp_path, port):
    features = np.arange(1, 37, dtype=np.float32).reshape(1, 1, 6, 6)
    for i, (first, second, scale, samples, modes, output) in enumerate(ROI_ALIGN_VECTORS):
        side = round(len(output) ** 0.5)
        inputs = {"features": features, "rois": np.array([[0, first, first, second, second]], np.float32)}
        expected = np.array(output, np.float32).reshape(1, 1, side, side)
        attributes = {"spatial_scale": scale, "pooled_height": side, "pooled_width": side, "sample_num": samples}
        for mode in modes:
            for domain, opset in (("npu", 1), ("", 11)):
                folder = tmp_path / "vectors" / f"{i}-{mode}-{opset}"
                write_case(folder, "NPURoiAlign", inputs, expected, opset, domain, roi_end_mode=mode, **attributes)
    result = opcert("run", "vectors", "--port", port, "--strict", "-t", "1e-6", "-a", "0")
    assert list(result.verdicts.values()) == ["pass"] * 40


UPSAMPLE_VECTORS = [
    # input length, argument, source indices in exact mode and in plain mode
    (3, 0.0, "00122", "00112"),
    (5, 0.0, "024", "013"),
    (4, 0.0, "13", "02"),
    (5, 0.0, "00122344", "00112334"),
    (5, 1 / 1.7, "00122334", "00112234"),
    (5, 1 / 1.1, "01234", "00123"),
    (3, 2.0, "122222", "022222"),
]


@both_ports
def test_reproduces_the_upsample_nearest_vectors(opcert, tmp_path, port):
    for i, (length, argument, *sources) in enumerate(UPSAMPLE_VECTORS):
        for exact, indices in zip((1, 0), sources):
            inputs = {"x": np.arange(length, dtype=np.uint8).reshape(1, -1, 1)}
            expected = np.array(list(map(int, indices)), np.uint8).reshape(1, -1, 1)
            attributes = {"output_size": [len(indices)], "scales_h": argument, "exact_mode": exact}
            write_case(
                tmp_path / "vectors" / f"{i}-{exact}", "UpsampleNearest", inputs, expected, 1, "npu", **attributes
            )
    assert list(opcert("run", "vectors", "--port", port, "--strict").verdicts.values()) == ["pass"] * 14


@pytest.mark.parametrize(
    "case",
    [
        # -infinity to the power -2^63 is +0, where glibc's powl gives infinity.
        "Pow-12-double-special-57-s1-g1",
        # A log-probability beyond float16, in a loss that is not.
        "SoftmaxCrossEntropyLoss-12-float16-special-27-s1-g1",
    ],
)
def test_the_reference_accepts_the_device_at_the_edge_of_a_type(opcert, case):
    replayed = opcert("replay", "--strict", case).stdout
    assert "Verdict: pass" in replayed or "Verdict: inconclusive" in replayed
