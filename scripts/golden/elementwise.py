"""Elementwise arithmetic, activations and logic."""

from collections.abc import Callable, Iterator
from typing import Any

import mpmath
import numpy as np
import torch
from torch.nn import functional

from .case import MPMATH, ONNXRUNTIME, TORCH, Array, Case, Node, counting, floats, int64, noise


def precise(name: str, op: str, opset: int, function: Callable[[Any], Any], *arguments: float) -> Case:
    """In double, which ONNX's own tests never use for these functions."""
    with mpmath.workdps(60):
        results = np.array([float(function(mpmath.mpf(x))) for x in arguments])
    return Case(name, Node(op, opset, [np.array(arguments, np.float64)]), results, MPMATH, rtol=1e-14)


def functions() -> Iterator[Case]:
    yield precise("exp_double", "Exp", 7, mpmath.exp, -700, -1e-9, 0.3, 709.5)
    yield precise("log_double", "Log", 7, mpmath.log, 1e-300, 1 + 2**-40, 7.5, 1e300)
    yield precise("erf_double", "Erf", 9, mpmath.erf, -5.5, 1e-12, 0.7)
    yield precise("sin_of_large_arguments", "Sin", 7, mpmath.sin, -2.5, 355, 1e9)
    yield precise("tan_near_a_pole", "Tan", 7, mpmath.tan, -0.4, 1.5707, 100)
    yield precise("acos_near_the_ends", "Acos", 7, mpmath.acos, -1, 0.1, 1 - 2**-40, 1)
    yield precise("sinh_beyond_the_exponential", "Sinh", 9, mpmath.sinh, -710.25, 1e-10, 2)
    yield precise("asinh_beyond_the_square", "Asinh", 9, mpmath.asinh, -1e200, -1e9, 1e-10, 3)
    yield precise("atanh_double", "Atanh", 9, mpmath.atanh, -1 + 2**-50, 1e-10, 0.6)
    yield precise("softplus_beyond_the_exponential", "Softplus", 7, lambda x: mpmath.log1p(mpmath.exp(x)), -50, 1, 800)
    yield precise("gelu_double", "Gelu", 20, lambda x: x * mpmath.ncdf(x), -3, -0.75, 2.7)
    yield precise("mish_double", "Mish", 18, lambda x: x * mpmath.tanh(mpmath.log1p(mpmath.exp(x))), -6, 0.5, 800)


def by_torch(name: str, node: Node, function: Callable[..., torch.Tensor], rtol: float = 0) -> Case:
    operands = [None if array is None else torch.tensor(array) for array in node.inputs]
    return Case(name, node, function(*operands).numpy(), TORCH, rtol=rtol)


def activations() -> Iterator[Case]:
    x = noise(1, 8)
    yield by_torch("selu_defaults", Node("Selu", 7, [x]), functional.selu, 1e-6)
    yield by_torch("celu_below_zero", Node("Celu", 12, [x], {"alpha": 0.5}), lambda v: functional.celu(v, 0.5), 1e-6)
    yield by_torch("swish_is_silu", Node("Swish", 24, [x]), functional.silu, 1e-6)
    yield by_torch("hardswish_double", Node("HardSwish", 14, [x.astype(np.float64)]), functional.hardswish, 1e-14)
    yield by_torch("softsign_of_a_scalar", Node("Softsign", 7, [np.array(-3, np.float32)]), functional.softsign)
    node = Node("PRelu", 7, [noise(2, 1, 3, 3), floats(2, -0.5, 0.25)])
    yield Case("prelu_broadcasts_from_the_back", node, node.in_onnxruntime(), ONNXRUNTIME)
    node = Node("Shrink", 9, [np.array([-9, -2, -1, 1, 2, 127], np.int8)], {"lambd": 1.5, "bias": 3.0})
    yield Case("shrink_int8", node, node.in_onnxruntime(), ONNXRUNTIME)


def arithmetic() -> Iterator[Case]:
    halves = floats(-2.5, -0.0, 0.49999997, 0.5, 1.5, 8388607.5, 8388609, 1e30)
    yield by_torch("round_at_the_edges", Node("Round", 11, [halves]), torch.round)
    big = int64(2**53 + 1, -(2**62) - 3, 2**31 + 5)
    yield by_torch("sub_int64", Node("Sub", 7, [big, int64(2, -7).reshape(2, 1)]), torch.sub)
    node = Node("Div", 6, [counting(2, 3, 2), floats(2, 4, 8)], {"broadcast": 1, "axis": 1})
    yield by_torch("div_6_along_an_axis", node, lambda a, b: a / b[:, None])
    yield by_torch("pow_int64", Node("Pow", 12, [int64(3, -7, 0, -1), int64(39, 21, 0, 1001)]), torch.pow)
    bases, exponents = floats(-2, -2, 1, np.nan, -np.inf, 0), floats(3, 0.5, np.nan, 0, 0.5, -1)
    yield by_torch("pow_special_cases", Node("Pow", 7, [bases, exponents]), torch.pow)
    yield by_torch("mod_int64", Node("Mod", 10, [big, int64(-10, 7, 2**31)]), torch.remainder)
    node = Node("Mod", 13, [floats(1e20, -4, 5.5, 1), floats(3, 2, np.inf, 0)], {"fmod": 1})
    yield by_torch("mod_is_exact", node, torch.fmod)
    operands = [noise(3, 2, 1), noise(4, 3), noise(5, 1, 1, 1)]
    yield by_torch("mean_broadcasts", Node("Mean", 8, operands), lambda a, b, c: (a + b + c) / 3, 1e-6)
    yield by_torch("max_int64", Node("Max", 12, [big, int64(2**53, -(2**62) - 4, 7)]), torch.maximum)
    node = Node("Clip", 7, [noise(6, 6, dtype=np.float16)], {"min": -0.7})
    yield by_torch("clip_6_float16", node, lambda x: x.clamp(min=-0.7))
    yield by_torch("clip_only_above", Node("Clip", 12, [big, None, np.array(2**31, np.int64)]), torch.clamp)


def logic() -> Iterator[Case]:
    a, b = floats(np.nan, -0.0, 1, np.inf), floats(np.nan, 0, 1.0000001, np.inf)
    yield by_torch("equal_special_values", Node("Equal", 11, [a, b]), torch.eq)
    yield by_torch("less_special_values", Node("Less", 7, [a, b]), torch.lt)
    node = Node("Where", 9, [np.array([[True], [False]]), a, floats(5)])
    yield by_torch("where_broadcasts", node, torch.where)
    yield by_torch("bitwisenot_int64", Node("BitwiseNot", 18, [int64(-(2**63), -1, 2**53)]), torch.bitwise_not)
    bits: Array = np.array([2**64 - 1, 2**63 + 5], np.uint64)
    node = Node("BitShift", 11, [bits, np.array([63, 1], np.uint64)], {"direction": "LEFT"})
    yield Case("bitshift_drops_high_bits", node, node.in_onnxruntime(), ONNXRUNTIME)


def cases() -> Iterator[Case]:
    for group in (functions, activations, arithmetic, logic):
        yield from group()
