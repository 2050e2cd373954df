"""Attention, LinearAttention and RotaryEmbedding."""

from collections.abc import Iterator

import numpy as np
import onnx
import torch
from torch.nn import functional

from .case import TORCH, Case, Node, int64, noise, rounded, wide


class NewestNode(Node):
    """The oracles' onnx package cannot look up the file format of the newest opset."""

    def model(self, outputs: list[onnx.ValueInfoProto]) -> onnx.ModelProto:
        model = Node(self.op, 24, self.inputs, self.attributes).model(outputs)
        model.opset_import[0].version, model.ir_version = self.opset, 13
        return model


def attentions() -> Iterator[Case]:
    q, k, v = noise(1, 2, 4, 2, 3) / 2, noise(2, 2, 2, 4, 3) / 2, noise(3, 2, 2, 4, 2)
    causal = torch.ones(2, 4, dtype=torch.bool).tril(2)
    y = functional.scaled_dot_product_attention(wide(q), wide(k), wide(v), causal, enable_gqa=True)
    node = Node("Attention", 23, [q, k[:, :, 2:], v[:, :, 2:], None, k[:, :, :2], v[:, :, :2]], {"is_causal": 1})
    yield rounded("attention_causal_after_a_past", node, y, wide(k), wide(v), atol=1e-6)

    mask, lengths = np.array([[False, True, True], [True, False, True]]), int64(3, 2)
    visible = functional.pad(torch.tensor(mask), (0, 1)) & (torch.arange(4) < torch.tensor(lengths).view(2, 1, 1, 1))
    # PyTorch's fused kernel, in float.
    tensors = [torch.tensor(array) for array in (q, k, k)]
    y = functional.scaled_dot_product_attention(
        tensors[0], tensors[1], tensors[2], visible, scale=0.75, enable_gqa=True
    )
    node = Node("Attention", 24, [q, k, k, mask, None, None, lengths], {"scale": 0.75})
    yield Case("attention_short_mask_and_valid_lengths", node, y.numpy(), TORCH, rtol=1e-5, atol=1e-6)


def linear_attention() -> Case:
    """The gated delta rule as one triangular system, with no recurrence."""
    q, k, v = noise(4, 1, 4, 3), noise(5, 1, 4, 3) / 8, noise(6, 1, 4, 2)
    decay, beta = -np.abs(noise(7, 1, 4, 1)) / 4, np.abs(noise(8, 1, 4, 1)) / 4
    keys, rates, total = wide(k)[0], wide(beta)[0], wide(decay).flatten().cumsum(0)
    between = (total[:, None] - total).exp().tril()
    written = torch.linalg.solve(torch.eye(4) + rates * (keys @ keys.T * between).tril(-1), rates * wide(v)[0])
    y = (wide(q)[0] @ keys.T * between) @ written / 3**0.5
    state = (keys * between[-1, :, None]).T @ written
    node = NewestNode("LinearAttention", 27, [q, k, v, None, decay, beta], {"q_num_heads": 1, "kv_num_heads": 1})
    return rounded("linear_attention_gated_delta_in_closed_form", node, y[None], state[None, None], atol=1e-6)


def rotary_embedding() -> Case:
    x, cos, sin, positions = noise(9, 2, 2, 12), np.cos(noise(10, 3, 2)), np.sin(noise(10, 3, 2)), int64(2, 0, 1, 1)
    heads = wide(x).view(2, 2, 2, 3, 2)
    turns = torch.complex(wide(cos), wide(sin))[torch.tensor(positions)].view(2, 2, 1, 2)
    heads[..., :2, :] = torch.view_as_real(torch.view_as_complex(heads)[..., :2] * turns)
    attributes = {"num_heads": 2, "interleaved": 1, "rotary_embedding_dim": 4}
    node = Node("RotaryEmbedding", 23, [x, cos, sin, positions.reshape(2, 2)], attributes)
    return rounded("rotary_embedding_as_complex_product", node, heads.view(x.shape))


def cases() -> Iterator[Case]:
    yield from attentions()
    yield linear_attention()
    yield rotary_embedding()
