#pragma once

#include "device/runtime/op.h"

// The steps of batch normalisation. All but X are of one type, float or double, in which they compute.
namespace npu {

// Inputs: X. Gives the mean and the population variance of each channel.
struct BatchMoments {
  // Whether each element of a sample counts as a channel.
  bool per_activation = false;

  std::string describe() const;
  Values launch(Executor& executor, const Operands& in) const;
};

// Inputs: a running statistic, and this batch's. Gives running * momentum + current * (1 - momentum).
struct RunningAverage {
  float momentum = 0;
  // Of the first input, for refusals.
  std::string_view name;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Inputs: scale, variance. Gives scale / sqrt(variance + epsilon). It is a step of its own so that it is
// folded.
struct BatchNormFactor {
  float epsilon = 0;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Inputs: X, and a mean, a factor and a bias for each channel. Gives (X - mean) * factor + bias. Folding the
// mean into the bias would save no pass, and would lose the digits that X shares with it.
struct ChannelAffine {
  bool per_activation = false;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

struct ChannelAffineArguments {
  static constexpr std::string_view kKernel = "ChannelAffine";
  // The channels are its middle axis.
  AxisSplit split;
  Tensor input;
  Tensor mean;
  Tensor factor;
  Tensor bias;
  Tensor output;
};

}  // namespace npu
