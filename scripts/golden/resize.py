"""Nearest Resize and Upsample, and the UpsampleNearest launcher."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from .case import ONNXRUNTIME, TORCH, Array, Case, Node, counting, floats, int64


def interpolate(data: Array, exact: bool, **how: Any) -> Array:
    result: Array = torch.nn.functional.interpolate(
        torch.tensor(data), mode="nearest-exact" if exact else "nearest", **how
    ).numpy()
    return result


def modes(transform: str, rounding: str, **others: Any) -> dict[str, Any]:
    return {"coordinate_transformation_mode": transform, "nearest_mode": rounding, **others}


def standard_cases() -> Iterator[Case]:
    image = counting(2, 2, 3, 5)
    repeated = interpolate(image, False, scale_factor=(2, 3))
    yield Case("upsample_7", Node("Upsample", 7, [image], {"scales": [1.0, 1.0, 2.0, 3.0]}), repeated, TORCH)
    yield Case("upsample_9", Node("Upsample", 9, [image, floats(1, 1, 2, 3)]), repeated, TORCH)
    node = Node("Resize", 10, [image, floats(1, 1, 1.7, 1.3)])
    yield Case("resize_10", node, interpolate(image, False, scale_factor=(1.7, 1.3)), TORCH)
    for exact, attributes in ((False, modes("asymmetric", "floor")), (True, modes("half_pixel", "round_prefer_ceil"))):
        node = Node("Resize", 13, [image, None, None, int64(2, 2, 7, 3)], attributes)
        yield Case(
            f"resize_as_torch_{'exact' if exact else 'plain'}", node, interpolate(image, exact, size=(7, 3)), TORCH
        )

    # Powers of two keep the coordinates exact, so that onnxruntime's ties are the specification's.
    grid = counting(4, 5)
    nodes = {
        f"ties_{rounding}": Node("Resize", 19, [grid, None, floats(0.5, 4)], modes("half_pixel", rounding))
        for rounding in ("round_prefer_floor", "round_prefer_ceil", "floor", "ceil")
    }
    nodes["corners"] = Node("Resize", 13, [grid, None, None, int64(7, 3)], modes("align_corners", "round_prefer_ceil"))
    nodes["pytorch_length_one"] = Node(
        "Resize", 13, [grid, None, None, int64(1, 10)], modes("pytorch_half_pixel", "floor")
    )
    nodes["for_nn"] = Node("Resize", 11, [grid, floats(), floats(0.5, 2)], modes("tf_half_pixel_for_nn", "floor"))
    nodes["symmetric"] = Node("Resize", 19, [grid, None, floats(1.7, 0.7)], modes("half_pixel_symmetric", "floor"))
    # Both lengths change, because onnxruntime wrongly leaves an axis alone that keeps its length.
    crop = modes("tf_crop_and_resize", "floor", extrapolation_value=10.0)
    nodes["crop"] = Node("Resize", 13, [grid, floats(0.25, -0.25, 1.25, 0.75), None, int64(3, 9)], crop)
    for policy in ("not_larger", "not_smaller"):
        attributes = {"axes": [1, 0], "keep_aspect_ratio_policy": policy}
        nodes[policy] = Node("Resize", 18, [grid, None, None, int64(10, 16)], attributes)
    for name, node in nodes.items():
        yield Case(f"resize_{name}", node, node.in_onnxruntime(), ONNXRUNTIME)


def launcher_cases() -> Iterator[Case]:
    def node(data: Array, exact: bool, **attributes: Any) -> Node:
        return Node("UpsampleNearest", 1, [data], {"exact_mode": int(exact), **attributes}, "npu")

    # At these lengths, float picks another element than exact arithmetic does.
    for exact, length, size in ((True, 14, 23), (False, 26, 22)):
        name = f"launcher_{'exact' if exact else 'plain'}"
        image = counting(1, 2, 3, length)
        result = interpolate(image, exact, size=(5, size))
        yield Case(f"{name}_nchw", node(image, exact, output_size=[5, size]), result, TORCH)
        last = node(image.transpose(0, 2, 3, 1).astype(np.uint8), exact, output_size=[5, size], layout="NHWC")
        yield Case(f"{name}_nhwc", last, result.transpose(0, 2, 3, 1).astype(np.uint8), TORCH)
        line = counting(2, 3, 5)
        scaled = node(line.transpose(0, 2, 1), exact, output_size=[8], scales_h=1 / 1.7)
        yield Case(f"{name}_nlc", scaled, interpolate(line, exact, scale_factor=1.7).transpose(0, 2, 1), TORCH)


def cases() -> Iterator[Case]:
    yield from standard_cases()
    yield from launcher_cases()
