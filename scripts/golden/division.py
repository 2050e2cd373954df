"""Div and the vision op Divide."""

from collections.abc import Iterator

import mpmath
import numpy as np
import onnx
import torch

from .case import MPMATH, TORCH, Array, Case, Node, noise

BFLOAT16 = onnx.helper.tensor_dtype_to_np_dtype(onnx.TensorProto.BFLOAT16)


def rounded_quotients(a: Array, b: Array, bits: int) -> Array:
    pairs = np.broadcast(a.astype(np.float64), b.astype(np.float64))
    quotients = [float(mpmath.fdiv(x, y, prec=bits)) for x, y in pairs]
    return np.array(quotients).reshape(pairs.shape).astype(a.dtype)


def div_cases() -> Iterator[Case]:
    for dtype, bits in ((np.float16, 11), (BFLOAT16, 8), (np.float32, 24), (np.float64, 53)):
        a, b = noise(1, 3, 1, 7, dtype=dtype), noise(2, 4, 1, dtype=dtype)
        name = f"div_{np.dtype(dtype).name}_both_broadcast"
        yield Case(name, Node("Div", 14, [a, b]), rounded_quotients(a, b, bits), MPMATH, rtol=3 * 2.0 ** (1 - bits))

    a = np.array([1, -1, 0, np.inf, np.nan, 3e38, 1], np.float32)
    b = np.array([0, 0, 0, 2, 1, 0.5, -0.0], np.float32)
    yield Case("div_special_values", Node("Div", 7, [a, b]), (torch.tensor(a) / torch.tensor(b)).numpy(), TORCH)

    for integer in (np.int8, np.int32, np.int64):
        limits = np.iinfo(integer)
        a = np.array([[7], [-7], [limits.max], [limits.min], [limits.max - 2]], integer)
        b = np.array([2, -2, 3, 1, limits.max], integer)
        quotient = torch.div(torch.tensor(a), torch.tensor(b), rounding_mode="trunc").numpy()
        yield Case(f"div_{limits.dtype}_truncates", Node("Div", 14, [a, b]), quotient, TORCH)

    large = [2**64 - 1, 2**63 + 1, 2**53 + 1]
    with mpmath.workprec(128):
        thirds = np.array([int(mpmath.floor(mpmath.mpf(x) / 3)) for x in large], np.uint64)
    inputs = [np.array(large, np.uint64), np.array(3, np.uint64)]
    yield Case("div_uint64_by_scalar", Node("Div", 13, list(inputs)), thirds, MPMATH)


def divide_cases() -> Iterator[Case]:
    def node(a: torch.Tensor, b: torch.Tensor, scale: float) -> Node:
        return Node("Divide", 1, [a.numpy(), b.numpy()], {"scale": scale}, "vision")

    a = torch.tensor([7, 200, 21, 0, 255, 100], dtype=torch.uint8)
    b = torch.tensor([2, 1, 26, 9, 255, 7], dtype=torch.uint8)
    for scale in (1.0, 2.0, 255.0):
        result = (a.float() * scale / b.float()).half().floor().clamp(0, 255).to(torch.uint8)
        yield Case(f"divide_uint8_scale_{scale:.0f}", node(a, b, scale), result.numpy(), TORCH)

    halves = torch.tensor([300, 1.5, -7.25, 0.1, 9, 60], dtype=torch.float16)
    singles = torch.tensor(noise(3, 6))
    product = halves * torch.tensor(255, dtype=torch.float16)
    yield Case("divide_float16_overflows", node(halves, halves, 255.0), (product / halves).numpy(), TORCH, rtol=2**-8)
    quotient = (a.float() * (0.5 / halves.float())).half()
    yield Case("divide_uint8_by_float16", node(a, halves, 0.5), quotient.numpy(), TORCH, rtol=2**-9)
    yield Case("divide_float_by_uint8", node(singles, b, 3.0), (singles * 3 / b).numpy(), TORCH, rtol=2**-20)
    quotient = halves.float() * (3 / singles)
    yield Case("divide_float16_by_float", node(halves, singles, 3.0), quotient.numpy(), TORCH, rtol=2**-20)


def cases() -> Iterator[Case]:
    yield from div_cases()
    yield from divide_cases()
