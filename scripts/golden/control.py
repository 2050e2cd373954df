"""Control flow and sequences."""

from collections.abc import Iterator

import numpy as np
import torch
from onnx import parser

from .case import ONNXRUNTIME, TORCH, Case, Node, counting, int64

RUNNING_SUM = parser.parse_graph(
    "body (float[2] sum, float[2] next) => (float[2] new, float[2] each) { new = Add(sum, next) each = Identity(new) }"
)
DOUBLING = parser.parse_graph(
    """body (int64 turn, bool going, float[N] x) => (bool still, float[M] doubled, int64 each) {
      still = Identity(going) doubled = Concat<axis = 0>(x, x) each = Identity(turn)
    }"""
)


def cases() -> Iterator[Case]:
    data = counting(2, 3)
    sums = torch.tensor(data).flip(1).cumsum(1)
    backwards = {"scan_input_axes": [-1], "scan_input_directions": [1], "scan_output_axes": [1]}
    node = Node("Scan", 11, [np.zeros(2, np.float32), data], {"body": RUNNING_SUM, "num_scan_inputs": 1, **backwards})
    yield Case("scan_backwards_on_the_last_axis", node, (sums[:, -1].numpy(), sums.numpy()), TORCH)

    batches = counting(2, 3, 2)
    sums = torch.tensor(batches).cumsum(1)
    node = Node("Scan", 8, [None, np.zeros((2, 2), np.float32), batches], {"body": RUNNING_SUM, "num_scan_inputs": 1})
    yield Case("scan_of_batches", node, (sums[:, -1].numpy(), sums.numpy()), TORCH)

    node = Node("Loop", 11, [np.array(3, np.int64), np.array(True), counting(2)], {"body": DOUBLING})
    yield Case("loop_grows_and_scans_scalars", node, node.all_in_onnxruntime(2), ONNXRUNTIME)

    items = [counting(2, 3), counting(2, 3) + 10]
    stacked = torch.stack([torch.tensor(item) for item in items], -1).numpy()
    yield Case(
        "stack_at_the_back", Node("ConcatFromSequence", 11, [items], {"axis": -1, "new_axis": 1}), stacked, TORCH
    )
    node = Node("SequenceInsert", 11, [items, counting(1), np.array(-1, np.int32)])
    yield Case("insert_before_the_last", node, node.in_onnxruntime(), ONNXRUNTIME)

    # The function body is the reference here, so the answer has to come from elsewhere.
    image = counting(5, 2)
    cropped = torch.nn.functional.pad(torch.tensor(image)[1:3], (1, 2)).numpy()
    yield Case(
        "center_crop_pad_odd", Node("CenterCropPad", 18, [image, int64(5, 2)], {"axes": [-1, 0]}), cropped, TORCH
    )
    a, b = np.array([1, 2, np.nan, -0.0], np.float32), np.array([[2], [0]], np.float32)
    for op, compare in (("GreaterOrEqual", torch.ge), ("LessOrEqual", torch.le)):
        yield Case(op.lower(), Node(op, 12, [a, b]), compare(torch.tensor(a), torch.tensor(b)).numpy(), TORCH)
