#include <set>

#include "reference/engine/operator.h"
#include "reference/ops/common/axes.h"
#include "reference/ops/normalization/groups.h"
#include "reference/ops/normalization/standardization.h"

// The operators that standardise groups of elements by their own statistics.
namespace opcert {
namespace {

// MeanVarianceNormalization's function body adds this to the standard deviation. Its text does not.
constexpr Real kMvnGuard = 1e-9F;

// The scale or the bias of each element of X.
using Coefficients = std::function<Bounded(int64_t offset)>;

Coefficients everywhere(Real value) {
  return [value](int64_t) { return Bounded::exactly(value); };
}

Coefficients per_channel(const Expected& x, const Expected& values, std::string_view name) {
  require(values.shape() == Shape{x.dim(1)}, "'{}' must have shape [{}], not {}", name, x.dim(1),
          to_text(values.shape()));
  const int64_t inner = element_count(Shape(x.shape().begin() + 2, x.shape().end()));
  return [inner, numbers = values.numbers()](int64_t offset) {
    return numbers[offset / inner % std::ssize(numbers)];
  };
}

Coefficients broadcast_to(const Expected& x, const Expected& values, std::string_view name) {
  require(broadcast_shape(x.shape(), values.shape()) == x.shape(),
          "'{}' has shape {}, which does not broadcast to {}", name, to_text(values.shape()),
          to_text(x.shape()));
  std::vector<int64_t> sources(x.size());
  for_each_index(x.shape(), [&](const Index& index, int64_t offset) {
    sources[offset] = broadcast_offset(index, values.shape());
  });
  return [sources = std::move(sources), numbers = values.numbers()](int64_t offset) {
    return numbers[sources[offset]];
  };
}

Arithmetic stash_arithmetic(const Node& node) {
  const ElementType type = node.type_attr("stash_type");
  require(is_float(type) && bits_of(type) >= 16,
          "attribute 'stash_type' must name a floating type of 16 bits or more, not {}", type);
  return node.arithmetic(type);
}

void check_has_channels(const Node& node, const Expected& x) {
  require(x.rank() >= 2, "the input must have a batch axis and a channel axis, but has rank {}", x.rank());
  if (x.rank() == 2) node.allow_refusal("the input has no spatial axis");
}

struct Standardized {
  Expected y;
  std::vector<Standardization> groups;
};

struct Recipe {
  std::vector<NormalizationGroup> groups;
  Coefficients scale = everywhere(1);
  Coefficients bias = everywhere(0);
  bool subtracts_mean = true;
};

Standardized standardize(const Node& node, const Expected& x, const Arithmetic& steps, const Recipe& recipe) {
  const Real epsilon = node.attr_or<float>("epsilon", 0);
  const Arithmetic output = node.arithmetic(x.type());
  Standardized result{.y = Expected(x.type(), x.shape())};
  for (const NormalizationGroup& group : recipe.groups) {
    const std::vector<Bounded> numbers = numbers_in_group(output, x, group);
    const Standardization& statistics = result.groups.emplace_back(
        recipe.subtracts_mean ? Standardization::of(numbers, epsilon, steps, steps.accumulator())
                              : Standardization::about_zero(numbers, epsilon, steps));
    for (size_t i = 0; i < group.size(); ++i)
      result.y.set(group[i], statistics.apply(output, numbers[i], Number(output, recipe.scale(group[i])),
                                              Number(output, recipe.bias(group[i]))));
  }
  return result;
}

Outputs instance_normalization(const Node& node, const Inputs& in) {
  const Expected& x = in.tensor(0);
  check_has_channels(node, x);
  const Recipe recipe{.groups = normalization_groups(x.shape(), normalized_axes_from(2, x.rank())),
                      .scale = per_channel(x, in.tensor(1), "scale"),
                      .bias = per_channel(x, in.tensor(2), "B")};
  return {standardize(node, x, node.arithmetic(x.type()), recipe).y};
}

Outputs group_normalization(const Node& node, const Inputs& in) {
  const Expected& x = in.tensor(0);
  check_has_channels(node, x);
  const int64_t count = node.at_least("num_groups", 1);
  require(x.dim(1) % count == 0, "{} channels cannot form {} equal groups", x.dim(1), count);
  const int64_t length = x.size() == 0 ? 0 : x.size() / x.dim(0) / count;
  const Recipe recipe{.groups = normalization_groups({length == 0 ? 0 : x.size() / length, length}, {1}),
                      .scale = per_channel(x, in.tensor(1), "scale"),
                      .bias = per_channel(x, in.tensor(2), "bias")};
  return {standardize(node, x, stash_arithmetic(node), recipe).y};
}

Outputs layer_normalization(const Node& node, const Inputs& in) {
  const Expected& x = in.tensor(0);
  const int64_t axis = normalize_axis(node.attr<int64_t>("axis"), x.rank());
  const Arithmetic stash = stash_arithmetic(node);
  if (stash.type() != ElementType::float32 && stash.type() != ElementType::bfloat16)
    node.allow_refusal("`stash_type` is not a type that Mean may have");
  const Recipe recipe{.groups = normalization_groups(x.shape(), normalized_axes_from(axis, x.rank())),
                      .scale = broadcast_to(x, in.tensor(1), "Scale"),
                      .bias = in.has(2) ? broadcast_to(x, in.tensor(2), "B") : everywhere(0)};
  const auto [y, groups] = standardize(node, x, stash, recipe);

  Shape reduced = x.shape();
  std::fill(reduced.begin() + axis, reduced.end(), 1);
  Expected mean(stash.type(), reduced);
  Expected inverse_deviation(stash.type(), reduced);
  for (int64_t i = 0; i < mean.size(); ++i) {
    mean.set(i, groups.empty() ? Bounded::anything(kNaN) : groups[i].mean());
    inverse_deviation.set(i, groups.empty() ? Bounded::anything(kNaN) : groups[i].inverse_deviation());
  }
  return {y, mean, inverse_deviation};
}

Outputs rms_normalization(const Node& node, const Inputs& in) {
  const Expected& x = in.tensor(0);
  const Expected& scale = in.tensor(1);
  const int64_t axis = normalize_axis(node.attr<int64_t>("axis"), x.rank());
  if (scale.rank() > x.rank() - axis)
    node.allow_refusal("one sentence broadcasts `scale` to X, and another only to the normalised axes");
  if (scale.type() != x.type())
    raise<NoExpectation>("the schema gives Y the type of `scale`, and its type inference that of X");
  const Recipe recipe{.groups = normalization_groups(x.shape(), normalized_axes_from(axis, x.rank())),
                      .scale = broadcast_to(x, scale, "scale"),
                      .subtracts_mean = false};
  return {standardize(node, x, stash_arithmetic(node), recipe).y};
}

std::vector<int64_t> mvn_axes(const Node& node, int64_t rank) {
  std::vector<int64_t> axes = node.attr<std::vector<int64_t>>("axes");
  for (int64_t& axis : axes) axis = normalize_axis(axis, rank);
  if (axes.empty() || std::set(axes.begin(), axes.end()).size() < axes.size())
    node.mark_unfair("the text does not say what an empty list of axes or a repeated axis means");
  return axes.empty() ? normalized_axes_from(0, rank) : axes;
}

Outputs mean_variance_normalization(const Node& node, const Inputs& in) {
  const Expected& x = in.tensor(0);
  const Recipe recipe{.groups = normalization_groups(x.shape(), mvn_axes(node, x.rank()))};
  if (x.type() != ElementType::float32)
    node.allow_refusal("the function body has float constants, so ONNX's full check rejects other types");
  const Arithmetic arithmetic = node.arithmetic(x.type());
  auto [y, statistics] = standardize(node, x, arithmetic, recipe);
  for (size_t i = 0; i < statistics.size(); ++i) {
    const Real deviation = std::sqrt(statistics[i].variance().value);
    for (const int64_t offset : recipe.groups[i]) {
      Bounded result = *y.bound(offset);
      if (!result.is_finite()) continue;
      const Real shrinking = deviation / (deviation + kMvnGuard);
      result.include({.low = result.low * shrinking, .high = result.high * shrinking});
      y.set(offset, result);
    }
  }
  return {y};
}

constexpr Rule kSameShape{"The output has the type and shape of the input."};

const DefineOperators kNormalizations({
    {.name = "InstanceNormalization",
     .versions = {6, 22},
     .evaluate = instance_normalization,
     .shape_rule = kSameShape,
     .value_rule = {"InstanceNormalization gives scale * (x - mean) / sqrt(variance + epsilon) + B, with the "
                    "statistics of each channel of each instance."}},
    {.name = "GroupNormalization",
     .versions = {21},
     .evaluate = group_normalization,
     .shape_rule = kSameShape,
     .value_rule = {"GroupNormalization standardises each group of channels of each instance in "
                    "`stash_type`, then scales and shifts each channel."}},
    {.name = "LayerNormalization",
     .versions = {17},
     .evaluate = layer_normalization,
     .shape_rule =
         {"Y is like X; Mean and InvStdDev have `stash_type`, and length 1 on the normalised axes."},
     .value_rule = {"LayerNormalization gives (X - Mean) * InvStdDev * Scale + B, where InvStdDev is 1 / "
                    "sqrt(variance + epsilon) over the axes from `axis` on, in `stash_type`."}},
    {.name = "RMSNormalization",
     .versions = {23},
     .evaluate = rms_normalization,
     .shape_rule = kSameShape,
     .value_rule = {"RMSNormalization gives X / sqrt(mean(X * X) + epsilon) * scale over the axes from "
                    "`axis` on, in `stash_type`."}},
    {.name = "MeanVarianceNormalization",
     .versions = {9, 13},
     .evaluate = mean_variance_normalization,
     .shape_rule = kSameShape,
     .value_rule = {"MeanVarianceNormalization gives (X - mean) / sqrt(variance) over `axes`."}},
});

}  // namespace
}  // namespace opcert
