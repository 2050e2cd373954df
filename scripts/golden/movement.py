"""Reshape and SplitToSequence."""

from collections.abc import Iterator

import numpy as np
import torch

from .case import ONNXRUNTIME, TORCH, Case, Node, counting, int64


def cases() -> Iterator[Case]:
    data = counting(2, 3, 4)
    inferred = torch.tensor(data).reshape(4, -1, 2).numpy()
    yield Case("reshape_infers", Node("Reshape", 7, [data, int64(4, -1, 2)]), inferred, TORCH)
    scalar = torch.tensor(counting(1, 1)).reshape(()).numpy()
    yield Case("reshape_to_scalar", Node("Reshape", 13, [counting(1, 1), int64()]), scalar, TORCH)
    empty = np.zeros((3, 0), np.int16)
    node = Node("Reshape", 14, [empty, int64(0, 5)], {"allowzero": 1})
    yield Case("reshape_literal_zero", node, torch.tensor(empty).reshape(0, 5).numpy(), TORCH)
    node = Node("Reshape", 21, [np.array([["a", "", "Grüße"], ["d", "e", "f"]], object), int64(0, 1, -1)])
    yield Case("reshape_strings_copying_a_dim", node, node.in_onnxruntime(), ONNXRUNTIME)

    data = counting(2, 5, 3, dtype=np.int32)
    tensor = torch.tensor(data)
    splits = {
        "scalar": ([data, np.array(2, np.int32)], {"axis": 1}, tensor.split(2, 1)),
        "list": ([data, int64(1, 4)], {"axis": -2}, tensor.split([1, 4], -2)),
        "absent": ([data], {}, tensor.split(1, 0)),
        "absent_dropping_the_axis": ([data], {"axis": -1, "keepdims": 0}, tensor.unbind(-1)),
        "ones_ignoring_keepdims": ([data, np.array(1, np.int64)], {"keepdims": 0}, tensor.split(1, 0)),
    }
    for name, (inputs, attributes, chunks) in splits.items():
        node = Node("SplitToSequence", 11, list(inputs), attributes)
        yield Case(f"split_{name}", node, [chunk.numpy() for chunk in chunks], TORCH)
