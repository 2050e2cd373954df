"""The Reduce operators, ArgMax, ArgMin, TopK, CumSum and CumProd."""

from collections.abc import Iterator

import numpy as np
import torch

from .case import TORCH, Case, Node, floats, int64, noise


def reductions() -> Iterator[Case]:
    data = np.abs(noise(1, 2, 3, 2))
    x = torch.tensor(data)
    by_operator = {
        "ReduceSum": x.sum((0, 2)),
        "ReduceMean": x.mean((0, 2)),
        "ReduceProd": x.prod(2).prod(0),
        "ReduceMax": x.amax((0, 2)),
        "ReduceMin": x.amin((0, 2)),
        "ReduceL1": torch.linalg.vector_norm(x, 1, (0, 2)),
        "ReduceL2": torch.linalg.vector_norm(x, 2, (0, 2)),
        "ReduceSumSquare": x.square().sum((0, 2)),
        "ReduceLogSum": x.sum((0, 2)).log(),
        "ReduceLogSumExp": x.logsumexp((0, 2)),
    }
    for op, result in by_operator.items():
        node = Node(op, 7, [data], {"axes": [2, 0], "keepdims": 0})
        yield Case(f"{op.lower()}_axes_attribute", node, result.numpy(), TORCH, rtol=1e-6)

    data = np.array([[-np.inf, -np.inf], [200, 201], [-200, -np.inf], [np.inf, 1]], np.float32)
    node = Node("ReduceLogSumExp", 13, [data], {"axes": [-1]})
    yield Case("reducelogsumexp_extremes", node, torch.tensor(data).logsumexp(1, True).numpy(), TORCH, rtol=1e-6)
    data = floats(-3, 0.5)
    node = Node("ReduceL2", 18, [data], {"noop_with_empty_axes": 1})
    yield Case("reducel2_over_no_axes", node, torch.tensor(data).abs().numpy(), TORCH, rtol=1e-6)
    data = int64(2**60 + 1, 2**53, -4)
    yield Case("reducesum_int64", Node("ReduceSum", 13, [data]), torch.tensor(data).sum(0, True).numpy(), TORCH)


def selections() -> Iterator[Case]:
    data = np.array([[2**62, 2**62 + 1, 2**62 + 1], [-5, -7, -7]], np.int64)
    x = torch.tensor(data)
    yield Case("argmax_int64", Node("ArgMax", 7, [data], {"axis": 1}), x.argmax(1, True).numpy(), TORCH)
    node = Node("ArgMin", 12, [data], {"axis": -1, "keepdims": 0, "select_last_index": 1})
    yield Case("argmin_last_index", node, (2 - x.flip(1).argmin(1)).numpy(), TORCH)

    data = np.array([[1, 3], [2, 3], [2, -1], [0, 3]], np.float32)
    values, indices = torch.tensor(data).sort(dim=0, descending=True, stable=True)
    node = Node("TopK", 9, [data], {"axis": 0, "k": 2})
    yield Case("topk_ties", node, (values[:2].numpy(), indices[:2].numpy()), TORCH)
    data = noise(2, 2, 7)
    values, indices = torch.tensor(data).topk(4, largest=False)
    node = Node("TopK", 11, [data, int64(4)], {"largest": 0, "sorted": 0})
    yield Case("topk_unsorted", node, (values.flip(1).numpy(), indices.flip(1).numpy()), TORCH)


def cases() -> Iterator[Case]:
    yield from reductions()
    yield from selections()
    data = noise(3, 2, 4, 2)
    backwards = torch.tensor(data).flip(1)
    sums = torch.nn.functional.pad(backwards.cumsum(1)[:, :-1], (0, 0, 1, 0)).flip(1)
    node = Node("CumSum", 11, [data, np.array(-2, np.int32)], {"exclusive": 1, "reverse": 1})
    yield Case("cumsum_exclusive_reverse", node, sums.numpy(), TORCH, atol=2e-6)
    node = Node("CumProd", 26, [data, np.array(1, np.int64)], {"reverse": 1})
    yield Case("cumprod_reverse", node, backwards.cumprod(1).flip(1).numpy(), TORCH, rtol=1e-6)
