"""The reference on whole graphs: subgraphs, model-local functions and their limits."""

import sys

import numpy as np
import onnx
import pytest
from conftest import write_data_set
from onnx import helper, numpy_helper, parser

HEADER = '<ir_version: 10, opset_import: ["" : 18, "mine" : 1]>\n'
FUNCTION = '<domain: "mine", opset_import: ["" : 18, "mine" : 1]>\n'
X = np.array([-2, 4], np.float32)


@pytest.fixture
def run(opcert, tmp_path):
    def run_text(graph, expected, *functions):
        write_data_set(tmp_path / "case", [("x", X)], [("y", np.array(expected, np.float32))])
        text = HEADER + f"main (float[2] x) => (float[N] y) {{ {graph} }}" + "".join(FUNCTION + f for f in functions)
        onnx.save(parser.parse_model(text), tmp_path / "case" / "model.onnx")
        (case,) = opcert("run", "case", "--port", "reference").cases
        return case["verdict"], case.get("message", "")

    return run_text


LEAKY = "Leaky <slope: float = 0.5> (a) => (b) { b = LeakyRelu <alpha: float = @slope> (a) }"


def test_a_function_takes_its_callers_attribute_or_its_own_default(run):
    graph = "t = mine.Leaky(x) u = mine.Leaky <slope = 2.0> (x) y = Concat <axis = 0> (t, u)"
    assert run(graph, [-1, 4, -4, 4], LEAKY) == ("pass", "")


def test_an_attribute_that_nobody_gives_falls_back_to_the_operators_default(run):
    plain = "Plain <slope> (a) => (b) { b = LeakyRelu <alpha: float = @slope> (a) }"
    assert run("y = mine.Plain(x)", [-0.02, 4], plain) == ("pass", "")


def test_a_reference_reaches_into_subgraphs_and_further_functions(run):
    outer = """Outer <factor> (a) => (b) {
      yes = Constant <value = bool {1}> ()
      b = If (yes) <then_branch = t () => (r) { r = mine.Leaky <slope: float = @factor> (a) },
                    else_branch = e () => (s) { s = Identity(a) }>
    }"""
    assert run("y = mine.Outer <factor = 3.0> (x)", [-6, 4], outer, LEAKY) == ("pass", "")


def test_an_input_that_the_caller_omits_is_omitted_inside(run):
    limited = "Limited (a, low, high) => (b) { b = Clip(a, low, high) }"
    assert run("low = Constant <value = float {0}> () y = mine.Limited(x, low)", [0, 4], limited) == ("pass", "")


def test_a_function_does_not_see_its_callers_names(run):
    verdict, message = run("y = mine.Nosy(x)", X, "Nosy (a) => (b) { b = Add(a, x) }")
    assert verdict == "fail"
    assert "mine.Nosy: Add: nothing before it defines 'x'" in message


def test_bounds_that_have_widened_to_nothing_excuse_no_wrong_output(opcert, tmp_path):
    # The divisor is 2^-23, and its interval spans zero.
    graph = """third = Constant <value = float {3}> () tiny = Constant <value = float {1.1920929e-7}> ()
      a = Div(x, third) zero = Sub(a, a) divisor = Add(zero, tiny) y = Div(tiny, divisor)"""
    write_data_set(tmp_path / "case", [("x", X)], [("y", np.ones(2, np.float32))])
    model = parser.parse_model(HEADER + f"main (float[2] x) => (float[2] y) {{ {graph} }}")
    onnx.save(model, tmp_path / "case" / "model.onnx")
    (tmp_path / "zeros.py").write_text(
        "class prepare:\n  def __init__(self, *_): pass\n  def run(self, inputs): return [inputs[0] * 0]\n"
    )
    assert opcert("run", "case", "--port", "reference").verdicts == {"case": "pass"}
    assert opcert("run", "case", "--port", "python:zeros", "--python", sys.executable).verdicts == {"case": "fail"}


def test_a_sparse_initializer_is_dense_to_its_readers(opcert, tmp_path):
    write_data_set(tmp_path / "case", [("x", X)], [("y", np.array([-2, 9], np.float32))])
    model = parser.parse_model(HEADER + "main (float[2] x) => (float[2] y) { y = Add(x, bias) }")
    values, indices = numpy_helper.from_array(np.float32([5]), "bias"), numpy_helper.from_array(np.int64([1]))
    model.graph.sparse_initializer.append(helper.make_sparse_tensor(values, indices, [2]))
    onnx.save(model, tmp_path / "case" / "model.onnx")
    assert opcert("run", "case", "--port", "reference").verdicts == {"case": "pass"}


def test_endless_recursion_is_declined(run):
    verdict, _ = run("y = mine.Again(x)", X, "Again (a) => (b) { b = mine.Again(a) }")
    assert verdict == "unsupported"


def test_an_endless_loop_is_declined(run):
    graph = """yes = Constant <value = bool {1}> ()
      y = Loop (, yes, x) <body = b (int64 i, bool c, float[2] v) => (bool c, float[2] v) {}>"""
    verdict, message = run(graph, X)
    assert verdict == "unsupported"
    assert "above the limit" in message
