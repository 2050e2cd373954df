#include <algorithm>

#include "reference/ops/image/complex_parts.h"
#include "reference/ops/image/nearest.h"
#include "reference/ops/image/resize_interpolation.h"

namespace opcert {
namespace {

constexpr Rule kAsymmetricFloor{
    "Before opset 11 no coordinate rule is given; for a scale that is not whole, the convention is to take "
    "element floor(x / scale).",
    Standing::convention};
constexpr Rule kAsymmetricLinear{
    "Before opset 11 no coordinate rule is given; the convention is to interpolate at x / scale.",
    Standing::convention};
constexpr Rule kLoneCorner{
    "For an output length of 1 the align_corners formula is 0/0; the convention is to take the first "
    "element.",
    Standing::convention};
constexpr Rule kConvertedFill{
    "The specification does not say how extrapolation_value becomes a bool or a complex number; the "
    "convention is that of Cast.",
    Standing::convention};

constexpr Rule kNearest{
    "Nearest Resize copies the element at the coordinate that coordinate_transformation_mode gives, rounded "
    "by "
    "nearest_mode and kept inside the input."};
constexpr Rule kInterpolated{
    "Linear and cubic Resize give the weighted average around the coordinate that "
    "coordinate_transformation_mode gives; the edge is repeated unless exclude_outside is set, and antialias "
    "stretches the filter by max(1, 1 / scale)."};

using Rounder = Real (*)(Real);

Real round_down(Real x) { return std::floor(x); }

Rounder rounder_of(const Node& node) {
  const std::string& mode =
      node.one_of("nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"});
  if (mode == "round_prefer_floor") return [](Real x) { return std::ceil(x - 0.5L); };
  if (mode == "round_prefer_ceil") return [](Real x) { return std::floor(x + 0.5L); };
  if (mode == "ceil") return [](Real x) { return std::ceil(x); };
  return round_down;
}

Source nearest_source(const Coordinate& x, int64_t length, Transform transform, Rounder round) {
  const Real last = length - 1;
  const auto index = [&](Real position) {
    return static_cast<int64_t>(std::clamp<Real>(round(position), 0, last));
  };
  const Real low = x.value() - x.doubt();
  const Real high = x.value() + x.doubt();
  Source source{.index = index(x.value()), .first = index(low), .last = index(high)};
  if (transform == Transform::tf_crop_and_resize) {
    source.outside = x.value() < 0 || x.value() > last;
    source.on_edge = source.outside ? high >= 0 && low <= last : low < 0 || high > last;
  }
  return source;
}

Sources nearest_sources(const Node& node, ElementType type, const std::vector<ResizedAxis>& axes,
                        Transform transform, Rounder round) {
  check_output_size(resized_shape(axes));
  const FloatFormat& format = node.arithmetic(is_float(type) ? type : ElementType::float32).coordinates();

  Sources sources;
  for (const ResizedAxis& axis : axes) {
    auto& along_axis = sources.emplace_back();
    for (int64_t x = 0; x < axis.output_length; ++x) {
      along_axis.push_back(axis.resized
                               ? nearest_source(original_coordinate(node, transform, axis, x, format),
                                                axis.input_length, transform, round)
                               : Source::exactly(x));
    }
    if (transform == Transform::align_corners && axis.output_length == 1 && axis.input_length > 1) {
      along_axis[0].convention = &kLoneCorner;
      node.allow_refusal("for an output length of 1 the align_corners formula is 0/0");
    }
  }
  return sources;
}

Expected extrapolation_element(ElementType type, Real value) {
  Expected fill(type, {});
  if (is_float(type)) {
    const FloatFormat& format = float_format(type);
    fill.set(0, Bounded::exactly(format.round(value)));
    for (const Rounding rounding : {Rounding::down, Rounding::up}) {
      if (!format.holds(value)) fill.also_accept(0, Bounded::exactly(format.round(value, rounding)));
    }
  } else if (is_complex(type) || type == ElementType::boolean) {
    fill = Tensor::scalar(type, type == ElementType::boolean ? Real(value != 0) : value);
    fill.set_rule(0, kConvertedFill);
  } else if (is_integer(type) && value == std::floor(value) && lowest_of(type) <= value &&
             value <= highest_of(type)) {
    fill.set(0, Bounded::exactly(value));
  } else {
    fill.leave_open(0);
  }
  return fill;
}

// `sources` says which positions lie outside the input, or rest on a convention.
Expected resampled(const Node& node, const Expected& data, const std::vector<ResizedAxis>& axes,
                   Transform transform, const Sources& sources) {
  const Real fill = node.attr_or("extrapolation_value", 0.0F);
  if (node.attr<std::string>("mode") == "nearest") {
    return extrapolated(gather_nearest(data, sources), sources, extrapolation_element(data.type(), fill));
  }
  if (is_complex(data.type())) {
    return on_both_parts(node, data, kInterpolated, [&](const Expected& part, ComplexPart which) {
      Expected part_of_fill = extrapolation_element(part.type(), which == ComplexPart::real ? fill : 0);
      part_of_fill.set_rule(0, kConvertedFill);
      return extrapolated(interpolate_axes(node, part, axes, transform), sources, part_of_fill);
    });
  }
  if (!is_float(data.type()) && !is_integer(data.type())) {
    raise<NoExpectation>("a weighted average of {} elements has no meaning", data.type());
  }
  Expected result = interpolate_axes(node, data, axes, transform);
  for (int64_t i = 0; i < result.size(); ++i) {
    if (result.rule(i).standing == Standing::specified) result.set_rule(i, kInterpolated);
  }
  return extrapolated(std::move(result), sources, extrapolation_element(data.type(), fill));
}

// Upsample and Resize-10.
Outputs scale_every_axis(const Node& node, const Expected& data, const std::vector<Real>& scales) {
  const std::vector<ResizedAxis> axes = scaled_axes(node, data.shape(), scales);
  const bool nearest = node.one_of("mode", {"nearest", "linear"}) == "nearest";
  Sources sources = nearest_sources(node, data.type(), axes, Transform::asymmetric, round_down);
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    // A whole scale repeats each element, under any reading of nearest.
    const bool agreed = nearest ? scales[axis] == std::floor(scales[axis]) : scales[axis] == 1;
    if (agreed || axes[axis].input_length == 1) continue;
    for (Source& source : sources[axis]) source.convention = nearest ? &kAsymmetricFloor : &kAsymmetricLinear;
  }
  return {resampled(node, data, axes, Transform::asymmetric, sources)};
}

