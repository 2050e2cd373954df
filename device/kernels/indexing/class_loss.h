#pragma once

#include <optional>

#include "device/runtime/op.h"

namespace npu {

enum class LossReduction { mean, none, sum };

// The negative log-likelihood of each sample's class, in float or double.
// Inputs: scores [N, C, ...], labels [N, ...], and optionally weights [C].
// Outputs: the loss, and the log-probabilities.
struct ClassLoss {
  // Otherwise the scores are log-probabilities already.
  bool takes_softmax = false;
  LossReduction reduction{};
  std::optional<int64_t> ignored_label;

  std::string describe() const;
  Values launch(Executor& executor, const Operands& in) const;

  // What the two ONNX operators call the inputs.
  std::string_view scores_name() const { return takes_softmax ? "scores" : "input"; }
  std::string_view labels_name() const { return takes_softmax ? "labels" : "target"; }
  std::string_view weights_name() const { return takes_softmax ? "weights" : "weight"; }
};

struct SampleLossesArguments {
  static constexpr std::string_view kKernel = "SampleLosses";
  ClassLoss op;
  Tensor log_probabilities;
  Tensor labels;
  std::optional<Tensor> class_weights;
  // Both have the labels' shape, and 0 for an ignored sample.
  Tensor losses;
  Tensor sample_weights;
};

}  // namespace npu
