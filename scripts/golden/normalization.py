"""The softmaxes, the losses and the normalisations. PyTorch computes in double, and the result is rounded once."""

from collections.abc import Iterator

import numpy as np
import torch
from torch.nn import functional

from .case import ONNXRUNTIME, Case, Node, floats, noise, rounded, wide

# The float that the attribute holds.
EPSILON = float(np.float32(1e-5))
# Four float epsilons of a bias of up to 4. A result in which the bias cancels is no more precise than that.
CANCELLED = 2.0**-19


def softmaxes() -> Iterator[Case]:
    x = noise(1, 2, 3, 2, dtype=np.float64)
    yield rounded("softmax_1_flattens", Node("Softmax", 7, [x]), wide(x).flatten(1).softmax(1).reshape(x.shape))
    x = floats(0, -200, -np.inf, 1).reshape(1, 2, 2)
    flat = wide(x).flatten().log_softmax(0).reshape(x.shape)
    yield rounded("logsoftmax_11_far_below_the_maximum", Node("LogSoftmax", 11, [x], {"axis": -2}), flat)
    x = floats(1, 5, 5, 2, -3, -3, -3, -3).reshape(2, 2, 2)
    first = functional.one_hot(wide(x).flatten(1).argmax(1), 4).reshape(x.shape)
    yield rounded("hardmax_11_flattens_and_takes_the_first", Node("Hardmax", 11, [x]), first)


def losses() -> Iterator[Case]:
    x = noise(2, 2, 3, 2)
    labels = np.array([[0, 2], [1, 1]], np.int32)
    target = torch.tensor(labels).long()
    node = Node("NegativeLogLikelihoodLoss", 12, [x, labels], {"ignore_index": 2})
    yield rounded("nll_mean_leaves_out_ignored_samples", node, functional.nll_loss(wide(x), target, ignore_index=2))
    weights = floats(0.5, 2, 1.25)
    loss = functional.cross_entropy(wide(x), target, wide(weights))
    node = Node("SoftmaxCrossEntropyLoss", 12, [x, labels, weights])
    yield rounded("cross_entropy_with_weights_and_log_prob", node, loss, wide(x).log_softmax(1))


def batch_normalizations() -> Iterator[Case]:
    x = noise(3, 3, 2, 2)
    scale, bias, mean, var = noise(4, 2, 2), noise(5, 2, 2), noise(6, 2, 2), np.abs(noise(7, 2, 2))
    given = [wide(array).flatten() for array in (mean, var, scale, bias)]
    y = functional.batch_norm(wide(x).flatten(1), given[0], given[1], given[2], given[3], eps=EPSILON)
    node = Node("BatchNormalization", 7, [x, scale, bias, mean, var], {"spatial": 0})
    yield rounded("batchnorm_7_per_activation", node, y.reshape(x.shape))

    node = Node("BatchNormalization", 9, [floats(1, 3, -2), floats(2), floats(0.5), floats(1), floats(3)])
    yield Case("batchnorm_9_on_one_axis", node, node.in_onnxruntime(), ONNXRUNTIME, rtol=1e-6)
    node = Node(
        "BatchNormalization", 14, [x, scale[0], bias[0], mean[0], var[0]], {"training_mode": 1, "momentum": 0.25}
    )
    yield Case("batchnorm_14_training", node, node.all_in_onnxruntime(3), ONNXRUNTIME, rtol=1e-5, atol=1e-6)


def standardizations() -> Iterator[Case]:
    x = noise(8, 2, 4, 3) / 1024
    scale, bias = noise(9, 4), noise(10, 4)
    y = functional.instance_norm(wide(x), weight=wide(scale), bias=wide(bias), eps=EPSILON)
    node = Node("InstanceNormalization", 7, [x, scale, bias])
    yield rounded("instancenorm_where_epsilon_matters", node, y, atol=CANCELLED)
    y = functional.group_norm(wide(x), 2, wide(scale), wide(bias), EPSILON)
    node = Node("GroupNormalization", 21, [x, scale, bias], {"num_groups": 2})
    yield rounded("groupnorm_where_epsilon_matters", node, y, atol=CANCELLED)
    y = functional.layer_norm(wide(x), (4, 3), eps=EPSILON) * wide(scale)[:, None] + wide(bias[:3])
    node = Node("LayerNormalization", 17, [x, scale[:, None], bias[:3]], {"axis": 1})
    yield rounded("layernorm_broadcasts_scale_and_bias", node, y, atol=CANCELLED)
    large, half_scale = (noise(11, 2, 4) * 200).astype(np.float16), scale.astype(np.float16)
    y = functional.rms_norm(wide(large), [4], wide(half_scale), EPSILON)
    yield rounded("rmsnorm_squares_beyond_float16", Node("RMSNormalization", 23, [large, half_scale]), y)
    x = noise(12, 2, 3, 2)
    y = (wide(x) - wide(x).mean((0, 2), keepdim=True)) / wide(x).std((0, 2), correction=0, keepdim=True)
    yield rounded("mvn_9_over_given_axes", Node("MeanVarianceNormalization", 9, [x], {"axes": [2, 0]}), y)


def norms() -> Iterator[Case]:
    x = floats(-1, 3, 0, 0).reshape(2, 2)
    yield rounded(
        "l1_of_negatives_and_zeros", Node("LpNormalization", 7, [x], {"p": 1}), functional.normalize(wide(x), 1)
    )
    x = noise(13, 1, 5, 2)
    # PyTorch puts the extra channel of an even window behind, and ONNX in front.
    y = functional.local_response_norm(wide(x).flip(1), 4, 0.5, 0.75, 2).flip(1)
    yield rounded("lrn_even_window", Node("LRN", 7, [x], {"size": 4, "alpha": 0.5, "bias": 2.0}), y)


def cases() -> Iterator[Case]:
    for family in (softmaxes, losses, batch_normalizations, standardizations, norms):
        yield from family()
