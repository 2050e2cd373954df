"""The vision operators. Divide is with Div."""

from collections.abc import Iterator
from typing import Any, Union

import numpy as np
import onnx
import torch

from .case import NUMPY, TORCH, Array, Case, Node, counting, noise


def case(
    name: str,
    op: str,
    inputs: list[Array],
    result: Union[torch.Tensor, Array, tuple[Array, ...]],
    ulps: int = 0,
    **attributes: Any,
) -> Case:
    """`ulps` is the tolerance, at the size of the result and at 8 for one that cancels."""
    error = ulps * float(np.finfo(inputs[-1].dtype).eps) if ulps else 0
    node = Node(op, 1, list(inputs), attributes, "vision")
    if isinstance(result, torch.Tensor):
        return Case(f"vision_{name}", node, result.contiguous().numpy(), TORCH, rtol=error, atol=8 * error)
    return Case(f"vision_{name}", node, result, NUMPY, rtol=error, atol=8 * error)


def byte_cases() -> Iterator[Case]:
    a = np.array([20, 3, 3, 0, 101, 128, 77], np.uint8)
    b = np.array([20, 3, 10, 255, 51, 127, 9], np.uint8)
    x, y = torch.tensor(a), torch.tensor(b)

    def truncated(values: torch.Tensor) -> torch.Tensor:
        return values.clamp(0, 255).to(torch.uint8)

    yield case("add_uint8", "Add", [a, b], x + y)
    yield case("absdiff_uint8", "AbsDiff", [a, b], truncated((x.int() - y.int()).abs()))
    yield case("multiply_saturates", "Multiply", [a, b], truncated(x.float() * y.float()))
    yield case("multiply_truncates", "Multiply", [a, b], truncated(x.float() * y.float() * 0.5), scale=0.5)
    blend = truncated(0.3 * x.float() + 0.7 * y.float() + 1.25)
    yield case("addweighted_uint8", "AddWeighted", [a, b], blend, alpha=0.3, beta=0.7, gamma=1.25)
    stepwise = truncated(x.half() * torch.tensor(0.0097, dtype=torch.float16) + y.half())
    yield case("scaleadd_uint8", "ScaleAdd", [a, b], stepwise, scale=0.0097)
    yield case("rescale_uint8", "Rescale", [a], truncated(x.float() * 1.75 + 0.5), scale=1.75, bias=0.5)
    yield case("threshold_uint8", "ThresholdBinary", [a], truncated((x > 20) * 99.75), thresh=20.0, maxVal=99.75)
    yield case("bitwiseand", "BitwiseAnd", [a, b], x & y)
    yield case("bitwiseor", "BitwiseOr", [a, b], x | y)
    yield case("bitwisexor", "BitwiseXor", [a, b], x ^ y)
    yield case("min_uint8", "Min", [a, b], torch.minimum(x, y))
    yield case("clip_uint8", "Clip", [a], x.clamp(10, 100), min=10.0, max=100.0)
    for operation in ("eq", "ne", "lt", "le", "gt", "ge"):
        mask = getattr(torch, operation)(x, y).half() * 255
        yield case(f"compare_{operation}", "Compare", [x.half().numpy(), y.half().numpy()], mask, operation=operation)


def float_cases() -> Iterator[Case]:
    a, b = noise(1, 2, 5), noise(2, 2, 5)
    x, y = torch.tensor(a), torch.tensor(b)
    yield case("subtract", "Subtract", [a, b], x - y, 1)
    yield case("max", "Max", [a, b], torch.maximum(x, y))
    yield case("abs", "Abs", [a], x.abs())
    yield case("sqr", "Sqr", [a], x.square(), 1)
    yield case("sqrt", "Sqrt", [np.abs(a)], x.abs().sqrt(), 2)
    yield case("exp", "Exp", [a], x.exp(), 4)
    with_zero = np.append(np.abs(a), np.float32(0))
    yield case("log", "Log", [with_zero], torch.tensor(with_zero).log(), 4)
    yield case("pow", "Pow", [np.abs(a), b], x.abs().pow(y), 16)
    yield case("scaleadd_float", "ScaleAdd", [a, b], torch.add(y, x, alpha=0.3), 2, scale=0.3)
    pixels, halves = counting(2, 5, dtype=np.uint8), b.astype(np.float16)
    product = torch.tensor(pixels) * torch.tensor(halves) * 2.5
    yield case("multiply_uint8_by_float16", "Multiply", [pixels, halves], product, 2, scale=2.5)
    yield case("convertto_float16", "ConvertTo", [a], x.half(), to=onnx.TensorProto.FLOAT16)
    wide = np.array([2**53 + 1, 0, 2**63 - 1], np.int64)
    yield case("convertto_uint64", "ConvertTo", [wide], wide.astype(np.uint64), to=onnx.TensorProto.UINT64)


def layout_cases() -> Iterator[Case]:
    image, batch = counting(2, 3, 3, dtype=np.uint8), counting(2, 3, 2, 4, dtype=np.float16)
    yield case("split", "Split", [batch], tuple(np.split(batch, 4, axis=-1)))
    yield case("merge", "Merge", [image[..., :1] + 50, image], np.dstack([image[..., :1] + 50, image]))
    yield case("hstack_hwc", "Hstack", [image, image[:, :1] + 50], np.hstack([image, image[:, :1] + 50]))
    yield case("hstack_nhwc", "Hstack", [batch, -batch], np.stack([np.hstack([one, -one]) for one in batch]))
    yield case("vstack_hw", "Vstack", [image[0], image[1, :2]], np.vstack([image[0], image[1, :2]]))
    yield case("vstack_nhwc", "Vstack", [batch, -batch], np.stack([np.vstack([one, -one]) for one in batch]))
    yield case("tile", "Tile", [image], np.tile(image, (2, 1, 2)), multiples=[2, 1, 2])
    yield case("transpose", "Transpose", [batch], batch.transpose(0, 3, 1, 2), axes=[0, 3, 1, 2])
    for angle in (90, 180, 270):
        # rot90 turns anticlockwise.
        yield case(f"rotate_{angle}", "Rotate", [image], np.rot90(image, -angle // 90), angle=angle)


def lane_cases() -> Iterator[Case]:
    table = noise(3, 4, 5)
    for axis, descending in ((0, 0), (1, 1)):
        values, indices = torch.tensor(table).sort(dim=axis, descending=bool(descending))
        yield case(f"sort_axis_{axis}", "Sort", [table], values, axis=axis, descending=descending)
        yield case(f"sortidx_axis_{axis}", "SortIdx", [table], indices.int(), axis=axis, descending=descending)
    batch, image = noise(4, 2, 3, 5, 2), counting(2, 3, 3, dtype=np.uint8)
    yield case("reduce_mean_nhwc", "Reduce", [batch], batch.mean(axis=2), 2, dim="width", operation="mean")
    yield case("reduce_max_nhwc", "Reduce", [batch], batch.max(axis=1), dim="height", operation="max")
    yield case("reduce_sum_hwc", "Reduce", [image], image.sum(axis=0, dtype=np.uint8), dim="height", operation="sum")
    yield case("reduce_min_hw", "Reduce", [table], table.min(axis=1), dim="width", operation="min")


def cases() -> Iterator[Case]:
    yield from byte_cases()
    yield from float_cases()
    yield from layout_cases()
    yield from lane_cases()
