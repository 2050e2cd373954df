#include "device/kernels/indexing/class_loss.h"

#include <array>

#include "device/kernels/elementwise/elementwise.h"
#include "device/kernels/normalization/softmax.h"
#include "device/kernels/reduction/reduce.h"

namespace npu {
namespace {

Tensor launch_total(Executor& executor, const Tensor& terms) {
  return launch_reduce(executor, Reduction::sum, terms.flattened(), {0}).reshaped({});
}

}  // namespace

std::string ClassLoss::describe() const {
  constexpr std::array<std::string_view, 3> kReductions{"mean", "none", "sum"};
  return fmt::format("ClassLoss[softmax={}, reduction={}{}]", takes_softmax,
                     kReductions.at(static_cast<size_t>(reduction)),
                     ignored_label ? fmt::format(", ignored={}", *ignored_label) : "");
}

Values ClassLoss::launch(Executor& executor, const Operands& in) const {
  const Tensor& scores = in[0];
  const Tensor& labels = in[1];
  check(scores.rank() >= 2, "input '{}' has no axis of classes", scores_name());
  const Dims samples = without_axis(scores.dims(), 1);
  labels.expect_dims(labels_name(), samples);
  if (in.has(2)) in[2].expect_dims(weights_name(), {scores.dim(1)});

  const Tensor log_probabilities = takes_softmax ? launch_softmax(executor, scores, 1, true) : scores;
  Tensor loss = executor.allocate(scores.type, {samples});
  const Tensor weights = executor.allocate(scores.type, {samples});
  if (loss.size() > 0) {
    executor.queue(SampleLossesArguments{*this, log_probabilities, labels,
                                         in.has(2) ? std::optional(in[2]) : std::nullopt, loss, weights});
  }
  if (reduction != LossReduction::none) loss = launch_total(executor, loss);
  if (reduction == LossReduction::mean)
    loss = launch_binary(executor, BinaryFunction::div, loss, launch_total(executor, weights));
  return {loss, log_probabilities};
}

}  // namespace npu
