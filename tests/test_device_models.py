"""The device on whole models."""

import re
import shutil

import numpy as np
import onnx
import pytest
from conftest import OFFICIAL_TESTS, write_data_set
from onnx import inliner, numpy_helper
from onnx.reference import ReferenceEvaluator

LIGHT_MODELS = [
    "bvlc_alexnet",
    "densenet121",
    "inception_v1",
    "inception_v2",
    "resnet50",
    "shufflenet",
    "squeezenet",
    "vgg19",
    "zfnet512",
]


@pytest.mark.parametrize("name", LIGHT_MODELS)
def test_passes_the_light_model(opcert, tmp_path, name):
    source = OFFICIAL_TESTS / "light" / f"light_{name}.onnx"
    graph = onnx.load(source).graph
    (image,) = [value for value in graph.input if value.name not in {tensor.name for tensor in graph.initializer}]
    shape = [dim.dim_value for dim in image.type.tensor_type.shape.dim]
    # The ramp for which ONNX stored the output.
    ramp = (np.arange(np.prod(shape)) / np.prod(shape)).astype(np.float32).reshape(shape)
    write_data_set(tmp_path / name, [(image.name, ramp)], [])
    shutil.copy(source, tmp_path / name / "model.onnx")
    shutil.copy(source.with_name(f"light_{name}_output_0.pb"), tmp_path / name / "test_data_set_0" / "output_0.pb")
    shutil.copy(OFFICIAL_TESTS / "real" / f"test_{name}" / "data.json", tmp_path / name)
    assert opcert("run", name, "--strict", "--timeout", "300").verdicts == {name: "pass"}


# The light models have one value for all their weights, so they cannot tell one channel from another. These can.
RESIDUAL_NETWORK = """
net (float[1,3,45,51] x) => (float[1,10] y) {
  c1 = Conv<strides = [2, 2], pads = [3, 3, 3, 3]>(x, w1)
  r1 = Relu(c1)
  p1 = MaxPool<kernel_shape = [3, 3], strides = [2, 2], pads = [1, 1, 1, 1]>(r1)
  c2 = Conv<pads = [1, 1, 1, 1], group = 2>(p1, w2, b2)
  variance = Abs(signed)
  n2 = BatchNormalization<epsilon = 0.1>(c2, scale, b2, mean, variance)
  c3 = Conv<pads = [1, 1, 1, 1], group = 36>(n2, w3)
  sum = Add(c3, p1)
  both = Concat<axis = 1>(sum, c2)
  c4 = Conv(both, w4)
  pooled = GlobalAveragePool(c4)
  flat = Flatten(pooled)
  y = Gemm<transB = 1>(flat, w5)
}"""
RESIDUAL_WEIGHTS = {
    **dict.fromkeys(["b2", "scale", "mean", "signed"], (36,)),
    **{"w1": (36, 3, 7, 7), "w2": (36, 18, 3, 3), "w3": (36, 1, 3, 3), "w4": (40, 72, 1, 1), "w5": (10, 40)},
}

# As exporters write it: the shapes are worked out from the input, and a block is a function.
ENCODER = """
net (float[batch,length,48] x) => (float[batch,length,48] y) {
  first = local.Block<slope = 0.5>(x, w1, w2, scale)
  y = local.Block<slope = 2.0>(first, w2, w1, scale)
}
<domain: "local", opset_import: ["": 21]>
Block <slope> (x, w1, w2, scale) => (y) {
  leading = Shape<end = 2>(x)
  trailing = Constant<value_ints = [4, 12]>()
  split = Concat<axis = 0>(leading, trailing)
  projected = MatMul(x, w1)
  by_head = Reshape(projected, split)
  queries = Transpose<perm = [0, 2, 1, 3]>(by_head)
  keys = Transpose<perm = [0, 2, 3, 1]>(by_head)
  scores = MatMul(queries, keys)
  weights = Softmax(scores)
  mixed = MatMul(weights, queries)
  by_token = Transpose<perm = [0, 2, 1, 3]>(mixed)
  whole = Shape(x)
  joined = Reshape(by_token, whole)
  hidden = MatMul(joined, w2)
  bent = LeakyRelu<alpha: float = @slope>(hidden)
  sum = Add(bent, x)
  y = LayerNormalization(sum, scale)
}"""
ENCODER_WEIGHTS = {"w1": (48, 48), "w2": (48, 48), "scale": (48,)}

