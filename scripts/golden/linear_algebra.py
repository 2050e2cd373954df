"""MatMul, Gemm, Einsum, Det, MatMulInteger and QLinearMatMul."""

from collections.abc import Iterator

import numpy as np
import torch

from .case import ONNXRUNTIME, TORCH, Array, Case, Node, floats, noise


def quantized(seed: int, *shape: int, dtype: type) -> Array:
    limits = np.iinfo(np.uint8) if dtype is np.uint8 else np.iinfo(np.int8)
    return np.random.RandomState(seed).randint(limits.min, limits.max + 1, shape).astype(dtype)


def quantized_products() -> Iterator[Case]:
    a, b = quantized(1, 3, 3, dtype=np.int8), quantized(2, 3, 2, dtype=np.uint8)
    a_zero, b_zero = quantized(3, 3, dtype=np.int8), quantized(4, 2, dtype=np.uint8)
    centred_a = torch.tensor(a).int() - torch.tensor(a_zero).int()[:, None]
    product = centred_a @ (torch.tensor(b).int() - torch.tensor(b_zero).int())
    node = Node("MatMulInteger", 10, [a, b, a_zero, b_zero])
    yield Case("matmulinteger_per_row_and_column", node, product.numpy(), TORCH)

    a = quantized(5, 2, 2, 3, dtype=np.uint8)
    a_scale, y_scale, zero = np.array(0.1, np.float32), np.array(1.7, np.float32), np.array(121, np.uint8)
    node = Node("QLinearMatMul", 10, [a, a_scale, zero, b, floats(0.05, 0.2), b_zero, y_scale, zero])
    yield Case("qlinearmatmul_per_column", node, node.in_onnxruntime(), ONNXRUNTIME)


def cases() -> Iterator[Case]:
    for name, a, b in (
        ("broadcast", noise(1, 2, 1, 2, 3), noise(2, 3, 3, 2)),
        ("vector_by_batch", noise(3, 3), noise(4, 2, 3, 4)),
        ("no_terms", noise(5, 2, 0), noise(6, 0, 3)),
    ):
        product = torch.tensor(a) @ torch.tensor(b)
        yield Case(f"matmul_{name}", Node("MatMul", 7, [a, b]), product.numpy(), TORCH, atol=1e-5)

    a, b, c = noise(7, 3, 2), noise(8, 4, 3), noise(9, 2, 1)
    node = Node("Gemm", 7, [a, b, c], {"alpha": -0.75, "beta": 1.5, "transA": 1, "transB": 1})
    result = torch.addmm(torch.tensor(c), torch.tensor(a).T, torch.tensor(b).T, alpha=-0.75, beta=1.5)
    yield Case("gemm_column_bias", node, result.numpy(), TORCH, atol=1e-5)

    for name, equation, operands in (
        ("implicit_order", "z...k,kb...", [noise(10, 2, 1, 3), noise(11, 3, 4, 2)]),
        ("three_operands", "iji, jk, kl -> li", [noise(12, 2, 3, 2), noise(13, 3, 2), noise(14, 2, 3)]),
    ):
        result = torch.einsum(equation, *map(torch.tensor, operands))
        node = Node("Einsum", 12, list(operands), {"equation": equation})
        yield Case(f"einsum_{name}", node, result.numpy(), TORCH, atol=1e-4)

    matrices = noise(15, 2, 4, 4)
    matrices[:, 0, 0] = 0
    determinants = torch.linalg.det(torch.tensor(matrices))
    yield Case("det_needs_pivoting", Node("Det", 11, [matrices]), determinants.numpy(), TORCH, atol=1e-3)
    yield from quantized_products()
