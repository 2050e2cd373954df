"""For each node of the workloads, the call that a PyTorch user would write. Every result is dense, as in ONNX."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

import onnx
import torch
from onnx import helper
from torch.nn import functional

Kernel = Callable[..., Any]


def need(condition: bool, what: str) -> None:
    if not condition:
        raise NotImplementedError(f"only {what}")


def even_padding(pads: list[int]) -> list[int]:
    need(len(pads) == 4 and pads[:2] == pads[2:], "two axes, padded alike at both ends")
    return pads[:2]


def roi_align(output_height: int, output_width: int, sampling_ratio: int, spatial_scale: float) -> Kernel:
    try:
        from torchvision import ops
    except ImportError as error:
        raise NotImplementedError("RoiAlign needs torchvision") from error

    def run(x: Any, boxes: Any, images: Any) -> Any:
        # Its float16 kernel holds coordinates in float16, which is too coarse for a map of this size.
        rois = torch.cat([images[:, None], boxes.float()], 1)
        return ops.roi_align(x.float(), rois, (output_height, output_width), spatial_scale, sampling_ratio, True).to(
            x.dtype
        )

    return run


def resize(
    sizes: list[int], mode: str = "nearest", coordinate_transformation_mode: str = "half_pixel", nearest_mode: str = ""
) -> Kernel:
    setting = (mode, coordinate_transformation_mode, nearest_mode)
    need(setting in [("nearest", "asymmetric", "floor"), ("linear", "half_pixel", "")], "PyTorch's own modes")
    method = "nearest" if mode == "nearest" else "bilinear"

    def run(x: Any) -> Any:
        if x.dim() == 3:
            return run_image(x[:, None], [sizes[0], 1, *sizes[1:]])[:, 0]
        return run_image(x, sizes)

    def run_image(x: Any, shape: list[int]) -> Any:
        if x.shape[3] != shape[3]:
            need(list(x.shape[:2]) == shape[:2], "images with channels first or last")
            return functional.interpolate(x, shape[2:], mode=method)
        return functional.interpolate(x.permute(0, 3, 1, 2), shape[1:3], mode=method).permute(0, 2, 3, 1).contiguous()

    return run


def divide(a: Any, b: Any) -> Any:
    return a / b if a.is_floating_point() or b.is_floating_point() else torch.div(a, b, rounding_mode="trunc")


def cast(to: int) -> Kernel:
    need(to == onnx.TensorProto.FLOAT16, "to float16")
    return lambda x: x.half()


def conv(pads: list[int], strides: list[int], kernel_shape: Any = None) -> Kernel:
    padding = even_padding(pads)
    return lambda x, weights, bias: functional.conv2d(x, weights, bias, strides, padding)


def max_pool(kernel_shape: list[int], pads: list[int], strides: list[int]) -> Kernel:
    padding = even_padding(pads)
    return lambda x: functional.max_pool2d(x, kernel_shape, strides, padding)


def gemm(transB: int) -> Kernel:
    need(transB == 1, "transB=1")
    return lambda x, weights, bias: functional.linear(x, weights, bias)


# Each takes the attributes that it knows, and gives the kernel.
OPERATORS: dict[str, Callable[..., Kernel]] = {
    "Add": lambda: torch.add,
    "Cast": cast,
    "Conv": conv,
    "Div": lambda: divide,
    "Divide": lambda: divide,
    "Flatten": lambda: lambda x: x.flatten(1),
    "Gather": lambda: lambda table, indices: functional.embedding(indices, table),
    "Gelu": lambda: functional.gelu,
    "Gemm": gemm,
    "GlobalAveragePool": lambda: lambda x: functional.adaptive_avg_pool2d(x, 1),
    "GridSample": lambda: lambda x, grid: functional.grid_sample(x, grid, align_corners=False),
    "LayerNormalization": lambda: lambda x, scale, bias: functional.layer_norm(x, x.shape[-1:], scale, bias),
    "MatMul": lambda: torch.matmul,
    "MaxPool": max_pool,
    "Neg": lambda: torch.neg,
    "ReduceSum": lambda axes: lambda x: x.sum(axes, keepdim=True),
    "Relu": lambda: torch.relu,
    "Reshape": lambda shape: lambda x: x.reshape(shape),
    "Resize": resize,
    "RoiAlign": roi_align,
    "Softmax": lambda: lambda x: torch.softmax(x, -1),
    "SplitToSequence": lambda split, axis: lambda x: [part.contiguous() for part in x.split(split, axis)],
    "TopK": lambda k: lambda x: tuple(torch.topk(x, k[0])),
    "Transpose": lambda perm: lambda x: x.permute(perm).contiguous(),
}

# The inputs that have to be constants, and are passed like attributes.
SETTINGS = {
    "ReduceSum": {1: "axes"},
    "Reshape": {1: "shape"},
    "Resize": {3: "sizes"},
    "SplitToSequence": {1: "split"},
    "TopK": {1: "k"},
}


def lower(node: onnx.NodeProto, constants: dict[str, Any]) -> tuple[Kernel, list[str]]:
    """The kernel, and the names of its operands."""
    need(node.op_type in OPERATORS, "the operators of the workloads")
    arguments = {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}
    arguments = {name: value.decode() if isinstance(value, bytes) else value for name, value in arguments.items()}
    settings = SETTINGS.get(node.op_type, {})
    for position, name in settings.items():
        need(position < len(node.input) and node.input[position] in constants, f"a constant '{name}'")
        arguments[name] = constants[node.input[position]].tolist()
    try:
        inspect.signature(OPERATORS[node.op_type]).bind(**arguments)
    except TypeError as error:
        raise NotImplementedError(f"only the attributes of the workloads: {error}") from error
    operands = [name for position, name in enumerate(node.input) if name and position not in settings]
    return OPERATORS[node.op_type](**arguments), operands
