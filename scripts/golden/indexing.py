"""Operators that gather, scatter or search."""

from collections.abc import Iterator

import numpy as np
import torch

from .case import NUMPY, TORCH, Case, Node, counting, floats, int64, noise


def gathering() -> Iterator[Case]:
    data = counting(2, 3, 4)
    yield Case("gather_scalar_index", Node("Gather", 7, [data, np.array(2, np.int32)], {"axis": -2}), data[:, 2], NUMPY)
    yield Case("gather_no_indices", Node("Gather", 13, [data, int64()]), data.take(int64(), 0), NUMPY)
    indices = int64(2, 0, 1, 1, 0, 2, 2, 1).reshape(1, 4, 2)
    gathered = torch.tensor(data).gather(1, torch.tensor(indices)).numpy()
    yield Case("gather_elements_smaller", Node("GatherElements", 11, [data, indices], {"axis": 1}), gathered, TORCH)
    tuples = int64(-1, 0, 1, -4, -3, 3, 2, -1).reshape(2, 2, 2)
    by_batch = np.stack([sample[rows[:, 0], rows[:, 1]] for sample, rows in zip(data, tuples, strict=True)])
    yield Case(
        "gather_nd_batches_from_the_back", Node("GatherND", 12, [data, tuples], {"batch_dims": 1}), by_batch, NUMPY
    )
    condition = np.array([False, True, True])
    yield Case(
        "compress_short_condition",
        Node("Compress", 9, [data, condition], {"axis": 2}),
        data.compress(condition, 2),
        NUMPY,
    )
    classes = int64(-4, -3, -1, 2, 3, 2**32)
    hot = np.where(np.where(classes < 0, classes + 3, classes) == np.arange(3)[:, None], *floats(5, -1))
    yield Case("one_hot_out_of_range", Node("OneHot", 11, [classes, int64(3), floats(-1, 5)], {"axis": 0}), hot, NUMPY)


def scattering() -> Iterator[Case]:
    data, updates = noise(1, 3, 4), noise(2, 2, 3)
    indices = int64(3, 0, 1, 2, 3, 0).reshape(2, 3)
    written = torch.tensor(data).scatter(1, torch.tensor(indices), torch.tensor(updates)).numpy()
    yield Case("scatter_smaller", Node("Scatter", 9, [data, indices, updates], {"axis": -1}), written, TORCH)
    indices = int64(3, 3, 3, 2, 0, 2).reshape(2, 3)
    for reduction, name in (("add", "sum"), ("mul", "prod"), ("min", "amin")):
        reduced = torch.tensor(data).scatter_reduce(1, torch.tensor(indices), torch.tensor(updates), name).numpy()
        node = Node("ScatterElements", 18, [data, indices, updates], {"axis": 1, "reduction": reduction})
        yield Case(f"scatter_elements_{reduction}", node, reduced, TORCH, rtol=1e-6, atol=1e-6)
    for name, values in (
        ("int64", int64(2**53 + 1, -5, 7, 3, -3)),
        ("complex", np.array([1 + 2j, 3, -1j, 2 - 1j, -4], np.complex64)),
    ):
        product = values[:2].copy()
        np.multiply.at(product, [-2, 1, 0], values[2:])
        node = Node("ScatterND", 16, [values[:2], int64(-2, 1, 0).reshape(3, 1), values[2:]], {"reduction": "mul"})
        yield Case(f"scatter_nd_{name}_product", node, product, NUMPY)


def searching() -> Iterator[Case]:
    data = floats(0, -0.0, np.nan, 1, 0, -np.inf).reshape(2, 3)
    yield Case("non_zero_special_values", Node("NonZero", 9, [data]), torch.tensor(data).nonzero().T.numpy(), TORCH)
    scalar = np.array(3, np.int32)
    yield Case("non_zero_scalar", Node("NonZero", 13, [scalar]), torch.tensor(scalar).nonzero().T.numpy(), TORCH)
    columns = int64(2, -1, 2, -1, 2, 0, 5, 0, 4, -3).reshape(2, 5)
    found = np.unique(columns, return_index=True, return_inverse=True, return_counts=True, axis=1)
    outputs = (found[0], *(part.reshape(-1) for part in found[1:]))
    yield Case("unique_columns", Node("Unique", 11, [columns], {"axis": -1}), outputs, NUMPY)


def cases() -> Iterator[Case]:
    for group in (gathering, scattering, searching):
        yield from group()
