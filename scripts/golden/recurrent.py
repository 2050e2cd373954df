"""RNN, GRU and LSTM."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from .case import ONNXRUNTIME, TORCH, Array, Case, Node, noise

STEPS, BATCH, INPUTS, HIDDEN = 3, 2, 3, 2
LENGTHS = np.array([2, 3], np.int32)


def weights(directions: int, gates: int) -> list[Array]:
    """W, R and B."""
    rows = gates * HIDDEN
    return [
        noise(2, directions, rows, INPUTS) / 8,
        noise(3, directions, rows, HIDDEN) / 8,
        noise(4, directions, 2 * rows) / 8,
    ]


def load(module: torch.nn.RNNBase, operands: list[Array], order: list[int]) -> None:
    """`order` has ONNX's number for each of PyTorch's gates."""
    w, r, b = operands
    for direction, suffix in enumerate(["", "_reverse"]):
        parts = zip(
            ["weight_ih", "weight_hh", "bias_ih", "bias_hh"], [w[direction], r[direction], *np.split(b[direction], 2)]
        )
        for name, part in parts:
            gates = np.split(part, len(order))
            getattr(module, f"{name}_l0{suffix}").data = torch.tensor(
                np.concatenate([gates[i] for i in order])
            ).double()


def both_ways(op: str, module: torch.nn.RNNBase, order: list[int], attributes: dict[str, Any], layout: int = 0) -> Case:
    """Sequences of different lengths, with initial states."""
    x, operands = noise(1, STEPS, BATCH, INPUTS) / 2, weights(2, len(order))
    states = [noise(5 + i, 2, BATCH, HIDDEN) / 4 for i in range(2 if op == "LSTM" else 1)]
    load(module, operands, order)
    initial = tuple(torch.tensor(state).double() for state in states)
    packed = pack_padded_sequence(torch.tensor(x).double(), torch.tensor(LENGTHS), enforce_sorted=False)
    with torch.no_grad():
        sequence, last = module(packed, initial if op == "LSTM" else initial[0])
    y = (
        pad_packed_sequence(sequence)[0]
        .reshape(STEPS, BATCH, 2, HIDDEN)
        .permute((1, 0, 2, 3) if layout else (0, 2, 1, 3))
    )
    finals = [state.float().numpy() for state in (last if op == "LSTM" else [last])]
    if layout:
        x, states, finals = x.swapaxes(0, 1), [s.swapaxes(0, 1) for s in states], [s.swapaxes(0, 1) for s in finals]
        attributes = {**attributes, "layout": 1}
    attributes = {**attributes, "direction": "bidirectional", "hidden_size": HIDDEN}
    node = Node(op, 14 if layout else 7, [x, *operands, LENGTHS, *states], attributes)
    return Case(f"{op.lower()}_both_ways", node, (y.float().numpy(), *finals), TORCH, rtol=1e-5, atol=1e-6)


def cases() -> Iterator[Case]:
    rnn = torch.nn.RNN(INPUTS, HIDDEN, nonlinearity="relu", bidirectional=True)
    yield both_ways("RNN", rnn, [0], {"activations": ["Relu", "Relu"]})
    yield both_ways("GRU", torch.nn.GRU(INPUTS, HIDDEN, bidirectional=True), [1, 0, 2], {"linear_before_reset": 1})
    yield both_ways("LSTM", torch.nn.LSTM(INPUTS, HIDDEN, bidirectional=True), [0, 2, 3, 1], {}, layout=1)

    x = noise(1, STEPS, BATCH, INPUTS) / 2
    attributes: dict[str, Any] = {"hidden_size": HIDDEN, "direction": "reverse", "clip": 0.7}
    attributes |= {
        "activations": ["HardSigmoid", "ScaledTanh"],
        "activation_alpha": [0.3, 1.5],
        "activation_beta": [0.4, 0.8],
    }
    node = Node("GRU", 7, [x, *weights(1, 3)], attributes)
    yield Case("gru_clipped_with_parameters", node, node.all_in_onnxruntime(2), ONNXRUNTIME, rtol=1e-5, atol=1e-5)
    inputs = [x, *weights(1, 4), None, None, noise(6, 1, BATCH, HIDDEN), noise(7, 1, 3 * HIDDEN) / 8]
    node = Node("LSTM", 7, inputs, {"hidden_size": HIDDEN, "input_forget": 1})
    yield Case("lstm_coupled_with_peepholes", node, node.all_in_onnxruntime(3), ONNXRUNTIME, rtol=1e-5, atol=1e-5)
