#include "reference/accuracy/number.h"
#include "reference/ops/common/objection.h"
#include "reference/ops/random/draws.h"

namespace opcert {
namespace {

using enum ElementType;

constexpr Dispute kNoRatioCopies{"Dropout without a ratio copies its input, even in training"};

constexpr Rule kMasked{
    "In training, Dropout gives data / (1 - ratio) where its mask is true, and 0 elsewhere."};

struct Ratio {
  Real value = 0;
  ElementType type = float32;
};

const Tensor& scalar(const Inputs& in, size_t i, std::string_view name) {
  require(in.tensor(i).rank() == 0, "'{}' must be a scalar, not {}", name, to_text(in.tensor(i).shape()));
  return in.exact(i);
}

// 0 outside training. Versions 7 to 11 have no way to ask for training.
Ratio ratio_in_force(const Node& node, const Inputs& in) {
  if (node.version() < 12) return {node.attr_or<int64_t>("is_test", 1) == 0 ? node.attr<float>("ratio") : 0};
  const bool training = in.has(2) && scalar(in, 2, "training_mode").real(0) != 0;
  if (!in.has(1)) return {training && !(node.version() < 22 && node.takes(kNoRatioCopies)) ? 0.5L : 0};
  const Ratio given{scalar(in, 1, "ratio").real(0), in.tensor(1).type()};
  if (training) return given;
  if (!(0 <= given.value && given.value < 1))
    node.allow_refusal("the ratio is ignored, but is outside [0, 1)");
  return {};
}

// Nothing is computed in a float8 type. Of the types that a port may take instead, bfloat16 is the coarsest.
ElementType working_type(ElementType type) { return bits_of(type) == 8 ? bfloat16 : type; }

// What each element may be if it is kept.
std::vector<Bounded> scaled(const Node& node, const Expected& data, const Ratio& ratio) {
  const Arithmetic output = node.arithmetic(data.type());
  const Arithmetic working = node.arithmetic(working_type(data.type()));
  const Arithmetic of_ratio = node.arithmetic(bits_of(ratio.type) == 8 ? working.type() : ratio.type);
  const Number kept_share =
      either(1 - Number(working, ratio.value), (1 - Number(of_ratio, ratio.value)).as(working));
  const Number scale = either(1 / kept_share, (1 / (1 - Number(of_ratio, ratio.value))).as(working));
  std::vector<Bounded> values;
  values.reserve(data.size());
  for (const Number& x : numbers_of(data, working)) {
    const Number value = either(x * scale, x / kept_share);
    values.push_back(working.type() == data.type() ? value : value.as(output));
    // A float8 type may saturate, or have only NaN for an overflow.
    if (bits_of(data.type()) == 8 && !values.back().is_finite())
      values.back() = Bounded::anything(value.value());
  }
  return values;
}

std::optional<Objection> inspect_dropout(const std::vector<Bounded>& kept, double ratio, double slack,
                                         const Tensor* output, const Tensor* mask) {
  std::vector<Quantile> draws(kept.size());
  for (int64_t i = 0; i < std::ssize(kept); ++i) {
    if (mask != nullptr) draws[i] = quantile_of_trial(mask->real(i) != 0, 1 - ratio);
    if (output == nullptr) continue;
    const Real y = output->real(i);
    const bool may_be_kept =
        (mask == nullptr || mask->real(i) != 0) && kept[i].accepts(y, float_format(output->type()));
    // A port may multiply by the mask, or select by it.
    const bool may_be_dropped =
        (mask == nullptr || mask->real(i) == 0) && (y == 0 || (std::isnan(y) && !kept[i].is_finite()));
    if (!may_be_kept && !may_be_dropped)
      return objection_to_element(
          *output, i, fmt::format("{} if kept, 0 if dropped", number_text(output->type(), kept[i].value)),
          kMasked);
    if (mask == nullptr && kept[i].is_finite() && !kept[i].includes(0))
      draws[i] = quantile_of_trial(may_be_kept, 1 - ratio);
  }
  return inspect_draws(draws, (output != nullptr ? output : mask)->shape(), slack);
}

void drop_at_random(const Node& node, const Expected& data, const Ratio& ratio, Expected& output,
                    Expected& mask) {
  std::vector<Bounded> kept = scaled(node, data, ratio);
  SeededUniform unit(node);
  int64_t telling = 0;
  for (int64_t i = 0; i < data.size(); ++i) {
    const bool keeps = unit() >= ratio.value;
    output.set(i, Bounded::anything(keeps ? kept[i].value : 0));
    mask.set(i, Bounded::anything(keeps ? 1 : 0));
    if (kept[i].is_finite() && !kept[i].includes(0)) ++telling;
  }
  const double slack = 2 * std::max(drawing_precision(working_type(data.type())),
                                    bits_of(ratio.type) == 8 ? 0 : drawing_precision(ratio.type));
  node.check_outputs({.inspect =
                          [kept = std::move(kept), ratio, slack](const std::vector<const Tensor*>& outputs) {
                            return inspect_dropout(kept, static_cast<double>(ratio.value), slack, outputs[0],
                                                   outputs[1]);
                          },
                      .conclusive = are_enough_draws(telling, slack)});
}

Outputs dropout(const Node& node, const Inputs& in) {
  const Expected& data = in.tensor(0);
  const Ratio ratio = ratio_in_force(node, in);
  require(0 <= ratio.value && ratio.value < 1, "the ratio {} is outside [0, 1)", ratio.value);
  Expected output(data.type(), data.shape());
  Expected mask(node.version() < 10 ? data.type() : boolean, data.shape());
  if (ratio.value != 0) {
    drop_at_random(node, data, ratio, output, mask);
    return {output, mask};
  }
  for (int64_t i = 0; i < data.size(); ++i) {
    output.copy(i, data, i);
    // What the mask holds outside training is stated from version 12.
    mask.set(i, node.version() < 12 ? Bounded::anything(1) : Bounded::exactly(1));
  }
  return {output, mask};
}

const DefineOperator kDropout({
    .name = "Dropout",
    .versions = {6, 7, 10, 12, 13, 22},
    .evaluate = dropout,
    .shape_rule = {"Dropout's output and mask have the shape of its data; the mask is bool from version 10."},
    .value_rule =
        {"Outside training, or with a ratio of 0, Dropout copies its data, and its mask is all true."},
});

}  // namespace
}  // namespace opcert
