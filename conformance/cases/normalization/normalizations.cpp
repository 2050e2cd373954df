#include <algorithm>

#include "conformance/cases/normalization/groups.h"
#include "reference/ops/normalization/groups.h"

namespace opcert {
namespace {

using enum ElementType;

Tensor coefficients(Draft& draft, std::string_view label, ElementType type, const Shape& shape) {
  return draft.filled(label, type, shape, Fill::ordinary);
}

// The channels are never the empty axis, since they could not be divided into groups.
Shape image_shape(Draft& draft, int64_t lowest_rank) {
  Shape shape = normalization_shape(draft, lowest_rank, 5);
  if (shape.size() > 1 && shape[1] == 0) std::swap(shape[0], shape[1]);
  return shape;
}

ElementType stash_attribute(Draft& draft, const std::vector<ElementType>& others) {
  const ElementType type = draft.one_in("other stash", 4) ? draft.pick("stash_type", others) : float32;
  draft.attribute_or_default("stash_type", static_cast<int64_t>(type));
  return type;
}

void instance_normalization(Draft& draft) {
  Shape shape = image_shape(draft, 3);
  const std::vector<int64_t> axes = normalized_axes_from(2, std::ssize(shape));
  fit_standardized_groups(draft, shape, axes, draft.type());
  epsilon_attribute(draft);
  draft.input(standardized_data(draft, shape, axes, draft.type()));
  draft.setting(coefficients(draft, "scale", draft.type(), {shape[1]}));
  draft.setting(coefficients(draft, "B", draft.type(), {shape[1]}));
}

void group_normalization(Draft& draft) {
  const ElementType stash = stash_attribute(draft, {float64, float16, bfloat16});
  // [N, groups, channels in a group, D1, ...]
  Shape split = image_shape(draft, 2);
  split.insert(split.begin() + 2, draft.is(Theme::large) ? 1 : draft.between("group size", 1, 3));
  const std::vector<int64_t> axes = normalized_axes_from(2, std::ssize(split));
  fit_standardized_groups(draft, split, axes, stash);
  Shape shape = split;
  shape[1] *= split[2];
  shape.erase(shape.begin() + 2);
  draft.attribute("num_groups", split[1]);
  draft.suggest_wrong_value("num_groups", shape[1] + 1);
  epsilon_attribute(draft);
  draft.input(standardized_data(draft, split, axes, stash).reshaped(shape));
  draft.setting(coefficients(draft, "scale", draft.type(), {shape[1]}));
  draft.setting(coefficients(draft, "bias", draft.type(), {shape[1]}));
}

// Gives X, and returns the shape that the scale is to be broadcast to: the normalised axes, or now and then
// all.
Shape trailing_axes_input(Draft& draft, ElementType stash) {
  Shape shape = normalization_shape(draft, 1, 4);
  const int64_t axis = axis_attribute(draft, std::ssize(shape));
  const std::vector<int64_t> axes = normalized_axes_from(axis, std::ssize(shape));
  fit_standardized_groups(draft, shape, axes, stash);
  epsilon_attribute(draft);
  draft.input(standardized_data(draft, shape, axes, stash));
  return draft.one_in("scale spans X", 5) ? shape : Shape(shape.begin() + axis, shape.end());
}

Tensor broadcast_coefficients(Draft& draft, std::string_view label, const Shape& full) {
  return coefficients(draft, label, draft.type(),
                      draft.is(Theme::typical) ? full : shape_broadcastable_to(draft, full));
}

void layer_normalization(Draft& draft) {
  const Shape full = trailing_axes_input(draft, stash_attribute(draft, {bfloat16}));
  draft.setting(broadcast_coefficients(draft, "Scale", full));
  if (gives_input(draft, "B")) draft.setting(broadcast_coefficients(draft, "B", full));
  trim_omitted_inputs(draft);
  // The statistics of no elements are open.
  if (element_count(full) == 0 || draft.is(Theme::empty)) return;
  const bool mean = draft.one_in("Mean", 2);
  const bool inverse = draft.one_in("InvStdDev", 2);
  if (mean) draft.output();
  if (inverse && !mean) draft.omit_output();
  if (inverse) draft.output();
}

void rms_normalization(Draft& draft) {
  const Shape full = trailing_axes_input(draft, stash_attribute(draft, {float64, float16, bfloat16}));
  draft.setting(broadcast_coefficients(draft, "scale", full));
}

void mean_variance_normalization(Draft& draft) {
  const bool by_default = draft.one_in("default axes", 3);
  Shape shape = normalization_shape(draft, by_default ? 4 : 1, by_default ? 5 : 4);
  const int64_t rank = std::ssize(shape);
  std::vector<int64_t> axes{0, 2, 3};
  if (!by_default) {
    const std::vector<Axis> chosen = some_axes(draft, rank, draft.between("axes", 1, rank), 13);
    draft.attribute("axes", spellings(chosen));
    axes.resize(chosen.size());
    std::ranges::transform(chosen, axes.begin(), &Axis::index);
  }
  fit_standardized_groups(draft, shape, axes, draft.type());
  draft.input(standardized_data(draft, shape, axes, draft.type()));
}

ElementType secondary_type(Draft& draft, size_t input) {
  const std::string& constraint = draft.schema().inputs[input].type;
  return constraint != "T" && draft.one_in(constraint + " differs", 5) ? draft.type_for(constraint)
                                                                       : draft.type();
}

// Writes the mode into the node, and returns whether it is training.
bool batch_mode(Draft& draft) {
  const bool training = !draft.is(Theme::empty) && !draft.is(Theme::typical) && draft.one_in("training", 3);
  if (draft.knows("training_mode")) draft.attribute_or_default("training_mode", int64_t{training});
  for (size_t i = 1; training && i < draft.schema().outputs.size(); ++i) draft.output();
  draft.optional_attribute<float>("momentum", {0.5F, 0.1F, 0.99F, 0, 1});
  return training;
}

Tensor training_batch(Draft& draft, Shape& shape, const std::vector<int64_t>& axes, ElementType steps) {
  // From version 15 the sums of float16 are kept in float, so they may be long and pass float16's range.
  const bool sums_in_float = draft.version() >= 15 && draft.type() == float16 && steps == float16;
  if (!sums_in_float)
    fit_standardized_groups(draft, shape, axes, steps);
  else
    fit_group_length(draft, shape, axes, 4, longest_telling_sum(float32));
  if (sums_in_float && draft.one_in("large squares", 2))
    return uniform(draft, "X", float16, shape, -120, 120);
  return standardized_data(draft, shape, axes, steps);
}

void batch_normalization(Draft& draft) {
  const bool training = batch_mode(draft);
  const bool spatial = !draft.knows("spatial") || draft.optional_flag("spatial");
  Shape shape = image_shape(draft, draft.version() >= 9 && draft.one_in("may be 1-D", 3) ? 1 : 2);
  const ElementType scale_type = secondary_type(draft, 1);
  const ElementType mean_type = secondary_type(draft, 3);
  const ElementType steps = std::ranges::max({draft.type(), scale_type, mean_type}, {},
                                             [](ElementType type) { return float_format(type).epsilon(); });
  epsilon_attribute(draft);

  const bool has_float16 = draft.type() == float16 || scale_type == float16 || mean_type == float16;
  const Real size = !training && !has_float16 && draft.one_in("small", 3) ? 0x1p-9L : 1;
  if (training) {
    std::vector<int64_t> axes = normalized_axes_from(2, spatial ? std::ssize(shape) : 0);
    axes.insert(axes.begin(), 0);
    draft.input(training_batch(draft, shape, axes, has_float16 && steps != bfloat16 ? float16 : steps));
  } else {
    draft.input(draft.is(Theme::special) ? draft.filled("X", draft.type(), shape, Fill::few_special)
                                         : uniform(draft, "X", draft.type(), shape, -4 * size, 4 * size));
  }
  const Shape features =
      shape.size() == 1 ? Shape{1} : Shape(shape.begin() + 1, spatial ? shape.begin() + 2 : shape.end());
  draft.setting(coefficients(draft, "scale", scale_type, features));
  draft.setting(coefficients(draft, "B", scale_type, features));
  draft.setting(uniform(draft, "mean", mean_type, features, -2 * size, 2 * size));
  draft.setting(uniform(draft, "var", mean_type, features, size * size / 8, 4 * size * size));
}

const std::vector<Theme> kThemes{Theme::empty, Theme::tails, Theme::special, Theme::typical, Theme::large};

const DefineGenerators kNormalizations({
    {.name = "BatchNormalization", .themes = kThemes, .weight = 4, .generate = batch_normalization},
    {.name = "InstanceNormalization", .themes = kThemes, .weight = 2, .generate = instance_normalization},
    {.name = "GroupNormalization", .themes = kThemes, .weight = 3, .generate = group_normalization},
    {.name = "LayerNormalization", .themes = kThemes, .weight = 4, .generate = layer_normalization},
    {.name = "RMSNormalization", .themes = kThemes, .weight = 3, .generate = rms_normalization},
    {.name = "MeanVarianceNormalization",
     .themes = {Theme::empty, Theme::tails, Theme::special, Theme::typical},
     .weight = 2,
     .generate = mean_variance_normalization},
});

}  // namespace
}  // namespace opcert
