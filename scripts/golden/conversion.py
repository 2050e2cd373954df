"""Casts and quantisation."""

from collections.abc import Iterator
from typing import Any

import ml_dtypes
import numpy as np
import torch
from onnx import TensorProto

from .case import NUMPY, ONNXRUNTIME, TORCH, Array, Case, Node, floats, int64, noise

ML_DTYPES = f"ml_dtypes {ml_dtypes.__version__}"


def narrowed(values: Array, torch_type: torch.dtype, numpy_type: Any) -> Array:
    """Converted by PyTorch, whose narrow floats reach numpy only as bytes."""
    converted: Array = torch.tensor(values).to(torch_type).view(torch.uint8).numpy().view(numpy_type)
    return converted


def casts() -> Iterator[Case]:
    wide = int64(200, -129, 2**32 + 5, -(2**53) - 1)
    node = Node("Cast", 13, [wide], {"to": TensorProto.INT8})
    yield Case("cast_keeps_the_low_bits", node, torch.tensor(wide).to(torch.int8).numpy(), TORCH)
    beside_ties = np.array([2049, 2051, 2049 + 2**-30, 2051 - 2**-30, 2**-25, 2**-25 + 2**-60])
    node = Node("Cast", 7, [beside_ties], {"to": TensorProto.FLOAT16})
    yield Case("cast_double_to_float16_rounds_once", node, beside_ties.astype(np.float16), NUMPY)
    node = Node("Cast", 9, [np.array(["3.14", "1E8", "-1e-5", "+INF", "-inf", "NaN"], object)], {"to": 1})
    yield Case("cast_from_strings", node, node.in_onnxruntime(), ONNXRUNTIME)
    node = Node("Cast", 9, [floats(314.15926, 100, 1e20, -np.inf, np.nan)], {"to": TensorProto.STRING})
    yield Case("cast_to_strings", node, node.in_onnxruntime(), ONNXRUNTIME)
    edges = floats(17, 19, 464, 465, 490, -(2**-10), np.inf)
    node = Node("Cast", 19, [edges], {"to": TensorProto.FLOAT8E4M3FN, "saturate": 0})
    yield Case("cast_e4m3fn_unsaturated", node, edges.astype(ml_dtypes.float8_e4m3fn), ML_DTYPES)
    edges = floats(9, 11, 61439, 61440, -1e9, 2**-17)
    node = Node("CastLike", 19, [edges, np.zeros(0, ml_dtypes.float8_e5m2)], {"saturate": 0})
    yield Case("castlike_e5m2_unsaturated", node, narrowed(edges, torch.float8_e5m2, ml_dtypes.float8_e5m2), TORCH)
    pairs = np.array([1 + 2j, -0.5j], np.complex64)
    node = Node("BitCast", 26, [pairs], {"to": TensorProto.INT64})
    yield Case("bitcast_complex", node, pairs.view(np.int64), NUMPY)


def quantization() -> Iterator[Case]:
    ties = floats(0.25, 0.75, -0.25, -0.75, 1.25, 100, -100)
    node = Node("QuantizeLinear", 10, [ties, np.array(0.5, np.float32), np.array(3, np.int8)])
    yield Case("quantize_ties_with_an_odd_zero_point", node, node.in_onnxruntime(), ONNXRUNTIME)
    data, scales, zero_points = noise(1, 2, 2, 3), floats(0.03, 0.11, 0.5), np.array([128, 7, 250], np.uint8)
    quantized = torch.quantize_per_channel(
        torch.tensor(data), torch.tensor(scales), torch.tensor(zero_points), 2, torch.quint8
    )
    node = Node("QuantizeLinear", 13, [data, scales, zero_points], {"axis": -1})
    yield Case("quantize_last_axis", node, quantized.int_repr().numpy(), TORCH)
    node = Node("DequantizeLinear", 13, [quantized.int_repr().numpy(), scales, zero_points], {"axis": -1})
    yield Case("dequantize_last_axis", node, quantized.dequantize().numpy(), TORCH, rtol=1e-6)
    block_scales = np.abs(noise(2, 2, 2, 2)) / 8
    node = Node("QuantizeLinear", 21, [noise(3, 2, 5, 2), block_scales], {"block_size": 3, "output_dtype": 5})
    yield Case("quantize_with_a_short_block", node, node.in_onnxruntime(), ONNXRUNTIME)
    node = Node("DequantizeLinear", 10, [np.array([2**31 - 1, -7], np.int32), np.array(0.1, np.float32)])
    yield Case("dequantize_int32", node, node.in_onnxruntime(), ONNXRUNTIME, rtol=1e-6)
    node = Node("DynamicQuantizeLinear", 11, [floats(-2.5, 252.5, 0.5, 1.5, -1.5)])
    yield Case("dynamic_quantize_ties", node, node.all_in_onnxruntime(3), ONNXRUNTIME)


def cases() -> Iterator[Case]:
    yield from casts()
    yield from quantization()