DECODER_LOOP = """
net (float[rows,20] x) => (float[rows,20] y, float[5,rows,20] states) {
  turns = Constant<value_int = 5>()
  go = Constant<value = bool {1}>()
  bias = ReduceMean(x)
  y, states = Loop<body = turn (int64 i, bool on, float[rows,20] h)
                       => (bool still, float[rows,20] next, float[rows,20] kept) {
    still = Identity(on)
    product = MatMul(h, w)
    shifted = Add(product, bias)
    next = Tanh(shifted)
    kept = Identity(h)
  }>(turns, go, x)
}"""


def write_model_case(folder, text, weights, input_shapes):
    random = np.random.default_rng(1)
    model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": 21, "local": 1]>{text}')
    for name, shape in weights.items():
        values = random.standard_normal(shape) / np.sqrt(np.prod(shape[1:]))
        model.graph.initializer.append(numpy_helper.from_array(values.astype(np.float32), name))
    evaluator = ReferenceEvaluator(inliner.inline_local_functions(model))
    for number, shape in enumerate(input_shapes):
        x = random.standard_normal(shape).astype(np.float32)
        results = [y.reshape(-1, *shape) if i > 0 else y for i, y in enumerate(evaluator.run(None, {"x": x}))]
        write_data_set(folder, [("x", x)], zip(evaluator.output_names, results), number)
    onnx.save(model, folder / "model.onnx")


@pytest.mark.parametrize("option", ["threads=1", "threads=3", "isa=SSE2"])
def test_agrees_with_onnx_reference_on_models_with_random_weights(opcert, tmp_path, option):
    write_model_case(tmp_path / "residual", RESIDUAL_NETWORK, RESIDUAL_WEIGHTS, [(1, 3, 45, 51)])
    write_model_case(tmp_path / "encoder", ENCODER, ENCODER_WEIGHTS, [(1, 7, 48), (3, 130, 48)])
    write_model_case(tmp_path / "loop", DECODER_LOOP, {"w": (20, 20)}, [(1, 20), (9, 20)])
    result = opcert("run", "residual", "encoder", "loop", "--port-option", option, "-t", "1e-4", "-a", "1e-4")
    assert [(case["verdict"], case.get("message")) for case in result.cases] == [("pass", None)] * 3


# An Add that broadcasts is merged too, since only the run knows the shapes. The last Conv is read twice.
FUSED_NETWORK = """
net (float[1,3,9,11] x) => (float[1,20,9,11] y) {
  c1 = Conv(x, w1)
  r1 = Relu(c1)
  c2 = Conv<pads = [1, 1, 1, 1]>(r1, w2)
  s2 = Add(r1, c2)
  r2 = Relu(s2)
  c3 = Conv<pads = [1, 1, 1, 1]>(r2, w2)
  s3 = Add(c3, shift)
  c4 = Conv<pads = [1, 1, 1, 1]>(s3, w2)
  r4 = Relu(c4)
  y = Add(r4, c4)
}"""


def test_replay_shows_what_was_fused(opcert, tmp_path):
    weights = {"w1": (20, 3, 1, 1), "w2": (20, 20, 3, 3), "shift": (20, 1, 1)}
    write_model_case(tmp_path / "fused", FUSED_NETWORK, weights, [(1, 3, 9, 11)])
    result = opcert("replay", "fused", "-t", "1e-4", "-a", "1e-4")
    assert result.status == 0
    assert re.findall(r"= Conv\[.*groups=1(.*) \(", result.stdout) == [
        ", channels_last]+Relu",
        ", channels_last]+Add+Relu",
        ", channels_last]+Add",
        "]",
    ]
    assert "kernels: Conv, Conv, Conv, Binary, Conv, Unary, Binary" in result.stdout


def test_replay_shows_folded_steps_and_bodies(opcert, tmp_path):
    write_model_case(tmp_path / "residual", RESIDUAL_NETWORK, RESIDUAL_WEIGHTS, [(1, 3, 45, 51)])
    assert re.search(r"= Unary\[abs\] \(%\d+\), folded\n", opcert("replay", "residual", "-a", "1e-4").stdout)
    write_model_case(tmp_path / "loop", DECODER_LOOP, {"w": (20, 20)}, [(1, 20)])
    lowering = opcert("replay", "loop", "-a", "1e-4").stdout
    assert re.search(r"= Loop\[carried=1\] .*\n +body \(.*\n +%\d+ = MatMul.*\n(.*\n)+ +kernels: ", lowering)
