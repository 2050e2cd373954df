#include <set>

#include "reference/accuracy/number.h"
#include "reference/engine/operator.h"
#include "reference/ops/normalization/groups.h"
#include "reference/ops/normalization/standardization.h"

namespace opcert {
namespace {

enum Input : size_t { kX, kScale, kBias, kMean, kVariance };

constexpr Dispute kSampleVariance{
    "before opset 14, BatchNormalization's running variance takes in the sample variance, over N - 1"};
constexpr Rule kRunning{"A running statistic becomes its input * momentum + the batch's * (1 - momentum)."};
constexpr Rule kSavedMean{"`saved_mean` is the mean of the batch.", Standing::convention};

bool is_training(const Node& node) {
  bool has_extra_outputs = false;
  for (size_t i = 1; i < node.output_count(); ++i) has_extra_outputs |= node.has_output(i);
  if (node.version() >= 14) {
    const bool training = node.flag("training_mode");
    require(training || !has_extra_outputs, "there are extra outputs, but 'training_mode' is 0");
    require(!training || node.output_count() == 3, "training mode has 3 outputs, not {}",
            node.output_count());
    return training;
  }
  if (node.knows("is_test") && (node.attr<int64_t>("is_test") != 0) == has_extra_outputs)
    node.mark_unfair("`is_test` names one mode, and the number of outputs the other");
  if (node.output_count() != (has_extra_outputs ? 5 : 1))
    node.allow_refusal("the text lists only nodes with 1 or 5 outputs");
  return has_extra_outputs;
}

// Of the scale, the bias and the statistics.
Shape feature_shape(const Node& node, const Shape& x) {
  const size_t lowest_rank = node.version() >= 9 ? 1 : 2;
  require(x.size() >= lowest_rank, "X must have rank {} or more, not {}", lowest_rank, x.size());
  if (x.size() == 1) return {1};
  if (!node.knows("spatial") || node.flag("spatial")) return {x[1]};
  if (node.version() == 6 && x.size() > 2)
    raise<NoExpectation>("version 6 has statistics per feature, but only one for each channel");
  return {x.begin() + 1, x.end()};
}

// Y and the statistics of one feature.
struct Feature {
  std::vector<Bounded> y;
  Bounded mean;
  Bounded variance;
};

Feature normalize_in(const Arithmetic& steps, const Node& node, const Inputs& in, bool training,
                     const std::vector<Bounded>& x, int64_t feature) {
  const Arithmetic output = node.arithmetic(in.tensor(kX).type());
  const Real epsilon = node.attr<float>("epsilon");
  const bool sums_in_float =
      node.version() >= 15 && output.type() == ElementType::float16 && bits_of(steps.type()) == 16;
  const FloatFormat& accumulator = (sums_in_float ? steps.in(ElementType::float32) : steps).accumulator();
  const auto given = [&](Input input) -> Bounded {
    return Number(node.arithmetic(in.tensor(input).type()), in.tensor(input).number(feature));
  };
  const Standardization statistics = training
                                         ? Standardization::of(x, epsilon, steps, accumulator)
                                         : Standardization(given(kMean), given(kVariance), epsilon, steps);
  const Bounded scale = given(kScale);
  const Bounded bias = given(kBias);
  Feature result{.mean = statistics.mean(), .variance = statistics.variance()};
  for (const Bounded& number : x) result.y.push_back(statistics.apply(output, number, scale, bias));
  return result;
}

// Where the inputs differ in type, the text does not say which of them a port computes in.
Feature normalize(const Node& node, const Inputs& in, bool training, const std::vector<Bounded>& x,
                  int64_t feature) {
  const ElementType own = in.tensor(kX).type();
  Feature result = normalize_in(node.arithmetic(own), node, in, training, x, feature);
  for (const ElementType type : std::set{in.tensor(kScale).type(), in.tensor(kMean).type()}) {
    if (type == own) continue;
    const Feature other = normalize_in(node.arithmetic(type), node, in, training, x, feature);
    for (size_t i = 0; i < x.size(); ++i) result.y[i].include(other.y[i]);
    result.mean.include(other.mean);
    result.variance.include(other.variance);
  }
  return result;
}

Bounded blend_in(const Arithmetic& arithmetic, Real momentum, const Bounded& running,
                 const Bounded& current) {
  const Number before(arithmetic, arithmetic.convert(running));
  const Number now(arithmetic, arithmetic.convert(current));
  const Arithmetic of_attribute = arithmetic.in(ElementType::float32);
  const Number kept(arithmetic, momentum);
  const Number rest = either(1 - kept, (1 - Number(of_attribute, momentum)).as(arithmetic));
  return either(before * kept + now * rest,
                either(now + (before - now) * kept, before + (now - before) * rest));
}

Bounded blend(const Node& node, ElementType x_type, const Expected& running, int64_t feature,
              const Bounded& current) {
  const Real momentum = node.attr<float>("momentum");
  const Arithmetic own = node.arithmetic(running.type());
  Bounded result = blend_in(own, momentum, running.number(feature), current);
  if (x_type != running.type())
    result.include(
        own.convert(blend_in(node.arithmetic(x_type), momentum, running.number(feature), current)));
  return result;
}

Bounded variance_to_blend(const Node& node, const Bounded& variance, size_t count) {
  if (node.version() >= 14 || !node.takes(kSampleVariance)) return variance;
  if (count < 2) return Bounded::anything(variance.value);
  const Real correction = static_cast<Real>(count) / (count - 1);
  return {.value = variance.value * correction,
          .low = variance.low * correction,
          .high = variance.high * correction,
          .may_be_nan = variance.may_be_nan};
}

Expected open_like(const Expected& tensor) {
  Expected result(tensor.nominal());
  result.leave_all_open();
  return result;
}

Outputs batch_normalization(const Node& node, const Inputs& in) {
  const Expected& x = in.tensor(kX);
  const bool training = is_training(node);
  const Shape features = feature_shape(node, x.shape());
  for (const Input input : {kScale, kBias, kMean, kVariance}) {
    require(in.tensor(input).shape() == features, "'{}' must have shape {}, not {}",
            node.schema().inputs[input].name, to_text(features), to_text(in.tensor(input).shape()));
  }
  std::vector<int64_t> axes = normalized_axes_from(1 + std::ssize(features), x.rank());
  axes.push_back(0);
  const std::vector<NormalizationGroup> groups = normalization_groups(x.shape(), axes);

  Expected y(x.type(), x.shape());
  // An empty batch has no statistics, and `saved_var` is the variance for some and its inverse root for
  // others.
  Expected running_mean = open_like(in.tensor(kMean));
  Expected running_var = running_mean;
  Expected saved_mean = running_mean;
  Expected saved_var = running_mean;
  for (int64_t f = 0; f < std::ssize(groups); ++f) {
    const Feature feature =
        normalize(node, in, training, numbers_in_group(node.arithmetic(x.type()), x, groups[f]), f);
    for (size_t i = 0; i < groups[f].size(); ++i) y.set(groups[f][i], feature.y[i]);
    if (!training) continue;
    running_mean.set(f, blend(node, x.type(), in.tensor(kMean), f, feature.mean));
    running_var.set(f, blend(node, x.type(), in.tensor(kVariance), f,
                             variance_to_blend(node, feature.variance, groups[f].size())));
    running_mean.set_rule(f, kRunning);
    running_var.set_rule(f, kRunning);
    saved_mean.set(f, feature.mean);
    saved_mean.set_rule(f, kSavedMean);
    saved_var.set(f, Bounded::anything(feature.variance.value));
  }
  return {y, running_mean, running_var, saved_mean, saved_var};
}

const DefineOperator kBatchNormalization({
    .name = "BatchNormalization",
    .versions = {6, 7, 9, 14, 15},
    .evaluate = batch_normalization,
    .shape_rule = {"Y has the type and shape of X, and each statistic those of the mean that is given."},
    .value_rule = {"BatchNormalization gives (X - mean) / sqrt(var + epsilon) * scale + B, with the given "
                   "statistics in inference and the batch's in training."},
});

}  // namespace
}  // namespace opcert
