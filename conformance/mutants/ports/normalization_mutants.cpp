#include <algorithm>
#include <cmath>
#include <numbers>

#include "conformance/mutants/ports/mutant.h"
#include "reference/ops/common/axes.h"
#include "reference/ops/normalization/groups.h"

// The softmaxes, the losses and the normalisations.
namespace opcert::mutants {
namespace {

using enum ElementType;
using Row = std::vector<Real>;
using Round = std::function<Real(Real)>;
using Kernel = std::function<void(Call&, Row&, const Round&)>;

// Arithmetic in a format, without subnormals.
Round flushing_to(ElementType type) {
  return [&format = float_format(type)](Real x) {
    const Real rounded = format.round(x);
    return std::fabs(rounded) < format.smallest_normal() ? 0 : rounded;
  };
}

std::vector<int64_t> grouped_axes(Call& call) {
  const std::string& op = node_of(call).op_type;
  const int64_t rank = operand(call, 0).rank();
  if (op == "InstanceNormalization") return normalized_axes_from(2, rank);
  if (op == "LRN") return {1};
  const bool is_old_softmax = op.ends_with("max") && opset_of(call) < 13;
  const int64_t axis = normalize_axis(attribute<int64_t>(call, "axis", is_old_softmax ? 1 : -1), rank);
  return is_old_softmax || op == "LayerNormalization" || op == "RMSNormalization"
             ? normalized_axes_from(axis, rank)
             : std::vector{axis};
}

// The scale or the bias of element `offset`.
Real coefficient(Call& call, size_t input, int64_t offset, Real absent) {
  const Tensor* values = find_operand(call, input);
  if (values == nullptr) return absent;
  const Index index = index_at(offset, operand(call, 0).shape());
  return values->real(
      node_of(call).op_type == "InstanceNormalization" ? index[1] : broadcast_offset(index, values->shape()));
}

// Runs a kernel on each group in `steps`, by default the operator's own choice, then scales and shifts.
Run computing(const Kernel& kernel, ElementType steps = undefined) {
  return altering([=](Call& call, Value& output) {
    const Tensor& x = operand(call, 0);
    const bool stashes =
        node_of(call).op_type == "LayerNormalization" || node_of(call).op_type == "RMSNormalization";
    const ElementType own =
        stashes ? static_cast<ElementType>(attribute<int64_t>(call, "stash_type", 1)) : x.type();
    const Round round = flushing_to(steps == undefined ? own : steps);
    const Round store = flushing_to(x.type());
    for (const NormalizationGroup& group : normalization_groups(x.shape(), grouped_axes(call))) {
      Row row;
      for (const int64_t offset : group) row.push_back(round(store(x.real(offset))));
      kernel(call, row, round);
      for (size_t i = 0; i < row.size(); ++i)
        output.tensor.set_real(group[i], store(store(row[i]) * coefficient(call, 1, group[i], 1)) +
                                             coefficient(call, 2, group[i], 0));
    }
  });
}

Real sum_of(const Row& row, const Round& round, const std::function<Real(Real)>& term) {
  Real sum = 0;
  for (const Real x : row) sum = round(sum + round(term(x)));
  return sum;
}

void softmax_shifted_by(Real shift, Row& row, const Round& round) {
  for (Real& x : row) x = round(std::exp2(round(round(x - shift) * round(std::numbers::log2e_v<Real>))));
  const Real inverse = round(1 / sum_of(row, round, std::identity()));
  for (Real& x : row) x = round(x * inverse);
}

void softmax_by_exp2(Call&, Row& row, const Round& round) {
  softmax_shifted_by(std::ranges::max(row), row, round);
}

void log_of_softmax(Call& call, Row& row, const Round& round) {
  softmax_by_exp2(call, row, round);
  for (Real& x : row) x = std::log(x);
}

void subtract_log_sum_exp(Call&, Row& row, const Round& round) {
  const Real largest = std::ranges::max(row);
  const Real sum = sum_of(row, round, [&](Real x) { return std::exp(round(x - largest)); });
  const Real log_sum = round(largest + round(std::log(sum)));
  for (Real& x : row) x -= log_sum;
}

Real epsilon_of(Call& call) { return attribute(call, "epsilon", 1e-5F); }

// The variance is a mean of squares. `deviation` gets it, epsilon and the count.
Kernel standardizing(const std::function<Real(Real variance, Real epsilon, Real count)>& deviation) {
  return [deviation](Call& call, Row& row, const Round& round) {
    const Real count = row.size();
    const Real mean =
        node_of(call).op_type == "RMSNormalization" ? 0 : round(sum_of(row, round, std::identity()) / count);
    const Real squares = round(sum_of(row, round, [](Real x) { return x * x; }) / count);
    const Real inverse =
        round(1 / round(deviation(round(squares - round(mean * mean)), round(epsilon_of(call)), count)));
    for (Real& x : row) x = round(round(x * inverse) - round(mean * inverse));
  };
}

Real right_deviation(Real variance, Real epsilon, Real) { return std::sqrt(variance + epsilon); }
Real epsilon_outside(Real variance, Real epsilon, Real) {
  return std::sqrt(std::max<Real>(variance, 0)) + epsilon;
}
Real epsilon_as_floor(Real variance, Real epsilon, Real) { return std::sqrt(std::max(variance, epsilon)); }
Real sample_deviation(Real variance, Real epsilon, Real count) {
  return std::sqrt(variance * count / std::max<Real>(count - 1, 1) + epsilon);
}

void welford(Call& call, Row& row, const Round& round) {
  Real mean = 0;
  Real squares = 0;
  Real count = 0;
  for (const Real x : row) {
    const Real step = round(x - mean);
    mean = round(mean + round(step / ++count));
    squares = round(squares + step * round(x - mean));
  }
  const Real deviation = round(std::sqrt(round(round(squares / count) + round(epsilon_of(call)))));
  for (Real& x : row) x = round(round(x - mean) / deviation);
}

void mark_every_maximum(Call&, Row& row, const Round&) {
  const Real largest = std::ranges::max(row);
  for (Real& x : row) x = x == largest ? 1 : 0;
}

void mark_first_maximum(Call&, Row& row, const Round&) {
  const auto first = std::ranges::max_element(row);
  std::ranges::fill(row, 0);
  *first = 1;
}

Kernel dividing_by(const std::function<Real(Real signed_sum, Real norm, int64_t p)>& divisor) {
  return [divisor](Call& call, Row& row, const Round& round) {
    const auto p = attribute<int64_t>(call, "p", 2);
    const Real total = sum_of(row, round, [p](Real x) { return p == 1 ? std::fabs(x) : x * x; });
    const Real by = divisor(sum_of(row, round, std::identity()), p == 1 ? total : std::sqrt(total), p);
    for (Real& x : row) x = by == 0 ? 0 : x / by;
  };
}

// One sum slides along the channels. An even window has its extra channel in front, or wrongly behind.
Kernel sliding_lrn(bool leans_forward) {
  return [leans_forward](Call& call, Row& row, const Round& round) {
    const auto size = attribute<int64_t>(call, "size", 1);
    const int64_t ahead = leans_forward ? size / 2 : (size - 1) / 2;
    const Real factor = round(attribute(call, "alpha", 1e-4F) / static_cast<float>(size));
    const Row x = row;
    const auto term = [&](int64_t c) {
      return 0 <= c && c < std::ssize(x) ? round(factor * round(x[c] * x[c])) : 0;
    };
    Real base = attribute(call, "bias", 1.0F);
    for (int64_t c = -ahead; c < std::ssize(x); ++c) {
      base = round(round(base + term(c + ahead)) - term(c + ahead - size));
      if (c >= 0)
        row[c] = x[c] * round(std::exp(round(-attribute(call, "beta", 0.75F) * round(std::log(base)))));
    }
  };
}

void leave_channels_beyond_the_batch_size(Call& call, Value& output) {
  const Tensor& x = operand(call, 0);
  const Real divisor = std::pow(attribute(call, "bias", 1.0F), attribute(call, "beta", 0.75F));
  for_each_index(x.shape(), [&](const Index& index, int64_t offset) {
    if (index[1] >= x.dim(0)) output.tensor.set_real(offset, x.real(offset) / divisor);
  });
}

void take_as_opset_13(Call& call) {
  if (opset_of(call) >= 13) return;
  node_of(call).set("axis", attribute<int64_t>(call, "axis", 1));
  use_opset(call, 13);
}

void blend_the_batch_into_inference(Call& call) {
  if (opset_of(call) >= 14 || node_of(call).outputs.size() > 1) return;
  Model training = call.model;
  training.nodes[0].outputs = {"y", "new_mean", "new_var"};
  training.outputs = {{.name = "new_mean"}, {.name = "new_var"}};
  const Values running = nominal_outputs(training, call.inputs);
  operand(call, 3) = running[0].tensor;
  operand(call, 4) = running[1].tensor;
}

void swap_the_momentum(Call& call) { node_of(call).set("momentum", 1 - attribute(call, "momentum", 0.9F)); }

// As the deprecated version 18 does.
void scale_whole_groups(Call& call) {
  const Tensor scale = operand(call, 1);
  const int64_t group_size = scale.size() / attribute<int64_t>(call, "num_groups", 1);
  for (int64_t c = 0; c < scale.size(); ++c) operand(call, 1).set_raw(c, scale.raw(c / group_size));
}

void average_over_all_samples(Call& call, Value& output) {
  if (attribute<std::string>(call, "reduction", "mean") != "mean" || find_operand(call, 2) != nullptr) return;
  node_of(call).set("reduction", std::string("sum"));
  output.tensor.set_real(
      0, nominal_outputs(call.model, call.inputs)[0].tensor.real(0) / operand(call, 1).size());
}

void narrow_the_ignored_index(Call& call) {
  if (node_of(call).find("ignore_index") == nullptr) return;
  node_of(call).set("ignore_index",
                    int64_t{static_cast<int32_t>(attribute<int64_t>(call, "ignore_index", 0))});
}

constexpr const char* kAllFloats = "float,float16,bfloat16,double";

const DefineMutants<Kind::wrong> kWrong({
    {"softmax-11-does-not-flatten", "Softmax", misreading(take_as_opset_13), "float", "11"},
    {"softmax-13-keeps-the-old-default", "Softmax", misreading([](Call& call) {
       if (node_of(call).find("axis") == nullptr && operand(call, 0).rank() > 1)
         node_of(call).set("axis", int64_t{1});
     }),
     "float", "13"},
    {"softmax-subtracts-no-maximum", "Softmax",
     computing([](Call&, Row& row, const Round& round) { softmax_shifted_by(0, row, round); }), "float",
     "13"},
    {"softmax-maximum-starts-at-zero", "Softmax", computing([](Call&, Row& row, const Round& round) {
       softmax_shifted_by(std::max<Real>(std::ranges::max(row), 0), row, round);
     }),
     "float", "13"},
    {"softmax-double-in-float", "Softmax", computing(softmax_by_exp2, float32), "double", "13"},
    {"logsoftmax-underflows-before-the-logarithm", "LogSoftmax", computing(log_of_softmax), "float", "13"},
    {"hardmax-marks-every-maximum", "Hardmax", computing(mark_every_maximum), "float", "13"},
    {"hardmax-compares-double-in-float", "Hardmax", computing(mark_first_maximum, float32), "double", "13"},
    {"batchnormalization-9-blends-the-batch-into-inference", "BatchNormalization",
     misreading(blend_the_batch_into_inference), "float", "9"},
    {"batchnormalization-swaps-the-momentum", "BatchNormalization", misreading(swap_the_momentum), "float",
     "15"},
    {"batchnormalization-has-the-epsilon-of-keras", "BatchNormalization", defaulting("epsilon", 1e-3F),
     "float", "15"},
    {"instancenormalization-takes-the-sample-variance", "InstanceNormalization",
     computing(standardizing(sample_deviation)), "float16", "22"},
    {"instancenormalization-takes-epsilon-as-a-floor", "InstanceNormalization",
     computing(standardizing(epsilon_as_floor)), "float16", "22"},
    {"layernormalization-adds-epsilon-outside-the-root", "LayerNormalization",
     computing(standardizing(epsilon_outside)), "float", "17"},
    {"layernormalization-ignores-the-stash-type", "LayerNormalization",
     computing(standardizing(right_deviation), float16), "float16", "17"},
    {"rmsnormalization-has-the-epsilon-of-llama", "RMSNormalization", defaulting("epsilon", 1e-6F),
     "bfloat16", "23"},
    {"groupnormalization-scales-whole-groups", "GroupNormalization", misreading(scale_whole_groups), "float",
     "21"},
    {"lpnormalization-omits-the-absolute-value", "LpNormalization",
     computing(dividing_by([](Real sum, Real norm, int64_t p) { return p == 1 ? sum : norm; })), "float",
     "22"},
    {"lpnormalization-has-the-epsilon-of-pytorch", "LpNormalization",
     computing(dividing_by([](Real, Real norm, int64_t) { return std::max(norm, 1e-12L); })), "float", "22"},
    {"lrn-takes-the-batch-size-for-the-channels", "LRN", altering(leave_channels_beyond_the_batch_size),
     "float", "13"},
    {"lrn-leans-even-windows-backward", "LRN", computing(sliding_lrn(false)), "float", "13"},
    {"negativeloglikelihoodloss-counts-ignored-samples", "NegativeLogLikelihoodLoss",
     altering(average_over_all_samples), "float", "13"},
    {"softmaxcrossentropyloss-narrows-the-ignored-index", "SoftmaxCrossEntropyLoss",
     misreading(narrow_the_ignored_index), "float", "13"},
});

const DefineMutants<Kind::right> kRight({
    {"softmax-by-exp2-and-reciprocal", "Softmax", computing(softmax_by_exp2), kAllFloats, "13"},
    {"logsoftmax-subtracts-log-sum-exp", "LogSoftmax", computing(subtract_log_sum_exp), kAllFloats, "13"},
    {"layernormalization-folded-mean-of-squares", "LayerNormalization",
     computing(standardizing(right_deviation)), kAllFloats, "17"},
    {"instancenormalization-by-welford", "InstanceNormalization", computing(welford), kAllFloats, "22"},
    {"lrn-slides-one-sum", "LRN", computing(sliding_lrn(true)), kAllFloats, "13"},
});

}  // namespace
}  // namespace opcert::mutants
