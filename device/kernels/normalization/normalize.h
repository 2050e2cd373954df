#pragma once

#include <optional>

#include "device/runtime/op.h"

// Ops that standardise groups of neighbouring elements, then scale and shift them. They share one kernel,
// which computes in the type of the scale and the bias: float or double.
namespace npu {

// Inputs: X, a scale and optionally a bias, which broadcast to X. A group spans `axis` and all after it.
struct LayerNorm {
  int64_t axis = -1;
  float epsilon = 0;
  // Otherwise the mean is taken to be 0, which divides by the root mean square.
  bool centers = true;
  DataType result_type = OPCERT_FLOAT;
  // Whether each group's mean and inverse standard deviation follow the result.
  bool gives_statistics = false;

  std::string describe() const;
  Values launch(Executor& executor, const Operands& in) const;
};

// Inputs: X [N, C, ...], a scale [C] and a bias [C].
struct GroupNorm {
  // By default each channel is a group.
  std::optional<int64_t> groups;
  float epsilon = 0;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

struct NormalizeArguments {
  static constexpr std::string_view kKernel = "Normalize";
  float epsilon = 0;
  bool centers = true;
  Tensor input;  // [batch, groups, channels, inner]
  Tensor scale;  // [groups, channels], like the bias.
  std::optional<Tensor> bias;
  Tensor output;
  // Outputs with an element for each batch and group.
  struct Statistics {
    Tensor mean;
    Tensor inverse_deviation;
  };
  std::optional<Statistics> statistics;
};

}  // namespace npu
