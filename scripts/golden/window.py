"""Convolutions and poolings."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torchvision.ops import deform_conv2d

from .case import ONNXRUNTIME, TORCH, TORCHVISION, Array, Case, Node, counting, int64, noise, wide


def near(name: str, node: Node, expected: torch.Tensor, oracle: str = TORCH) -> Case:
    return Case(name, node, expected.float().numpy(), oracle, rtol=1e-5, atol=1e-5)


def convolutions() -> Iterator[Case]:
    x, w, b = noise(1, 2, 4, 4, 5), noise(2, 6, 2, 2, 2), noise(3, 6)
    node = Node("Conv", 7, [x, w, b], {"group": 2, "pads": [0, 3, 1, 0], "strides": [1, 2], "dilations": [2, 1]})
    padded = F.pad(wide(x), (3, 0, 0, 1))
    yield near("conv_grouped_uneven_pads", node, F.conv2d(padded, wide(w), wide(b), (1, 2), 0, (2, 1), 2))
    x, w = noise(4, 1, 2, 5), noise(5, 1, 2, 2)
    node = Node("Conv", 11, [x, w], {"auto_pad": "SAME_UPPER", "dilations": [3]})
    yield near("conv_same_dilated", node, F.conv1d(wide(x), wide(w), padding="same", dilation=3))

    x, w, b = noise(6, 1, 4, 3), noise(7, 4, 2, 3), noise(8, 4)
    attributes: dict[str, Any] = {"group": 2, "strides": [2], "dilations": [2], "pads": [1, 1], "output_padding": [1]}
    expected = F.conv_transpose1d(wide(x), wide(w), wide(b), 2, 1, 1, 2, 2)
    yield near("convtranspose_grouped_bias", Node("ConvTranspose", 7, [x, w, b], attributes), expected)
    node = Node("ConvTranspose", 11, [counting(1, 1, 3), counting(1, 1, 3)], {"strides": [2], "output_shape": [6]})
    yield Case("convtranspose_odd_crop", node, node.in_onnxruntime(), ONNXRUNTIME)

    x, w, b = noise(9, 2, 4, 3, 3), noise(10, 2, 2, 2, 2), noise(11, 2)
    offset, mask = noise(12, 2, 16, 2, 1) / 3, noise(13, 2, 8, 2, 1) / 4
    attributes = {"group": 2, "offset_group": 2, "strides": [2, 1], "dilations": [1, 2], "pads": [1, 0, 1, 0]}
    expected = deform_conv2d(wide(x), wide(offset), wide(w), wide(b), (2, 1), (1, 0), (1, 2), wide(mask))
    yield near("deformconv_grouped", Node("DeformConv", 19, [x, w, offset, b, mask], attributes), expected, TORCHVISION)


def integer_convolutions() -> Iterator[Case]:
    x, w = (noise(18, 1, 2, 4) * 31).astype(np.int8), (noise(19, 2, 1, 3) * 31 + 128).astype(np.uint8)
    x_zero, w_zero = np.array(-7, np.int8), np.array([120, 131], np.uint8)
    sums = F.conv1d(wide(x) - wide(x_zero), wide(w) - wide(w_zero).reshape(2, 1, 1), padding=1, groups=2)
    node = Node("ConvInteger", 10, [x, w, x_zero, w_zero], {"group": 2, "pads": [1, 1]})
    yield Case("convinteger_mixed_types", node, sums.int().numpy(), TORCH)

    x_scale, w_scale, y_scale = (
        np.array(0.02, np.float32),
        np.array([0.01, 0.03], np.float32),
        np.array(0.03, np.float32),
    )
    y_zero, bias = np.array(5, np.int8), np.array([900, -400], np.int32)
    real = (sums + wide(bias).reshape(2, 1)) * wide(x_scale) * wide(w_scale).reshape(2, 1)
    expected = torch.quantize_per_tensor(real.float(), float(y_scale), int(y_zero), torch.qint8).int_repr()
    inputs: list[Array] = [x, x_scale, x_zero, w, w_scale, w_zero, y_scale, y_zero, bias]
    yield Case("qlinearconv_per_filter", Node("QLinearConv", 10, inputs, node.attributes), expected.numpy(), TORCH)


def poolings() -> Iterator[Case]:
    x = noise(20, 2, 2, 4, 5)
    window = {"kernel_shape": [3, 2], "strides": [2, 2], "pads": [1, 0, 1, 0]}
    node = Node("AveragePool", 7, [x], {**window, "count_include_pad": 1})
    yield near("averagepool_counting_pads", node, F.avg_pool2d(wide(x), (3, 2), 2, (1, 0)))
    node = Node("AveragePool", 10, [x], {**window, "ceil_mode": 1})
    yield near("averagepool_ceil", node, F.avg_pool2d(wide(x), (3, 2), 2, (1, 0), True, False))
    values, places = F.max_pool2d(torch.tensor(x), (3, 2), 2, (1, 0), return_indices=True)
    indices = (places + 20 * torch.arange(4).reshape(2, 2, 1, 1)).numpy()
    yield Case("maxpool_indices_across_channels", Node("MaxPool", 8, [x], window), (values.numpy(), indices), TORCH)
    node = Node("MaxPool", 8, [x], {**window, "storage_order": 1})
    yield Case("maxpool_column_major", node, node.all_in_onnxruntime(2), ONNXRUNTIME)
    node = Node("MaxUnpool", 9, [values.numpy(), indices, int64(*x.shape)], window)
    unpooled = F.max_unpool2d(values, places, [3, 2], [2, 2], [1, 0], [4, 5])
    yield Case("maxunpool_inverts_a_padded_pooling", node, unpooled.numpy(), TORCH)
    node = Node("LpPool", 7, [x], {"kernel_shape": [2, 3], "strides": [2, 1], "p": 3})
    yield near("lppool_odd_power", node, F.lp_pool2d(wide(x).abs(), 3, (2, 3), (2, 1)))

    x = noise(21, 1, 2, 2, 1, 3)
    flat = wide(x).reshape(1, 2, 6, 1, 1)
    yield near("globallppool_3d", Node("GlobalLpPool", 7, [x], {"p": 1}), flat.abs().sum(2, keepdim=True))
    yield near("globalmaxpool_3d", Node("GlobalMaxPool", 7, [x]), flat.amax(2, keepdim=True))

    columns = noise(22, 2, 8, 6)
    attributes = {"strides": [2, 1], "dilations": [1, 2], "pads": [1, 0, 1, 0]}
    node = Node("Col2Im", 18, [columns, int64(3, 5), int64(2, 2)], attributes)
    yield near("col2im_batched", node, F.fold(wide(columns), (3, 5), (2, 2), (1, 2), (1, 0), (2, 1)))


def cases() -> Iterator[Case]:
    yield from convolutions()
    yield from integer_convolutions()
    yield from poolings()
