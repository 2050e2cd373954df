"""Draws of another generator, which the checks on distributions have to accept, and Dropout."""

from collections.abc import Iterator

import numpy as np
import torch

from .case import TORCH, Case, Node, floats, noise

# Enough for the checks to be conclusive.
SHAPE = [32, 40]


def cases() -> Iterator[Case]:
    torch.manual_seed(1)
    node = Node("RandomNormal", 7, [], {"shape": SHAPE, "mean": 3.0, "scale": 2.0, "dtype": 10})
    yield Case("normal_float16", node, torch.empty(SHAPE, dtype=torch.float16).normal_(3, 2).numpy(), TORCH)
    node = Node("RandomUniformLike", 7, [np.zeros(SHAPE, np.int8)], {"low": -1.0, "high": 4.0, "dtype": 10})
    yield Case("uniform_like_float16", node, torch.empty(SHAPE, dtype=torch.float16).uniform_(-1, 4).numpy(), TORCH)

    chances = torch.rand(SHAPE, dtype=torch.float16) ** 2
    node = Node("Bernoulli", 15, [chances.numpy()], {"dtype": 9})
    yield Case("bernoulli_to_bool", node, torch.bernoulli(chances).bool().numpy(), TORCH)
    logits = floats(0, 1, -np.inf, 102, 100, 101).reshape(2, 3)
    samples = torch.multinomial(torch.tensor(logits).softmax(1), 600, replacement=True).int().numpy()
    yield Case("multinomial_of_logits", Node("Multinomial", 7, [logits], {"sample_size": 600}), samples, TORCH)

    data = noise(1, *SHAPE, dtype=np.float16)
    node = Node("Dropout", 12, [data, np.array(0.25, np.float32), np.array(True)])
    yield Case("dropout_in_training", node, torch.dropout(torch.tensor(data), 0.25, True).numpy(), TORCH)
    data = noise(2, 2, 3)
    node = Node("Dropout", 7, [data], {"ratio": 0.25})
    yield Case("dropout_in_inference", node, torch.dropout(torch.tensor(data), 0.25, False).numpy(), TORCH)
