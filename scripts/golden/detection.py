"""NPUIou, NPUGiou, NPUDiou, NPUCiou and NPUNmsV4."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torchvision import ops

from .case import TORCHVISION, Array, Case, Node, noise, wide

MARGIN = torch.tensor([0, 0, 0.01, 0.01], dtype=torch.float64)


def centred_boxes(seed: int, count: int, dtype: Any) -> Array:
    """Rows of x, y, width and height. Some pairs overlap, and some lie apart."""
    return (noise(seed, count, 4) * [0.7, 0.7, 0.5, 0.5] + [0, 0, 3, 3]).astype(dtype)


def corner_boxes(seed: int, count: int, dtype: Any) -> Array:
    corners: Array = ops.box_convert(wide(centred_boxes(seed, count, dtype)), "cxcywh", "xyxy").numpy().astype(dtype)
    return corners


def iou_cases(dtype: Any, atol: float) -> Iterator[Case]:
    boxes, truths = corner_boxes(1, 7, dtype), corner_boxes(2, 3, dtype)
    grown_boxes, grown_truths = wide(boxes) + MARGIN, wide(truths) + MARGIN
    iou = ops.box_iou(grown_truths, grown_boxes)
    truth_areas = ops.box_area(grown_truths)[:, None]
    shared = iou * (truth_areas + ops.box_area(grown_boxes)) / (1 + iou)
    for mode, (name, expected) in enumerate((("iou", iou), ("iof", shared / truth_areas))):
        node = Node("NPUIou", 1, [boxes, truths], {"mode": mode}, "npu")
        yield Case(f"npuiou_{name}_{dtype.__name__}", node, expected.numpy().astype(dtype), TORCHVISION, atol=atol)


def penalised_cases() -> Iterator[Case]:
    oracles = {"NPUGiou": ops.generalized_box_iou, "NPUDiou": ops.distance_box_iou, "NPUCiou": ops.complete_box_iou}
    for op, oracle in oracles.items():
        for name, dtype, trans, atol in (
            ("corners", np.float32, 0, 2e-6),
            ("centres_float16", np.float16, 1, 2e-3),
            ("centres", np.float32, 1, 2e-6),
        ):
            make = centred_boxes if trans else corner_boxes
            boxes, truths = make(3, 9, dtype), make(4, 9, dtype)
            table = oracle(*(ops.box_convert(wide(b), "cxcywh" if trans else "xyxy", "xyxy") for b in (truths, boxes)))
            expected = table.diagonal()[None].numpy().astype(dtype)
            attributes = {"trans": trans, "is_cross": 0, "atan_sub_flag": 1 if op == "NPUCiou" else None}
            node = Node(op, 1, [boxes.T, truths.T], attributes, "npu")
            yield Case(
                f"{op.lower()}_{name}", node, expected.T if op == "NPUGiou" else expected, TORCHVISION, atol=atol
            )


def nms_cases() -> Iterator[Case]:
    for name, dtype, most, pads in (
        ("all", np.float32, 30, 0),
        ("limited", np.float32, 3, 1),
        ("padded_float16", np.float16, 30, 1),
    ):
        boxes, scores = corner_boxes(5, 24, dtype), noise(6, 24, dtype=dtype)
        kept = ops.nms(wide(boxes), wide(scores), 0.25).numpy()
        kept = kept[scores[kept] > -2][:most].astype(np.int32)
        inputs = [boxes, scores, np.array(0.25, np.float32), np.array(-2, np.float32)]
        node = Node("NPUNmsV4", 1, inputs, {"max_output_size": most, "pad_to_max_output_size": pads}, "npu")
        indices = np.pad(kept, (0, (most - len(kept)) * pads))
        yield Case(f"npunmsv4_{name}", node, (indices, np.array(len(kept), np.int32)), TORCHVISION)


def cases() -> Iterator[Case]:
    yield from iou_cases(np.float32, 2e-6)
    yield from iou_cases(np.float16, 2e-3)
    yield from penalised_cases()
    yield from nms_cases()