Outputs upsample(const Node& node, const Inputs& in) {
  std::vector<Real> scales;
  if (node.knows("scales")) {
    const auto& given = node.attr<std::vector<float>>("scales");
    scales.assign(given.begin(), given.end());
  } else {
    scales = scale_list(in.exact(1));
  }
  for (const Real scale : scales) require(scale >= 1, "a scale must be at least 1, not {}", scale);
  return scale_every_axis(node, in.tensor(0), scales);
}

Outputs resize(const Node& node, const Inputs& in) {
  const Expected& data = in.tensor(0);
  if (node.version() == 10) return scale_every_axis(node, data, scale_list(in.exact(1)));
  // Each must be 0 or 1, even where it changes nothing.
  node.flag("antialias");
  node.flag("exclude_outside");
  const Rounder round = rounder_of(node);
  const std::vector<ResizedAxis> axes = resized_axes(node, in);
  node.one_of("mode", {"nearest", "linear", "cubic"});
  const Transform transform = transform_of(node);
  return {resampled(node, data, axes, transform, nearest_sources(node, data.type(), axes, transform, round))};
}

const DefineOperator kUpsample({
    .name = "Upsample",
    .versions = {7, 9},
    .evaluate = upsample,
    .shape_rule = {"Upsample keeps the type, and each output length is floor(input length * scale)."},
    .value_rule = {"Nearest Upsample by a whole scale repeats each element that many times."},
});

const DefineOperator kResize({
    .name = "Resize",
    .versions = {10, 11, 13, 18, 19},
    .evaluate = resize,
    .shape_rule =
        {"Resize keeps the type, and each output length is floor(input length * scale), or the entry of "
         "sizes as keep_aspect_ratio_policy adjusts it."},
    .value_rule = kNearest,
});

}  // namespace
}  // namespace opcert
