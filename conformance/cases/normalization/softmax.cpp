#include <algorithm>

#include "conformance/cases/normalization/groups.h"
#include "reference/ops/normalization/groups.h"

// The softmaxes, the losses, LpNormalization and LRN.
namespace opcert {
namespace {

using enum ElementType;

// A lone element has a probability of 1, which tells little.
int64_t shortest_row(Draft& draft) {
  return draft.type() == bfloat16 ? 3 : draft.one_in("lone elements", 6) ? 1 : 2;
}

Shape shape_of_rows(Draft& draft) {
  Shape shape = normalization_shape(draft, 1, 4);
  const int64_t axis = axis_attribute(draft, std::ssize(shape));
  const std::vector<int64_t> axes =
      draft.version() >= 13 ? std::vector{axis} : normalized_axes_from(axis, std::ssize(shape));
  fit_group_length(draft, shape, axes, shortest_row(draft),
                   bits_of(draft.type()) == 16 ? 200 : longest_telling_sum(draft.type()));
  return shape;
}

// Some overflow or vanish in exp() unless their maximum is subtracted first.
Tensor logits(Draft& draft, const Shape& shape) {
  const ElementType type = draft.type();
  if (draft.is(Theme::special) && draft.one_in("extreme", 2))
    return draft.filled("logits", type, shape, draft.pick("fill", {Fill::few_special, Fill::wide}));
  const Real beyond_exp = type == float64 ? 800 : type == float16 ? 16 : 110;
  const int64_t style = draft.between("logits", 0, 4);
  // An offset costs bfloat16 too much of its precision.
  const Real center = type == bfloat16 || style < 3 ? 0 : style == 3 ? beyond_exp : -beyond_exp;
  const Real spread = style == 2 ? beyond_exp : type == bfloat16 ? 8 : 4;
  Tensor x = uniform(draft, "logits", type, shape, center - spread, center + spread);
  if (draft.is(Theme::special))
    sprinkle_value(draft, x, draft.one_in("finite mask", 2) ? -float_format(type).largest() : -kInfinity, 5);
  return x;
}

void softmax(Draft& draft) {
  const Shape shape = shape_of_rows(draft);
  draft.input(logits(draft, shape));
}

void hardmax(Draft& draft) {
  const Shape shape = shape_of_rows(draft);
  if (draft.is(Theme::special)) {
    Tensor x =
        draft.filled("input", draft.type(), shape, draft.pick("fill", {Fill::few_special, Fill::wide}));
    if (draft.one_in("masked", 2)) sprinkle_value(draft, x, -kInfinity, draft.between("masked one in", 1, 2));
    draft.input(x);
    return;
  }
  // Ties, and numbers that differ only in their last bits.
  Tensor x =
      draft.filled("input", draft.type(), shape, draft.pick("fill", {Fill::small_whole, Fill::ordinary}));
  const bool close = draft.one_in("close", 3);
  for (int64_t i = 0; close && i < x.size(); ++i)
    x.set_real(i, -1.5L + x.real(i) * float_format(x.type()).epsilon());
  draft.input(x);
}

// The shape of the scores. A loss that is reduced gets no more samples than leave its bound telling.
Shape loss_shape(Draft& draft) {
  Shape shape = normalization_shape(draft, 2, 5);
  if (shape[1] == 0) std::swap(shape[0], shape[1]);
  // The mean of no samples is open.
  const auto reduction = draft.pick<std::string>(
      "reduction",
      {"none", "sum", draft.is(Theme::empty) ? "sum" : "mean", draft.is(Theme::empty) ? "none" : "mean"});
  draft.attribute_or_default("reduction", reduction);
  std::vector<int64_t> samples = normalized_axes_from(2, std::ssize(shape));
  samples.insert(samples.begin(), 0);
  const int64_t most = draft.is(Theme::exact)     ? 4 * longest_telling_sum(draft.type())
                       : draft.type() == bfloat16 ? 3
                                                  : longest_telling_sum(draft.type());
  if (reduction != "none") fit_group_length(draft, shape, samples, 1, most);
  fit_group_length(draft, shape, {1}, shortest_row(draft), draft.type() == bfloat16 ? 20 : 200);
  return shape;
}

void labels_and_weights(Draft& draft, Shape shape) {
  const int64_t classes = shape[1];
  shape.erase(shape.begin() + 1);
  Tensor labels = indices_into(draft, draft.type_for("Tind"), shape, classes, false);
  if (draft.one_in("ignores", 2)) {
    // The last is no label at all, unless a port narrows it to 32 bits.
    const int64_t inside = classes > 1 ? draft.between("ignored class", 0, classes - 1) : -1;
    const auto ignored =
        draft.pick<int64_t>("ignore_index", {inside, inside, -1, -100, classes, int64_t{1} << 32});
    draft.attribute("ignore_index", ignored);
    if (ignored <= highest_of(labels.type())) sprinkle_value(draft, labels, ignored, 3);
    if (labels.size() > 0 && labels.integer(0) == ignored) labels.set_integer(0, ignored == 0 ? 1 : 0);
  }
  draft.input(labels);
  if (gives_input(draft, "weights")) {
    const bool whole = draft.is(Theme::exact);
    const Tensor weights =
        uniform(draft, "weights", whole ? int32 : draft.type(), {classes}, whole ? 1 : 0.1L, 3);
    draft.setting(Tensor::of(draft.type(), {classes}, weights.reals()));
  }
  trim_omitted_inputs(draft);
}

void negative_log_likelihood_loss(Draft& draft) {
  const Shape shape = loss_shape(draft);
  Tensor x = draft.is(Theme::exact)
                 ? Tensor::of(draft.type(), shape, uniform(draft, "input", int32, shape, -4, 2).reals())
                 : uniform(draft, "input", draft.type(), shape, -6, bits_of(draft.type()) == 16 ? 0 : 2);
  // A port that multiplies by a one-hot label, or by a weight of 0 to ignore a sample, gets NaN from these.
  if (draft.is(Theme::special)) sprinkle_value(draft, x, -kInfinity, 6);
  draft.input(x);
  labels_and_weights(draft, shape);
}

void softmax_cross_entropy_loss(Draft& draft) {
  const Shape shape = loss_shape(draft);
  draft.input(logits(draft, shape));
  labels_and_weights(draft, shape);
  // A reduced loss alone is too loosely bounded in bfloat16 to carry a case.
  if (!draft.one_in("loss alone", draft.type() == bfloat16 ? 6 : 2)) draft.output();
}

void lp_normalization(Draft& draft) {
  Shape shape = draft.shape(1, 4);
  const int64_t rank = std::ssize(shape);
  // The text names no negative axis but -1.
  const int64_t axis = draft.between("axis", 0, rank - 1);
  draft.attribute_or_default("axis", axis == rank - 1 && !draft.one_in("from the front", 3) ? -1 : axis);
  draft.suggest_wrong_value("axis", rank);
  draft.optional_attribute<int64_t>("p", {1, 1, 2});
  fit_group_length(draft, shape, {axis}, 1, longest_telling_sum(draft.type()));
  // Small ones show an epsilon, which this operator does not have.
  const Real size = draft.type() != float16 && draft.one_in("small", 3)
                        ? draft.pick<Real>("size", {0x1p-12L, 0x1p-44L})
                        : 4;
  Tensor x = draft.is(Theme::special) ? draft.filled("input", draft.type(), shape, Fill::few_special)
                                      : uniform(draft, "input", draft.type(), shape, -size, size);
  const std::vector<NormalizationGroup> groups = normalization_groups(shape, {axis});
  if (!groups.empty() && draft.one_in("zero norm", 3)) {
    for (const int64_t offset : groups.back()) x.set_real(offset, 0);
  }
  draft.input(x);
}

void lrn(Draft& draft) {
  Shape shape = draft.one_in("other rank", 4) ? draft.shape(3, 5) : draft.shape(4, 4);
  if (!draft.is(Theme::empty) && !draft.is(Theme::tails)) shape[1] = draft.between("channels", 1, 8);
  // Each element costs several powers.
  fit_group_length(draft, shape, normalized_axes_from(2, std::ssize(shape)), 1,
                   draft.is(Theme::tails) ? 33 : 6);
  shape[0] = std::min<int64_t>(shape[0], 3);
  fit_group_length(draft, shape, {1}, 1, draft.type() == bfloat16 ? 4 : 33);
  draft.attribute("size", draft.pick<int64_t>("size", {1, 3, 5, 3, 2, 4, 9}));
  const float alpha = draft.optional_attribute<float>("alpha", {1, 0.3F, 0.002F});
  draft.optional_attribute<float>("beta", {0.5F, 1, 0.6F, draft.type() == bfloat16 ? 0.25F : 2});
  draft.optional_attribute<float>("bias", {2, 0.5F});
  // So that the squares matter beside the bias.
  const Real size = alpha < 0.01F ? 64 : 4;
  draft.input(uniform(draft, "X", draft.type(), shape, -size, size));
}

const std::vector<Theme> kRowThemes{Theme::empty, Theme::tails, Theme::special, Theme::typical, Theme::large};
const std::vector<Theme> kSmallThemes{Theme::empty, Theme::tails, Theme::special};

const DefineGenerators kSoftmaxes({
    {.name = "Softmax", .themes = kRowThemes, .weight = 2, .generate = softmax},
    {.name = "LogSoftmax", .themes = kRowThemes, .weight = 2, .generate = softmax},
    {.name = "Hardmax", .themes = kRowThemes, .weight = 2, .generate = hardmax},
    {.name = "NegativeLogLikelihoodLoss",
     .themes = {Theme::empty, Theme::tails, Theme::special, Theme::exact},
     .weight = 3,
     .generate = negative_log_likelihood_loss},
    {.name = "SoftmaxCrossEntropyLoss",
     .themes = kSmallThemes,
     .weight = 3,
     .generate = softmax_cross_entropy_loss},
    {.name = "LpNormalization", .themes = kSmallThemes, .weight = 2, .generate = lp_normalization},
    {.name = "LRN", .themes = {Theme::empty, Theme::tails}, .weight = 3, .generate = lrn},
});

}  // namespace
}  // namespace opcert
