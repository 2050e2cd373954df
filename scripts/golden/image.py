"""Linear and cubic Resize, GridSample, AffineGrid, MaxRoiPool, NonMaxSuppression and ImageDecoder."""

import io
from collections.abc import Iterator
from typing import Any

import numpy as np
import PIL
import torch
import torchvision
from PIL import Image
from torch.nn import functional

from .case import ONNXRUNTIME, TORCH, TORCHVISION, Array, Case, Node, floats, int64, noise

PILLOW = f"Pillow {PIL.__version__}"


def close(name: str, node: Node, expected: Any, oracle: str = TORCH) -> Case:
    return Case(name, node, np.asarray(expected), oracle, rtol=1e-5, atol=2e-5)


def resize_cases() -> Iterator[Case]:
    image = noise(1, 2, 1, 5, 7)
    volume = noise(2, 1, 1, 2, 3, 4)
    # PyTorch's antialiasing leaves out what lies beyond the edge, and its cubic is then the one of Pillow.
    smooth = {"antialias": 1, "exclude_outside": 1}
    settings: dict[str, tuple[Array, tuple[int, ...], dict[str, Any], dict[str, Any]]] = {
        "trilinear": (volume, (3, 2, 5), {"mode": "linear"}, {"mode": "trilinear"}),
        "cubic": (image, (7, 4), {"mode": "cubic"}, {"mode": "bicubic"}),
        "cubic_corners": (
            image,
            (3, 9),
            {"mode": "cubic", "coordinate_transformation_mode": "align_corners"},
            {"mode": "bicubic", "align_corners": True},
        ),
        "linear_antialias": (image, (2, 9), {"mode": "linear", **smooth}, {"mode": "bilinear", "antialias": True}),
        "cubic_antialias": (
            image,
            (3, 3),
            {"mode": "cubic", "cubic_coeff_a": -0.5, **smooth},
            {"mode": "bicubic", "antialias": True},
        ),
    }
    for name, (data, size, attributes, how) in settings.items():
        node = Node("Resize", 18, [data, None, None, int64(*data.shape[:2], *size)], attributes)
        yield close(f"resize_{name}", node, functional.interpolate(torch.tensor(data), size, **how))
    node = Node("Upsample", 9, [noise(3, 1, 1, 2, 3), floats(1, 1, 2, 1.5)], {"mode": "linear"})
    yield close("upsample_linear", node, node.in_onnxruntime(), ONNXRUNTIME)


def grid_cases() -> Iterator[Case]:
    image = noise(4, 2, 1, 3, 4)
    grid = noise(5, 2, 2, 3, 2) / 2
    for padding, corners in (("zeros", False), ("border", False), ("reflection", False), ("reflection", True)):
        node = Node(
            "GridSample", 16, [image, grid], {"mode": "bicubic", "padding_mode": padding, "align_corners": int(corners)}
        )
        result = functional.grid_sample(torch.tensor(image), torch.tensor(grid), "bicubic", padding, corners)
        yield close(f"gridsample_cubic_{padding}{'_corners' if corners else ''}", node, result)
    volume = noise(6, 1, 2, 2, 3, 4)
    grid = noise(7, 1, 2, 1, 3, 3)
    result = functional.grid_sample(torch.tensor(volume), torch.tensor(grid), "bilinear", "reflection", False)
    yield close(
        "gridsample_volume_far_out", Node("GridSample", 20, [volume, grid], {"padding_mode": "reflection"}), result
    )
    theta = noise(8, 2, 3, 4, dtype=np.float64)
    result = functional.affine_grid(torch.tensor(theta), [2, 1, 1, 2, 3], False)
    yield close("affinegrid_one_slice", Node("AffineGrid", 20, [theta, int64(2, 1, 1, 2, 3)]), result)


def detection_cases() -> Iterator[Case]:
    features = noise(9, 2, 2, 6, 7)
    rois = np.array([[1, 1, 3, 11.2, 9], [0, -6, -4, 5, 20], [1, 30, 2, 40, 6]], np.float32)
    node = Node("MaxRoiPool", 7, [features, rois], {"pooled_shape": [2, 3], "spatial_scale": 0.5})
    pooled = torchvision.ops.roi_pool(torch.tensor(features), torch.tensor(rois), (2, 3), 0.5)
    yield Case("maxroipool", node, pooled.numpy(), TORCHVISION)

    corners = noise(10, 12, 2) / 2
    boxes = np.concatenate([corners, corners + 3 + noise(11, 12, 2) / 4], axis=1)
    scores = noise(12, 12)
    kept = torchvision.ops.nms(torch.tensor(boxes), torch.tensor(scores), 0.3).tolist()
    node = Node("NonMaxSuppression", 10, [boxes[None], scores[None, None], int64(2**63 - 1), floats(0.3)])
    yield Case("nonmaxsuppression_negative_scores", node, np.array([[0, 0, box] for box in kept]), TORCHVISION)


def decoder_cases() -> Iterator[Case]:
    picture = Image.fromarray(np.random.RandomState(13).randint(0, 256, (5, 7, 3), np.uint8))
    files: dict[str, tuple[Image.Image, str, dict[str, Any]]] = {
        "palette_png": (picture.quantize(5), "PNG", {}),
        "bilevel_pbm": (picture.convert("1"), "PPM", {}),
        "bilevel_bmp": (picture.convert("1"), "BMP", {}),
        "packbits_tiff": (picture, "TIFF", {"compression": "packbits"}),
        "lossless_webp": (picture, "WEBP", {"lossless": True}),
        "jpeg_422": (picture, "JPEG", {"subsampling": 1, "optimize": True}),
    }
    for name, (source, file_format, options) in files.items():
        stream = io.BytesIO()
        source.save(stream, file_format, **options)
        node = Node("ImageDecoder", 20, [np.frombuffer(stream.getvalue(), np.uint8)], {"pixel_format": "BGR"})
        yield Case(f"imagedecoder_{name}", node, np.array(Image.open(stream).convert("RGB"))[..., ::-1], PILLOW)


def cases() -> Iterator[Case]:
    for group in (resize_cases, grid_cases, detection_cases, decoder_cases):
        yield from group()
