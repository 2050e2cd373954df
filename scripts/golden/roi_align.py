"""RoiAlign and NPURoiAlign."""

from collections.abc import Iterator

import numpy as np
import torch
import torchvision

from .case import ONNXRUNTIME, TORCHVISION, Array, Case, Node, noise

# Inside, overhanging, tiny, and reaching far outside; each row starts with its image.
ROIS = np.array(
    [[1, 3.3, 2.1, 17.9, 14.2], [0, -5.2, -2.7, 12.4, 23.6], [1, 8.1, 9.2, 9.0, 10.4], [0, 20.2, 6.1, 61.3, 18.8]]
)
SCALE = float(np.float32(0.3))


def in_torchvision(features: Array, rois: Array, samples: int, aligned: bool) -> Array:
    wide = [torch.tensor(array.astype(np.float64)) for array in (features, rois)]
    result: Array = torchvision.ops.roi_align(*wide, (2, 3), SCALE, samples, aligned).numpy().astype(features.dtype)
    return result


def cases() -> Iterator[Case]:
    images = ROIS[:, 0].astype(np.int64)
    shared = {"output_height": 2, "output_width": 3, "spatial_scale": SCALE}
    for name, opset, dtype, samples, transform, atol in (
        ("10", 10, np.float32, 2, None, 2e-5),
        ("half_pixel_adaptive", 16, np.float32, 0, "half_pixel", 2e-5),
        ("output_half_pixel_double", 16, np.float64, 3, "output_half_pixel", 2e-5),
        ("default_float16", 22, np.float16, 2, None, 2e-2),
    ):
        features, rois = noise(4, 2, 3, 6, 8, dtype=dtype), ROIS.astype(dtype)
        attributes = {**shared, "sampling_ratio": samples, "coordinate_transformation_mode": transform}
        expected = in_torchvision(features, rois, samples, opset >= 16 and transform != "output_half_pixel")
        node = Node("RoiAlign", opset, [features, rois[:, 1:], images], attributes)
        yield Case(f"roialign_{name}", node, expected, TORCHVISION, atol=atol)

    features, rois = noise(5, 2, 3, 6, 8), ROIS.astype(np.float32)
    node = Node("RoiAlign", 16, [features, rois[:, 1:], images], {**shared, "mode": "max", "sampling_ratio": 2})
    yield Case("roialign_max_of_weighted_corners", node, node.in_onnxruntime(), ONNXRUNTIME, atol=2e-5)
    # With one sample a bin, the largest interpolated sample is the average too.
    node = Node("RoiAlign", 16, [features, rois[:, 1:], images], {**shared, "mode": "max", "sampling_ratio": 1})
    yield Case("roialign_max_of_samples", node, in_torchvision(features, rois, 1, True), TORCHVISION, atol=2e-5)

    for mode in range(4):
        attributes = {"pooled_height": 2, "pooled_width": 3, "spatial_scale": SCALE, "roi_end_mode": mode}
        grown = rois + np.array([0, 0, 0, 1, 1]) * (mode == 1)
        node = Node("NPURoiAlign", 1, [features, rois], attributes, "npu")
        yield Case(
            f"npu_roialign_mode_{mode}", node, in_torchvision(features, grown, 2, mode >= 2), TORCHVISION, atol=2e-5
        )
