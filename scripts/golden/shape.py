"""Operators that cut, join, pad, reorder or make tensors."""

from collections.abc import Iterator

import numpy as np
import torch
from onnx import TensorProto, helper, numpy_helper

from .case import NUMPY, ONNXRUNTIME, TORCH, Case, Node, counting, int64


def cutting() -> Iterator[Case]:
    data = counting(2, 7, 3)
    tensor = torch.tensor(data)
    parts = [data, counting(2, 0, 3), -counting(2, 1, 3)]
    yield Case("concat_empty_part", Node("Concat", 7, parts, {"axis": 1}), np.concatenate(parts, 1), NUMPY)
    node = Node("Split", 7, [data], {"axis": 1, "split": [2, 0, 5]})
    yield Case("split_attribute", node, tuple(part.numpy() for part in tensor.split([2, 0, 5], 1)), TORCH)
    node = Node("Split", 18, [data], {"axis": -2, "num_outputs": 3})
    yield Case("split_uneven", node, tuple(part.numpy() for part in tensor.chunk(3, -2)), TORCH)
    node = Node("Slice", 7, [data], {"starts": [-2, 1], "ends": [1000, -1], "axes": [2, 1]})
    yield Case("slice_attributes", node, data[:, 1:-1, -2:], NUMPY)
    lists = [np.array(values, np.int32) for values in ([99], [-(2**31)], [-2], [-3])]
    yield Case("slice_backward_int32", Node("Slice", 11, [data, *lists]), data[:, ::-3], NUMPY)
    node = Node("Slice", 13, [counting(3), int64(-9), int64(-9), int64(0), int64(-1)])
    yield Case("slice_backward_before_the_front", node, node.in_onnxruntime(), ONNXRUNTIME)


def padding() -> Iterator[Case]:
    data = counting(3, 4)
    node = Node("Pad", 7, [data], {"pads": [1, -1, -2, 2], "value": 1.5})
    yield Case(
        "pad_attributes_cropping", node, torch.constant_pad_nd(torch.tensor(data), (-1, 2, 1, -2), 1.5).numpy(), TORCH
    )
    node = Node("Pad", 18, [data, int64(9, 1, 5, 2), None, int64(-1, 0)], {"mode": "reflect"})
    yield Case("pad_wide_reflection", node, np.pad(data, ((1, 2), (9, 5)), "reflect"), NUMPY)
    node = Node("Pad", 19, [data, int64(7, 0, 0, 9)], {"mode": "wrap"})
    yield Case("pad_wide_wrap", node, np.pad(data, ((7, 0), (0, 9)), "wrap"), NUMPY)


def reordering() -> Iterator[Case]:
    data = counting(2, 1, 3, 1, dtype=np.int16)
    yield Case("flatten_at_the_rank", Node("Flatten", 9, [data], {"axis": 4}), data.reshape(-1, 1), NUMPY)
    yield Case("squeeze_attribute", Node("Squeeze", 11, [data], {"axes": [-1]}), data.squeeze(-1), NUMPY)
    yield Case("squeeze_empty_list", Node("Squeeze", 13, [data, int64()]), data.squeeze(()), NUMPY)
    node = Node("Unsqueeze", 11, [data], {"axes": [-2, 0]})
    yield Case("unsqueeze_attribute", node, np.expand_dims(data, (-2, 0)), NUMPY)
    yield Case("tile_with_a_zero", Node("Tile", 7, [data, int64(2, 0, 1, 3)]), np.tile(data, (2, 0, 1, 3)), NUMPY)
    yield Case(
        "expand_both_ways", Node("Expand", 8, [data, int64(2, 1, 2)]), data * np.ones((2, 1, 2), np.int16), NUMPY
    )

    image = counting(2, 18, 1, 2)
    node = Node("DepthToSpace", 11, [image], {"blocksize": 3, "mode": "CRD"})
    yield Case("depth_to_space_crd", node, torch.pixel_shuffle(torch.tensor(image), 3).numpy(), TORCH)
    node = Node("DepthToSpace", 7, [image], {"blocksize": 3})
    yield Case("depth_to_space_first_version", node, node.in_onnxruntime(), ONNXRUNTIME)
    node = Node("SpaceToDepth", 7, [counting(1, 2, 3, 6)], {"blocksize": 3})
    yield Case("space_to_depth_two_channels", node, node.in_onnxruntime(), ONNXRUNTIME)
    node = Node("ReverseSequence", 10, [counting(4, 3, 2), int64(3, 1, 4)])
    yield Case("reverse_sequence_rank_3", node, node.in_onnxruntime(), ONNXRUNTIME)


def making() -> Iterator[Case]:
    values, coordinates = counting(3), int64(0, 2, 1, 0, 1, 2).reshape(3, 2)
    sparse = helper.make_sparse_tensor(numpy_helper.from_array(values), numpy_helper.from_array(coordinates), [2, 3])
    dense = torch.sparse_coo_tensor(torch.tensor(coordinates.T), torch.tensor(values), (2, 3), check_invariants=True)
    yield Case("constant_sparse", Node("Constant", 11, [], {"sparse_value": sparse}), dense.to_dense().numpy(), TORCH)
    node = Node("EyeLike", 9, [counting(4, 3)], {"k": -2, "dtype": TensorProto.BOOL})
    yield Case("eye_like_bool_below", node, np.eye(4, 3, -2, bool), NUMPY)
    start = 2**53 + 1
    node = Node("Range", 11, [np.array(value, np.int64) for value in (start, start - 8, -3)])
    yield Case("range_beyond_double", node, int64(*range(start, start - 8, -3)), "Python's range")


def cases() -> Iterator[Case]:
    for group in (cutting, padding, reordering, making):
        yield from group()
