#include "reference/ops/image/resize_geometry.h"

#include <algorithm>
#include <numeric>

#include "reference/ops/common/axes.h"

namespace opcert {
namespace {

constexpr Dispute kRatioOfLengths{
    "Resize takes its scale to be the ratio of the two lengths, not the one asked for"};
constexpr Dispute kUnchangedAxis{"Resize takes the scale of an axis whose length does not change to be 1"};
constexpr Dispute kFractionalCorners{
    "an interpolating align_corners uses the output length before it is rounded, as in ONNX's own tests"};
constexpr Dispute kSinglePrecisionLength{"Resize works out its output length in single precision"};
constexpr Dispute kCroppedLength{
    "Resize multiplies its output length by the extent of the region of interest"};

constexpr Rule kWholeLength{
    "align_corners divides by the length of the output less one, which is a whole number.",
    Standing::convention};

int64_t whole_length(Real length) {
  if (!(length < 0x1p62L))
    raise<NoExpectation>("an output length of {} is too large for the reference", length);
  return static_cast<int64_t>(length);
}

// floor(10 * 0.7f) is 7 in single precision and 6 in any wider one.
int64_t length_from(const Node& node, Real exact, Real in_single_precision) {
  if (std::floor(exact) == std::floor(in_single_precision)) return whole_length(exact);
  node.mark_unfair("the output length depends on the precision in which it is worked out");
  return whole_length(node.takes(kSinglePrecisionLength) ? in_single_precision : exact);
}

void apply_scale(const Node& node, ResizedAxis& axis, Real scale) {
  require(scale > 0 && std::isfinite(scale), "a scale must be greater than 0, not {}", scale);
  axis.scale_numerator = scale;
  Real length = axis.fractional_length();
  if (const Real extent = axis.roi_end.value - axis.roi_start.value; extent != 1) {
    node.mark_unfair("with 'scales', the text and practice disagree on the length of a cropped output");
    if (node.takes(kCroppedLength)) length *= std::fabs(extent);
  }
  axis.output_length = length_from(node, length, float_format(ElementType::float32).round(length));
}

void apply_sizes(const Node& node, const std::vector<ResizedAxis*>& axes, const std::vector<int64_t>& sizes) {
  for (size_t i = 0; i < axes.size(); ++i) {
    ResizedAxis& axis = *axes[i];
    require(sizes[i] >= 0, "'sizes' has the negative entry {}", sizes[i]);
    require(axis.input_length > 0 || sizes[i] == 0, "an empty axis cannot be resized to {}", sizes[i]);
    if (axis.input_length > 0 && sizes[i] == 0) node.mark_unfair("a size of 0 implies a scale of 0");
    axis.output_length = sizes[i];
    if (axis.input_length == 0) continue;
    axis.scale_numerator = sizes[i];
    axis.scale_denominator = axis.input_length;
  }
}

void keep_aspect_ratio(const Node& node, const std::vector<ResizedAxis*>& axes, bool not_larger) {
  const auto scale_of = [](const ResizedAxis* axis) {
    return axis->scale_numerator / axis->scale_denominator;
  };
  const ResizedAxis chosen =
      *(not_larger ? std::ranges::min(axes, {}, scale_of) : std::ranges::max(axes, {}, scale_of));
  const FloatFormat& single = float_format(ElementType::float32);
  for (ResizedAxis* axis : axes) {
    if (axis->input_length == 0) raise<NoExpectation>("an empty tensor has no aspect ratio");
    axis->scale_numerator = chosen.scale_numerator;
    axis->scale_denominator = chosen.scale_denominator;
    const Real exact = axis->fractional_length();
    const Real rounded = single.round(single.round(scale_of(&chosen)) * axis->input_length);
    if (exact - std::floor(exact) == 0.5L && !single.holds(scale_of(&chosen))) {
      node.mark_unfair("the output length is a tie that a rounding error decides");
    }
    axis->output_length = length_from(node, exact + 0.5L, rounded + 0.5L);
  }
}

std::vector<ResizedAxis> unresized_axes(const Shape& shape) {
  if (shape.empty()) raise<NoExpectation>("the specification does not say how a scalar is resized");
  std::vector<ResizedAxis> axes;
  for (const int64_t length : shape) axes.push_back({.input_length = length, .output_length = length});
  return axes;
}

std::vector<ResizedAxis*> named_axes(const Node& node, std::vector<ResizedAxis>& all) {
  std::vector<int64_t> numbers(all.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  if (node.has("axes")) numbers = node.attr<std::vector<int64_t>>("axes");
  if (numbers.empty()) raise<NoExpectation>("the meaning of empty 'axes' is not given");
  std::vector<ResizedAxis*> named;
  for (const int64_t number : numbers) {
    ResizedAxis& axis = all[normalize_axis(number, std::ssize(all))];
    if (axis.resized) raise<NoExpectation>("the behaviour is undefined if an axis is repeated");
    axis.resized = true;
    named.push_back(&axis);
  }
  return named;
}

void apply_roi(const Inputs& in, const std::vector<ResizedAxis*>& axes) {
  const int64_t count = std::ssize(axes);
  if (!in.has(1) || in.tensor(1).size() == 0) raise<NoExpectation>("'roi' has no default");
  const Expected& roi = in.tensor(1);
  require(roi.shape() == Shape{2 * count}, "'roi' must have shape [{}], not {}", 2 * count,
          to_text(roi.shape()));
  for (int64_t i = 0; i < count; ++i) {
    axes[i]->roi_start = roi.number(i);
    axes[i]->roi_end = roi.number(count + i);
    if (!std::isfinite(axes[i]->roi_end.value - axes[i]->roi_start.value)) {
      raise<NoExpectation>("'roi' is not finite");
    }
  }
}

Coordinate cropped_coordinate(const ResizedAxis& axis, const Coordinate& x, const FloatFormat& format) {
  const Coordinate start(axis.roi_start.value, format);
  const Coordinate end(axis.roi_end.value, format);
  const Real last = axis.input_length - 1;
  const Coordinate position = axis.output_length > 1
                                  ? start * last + (x * (end - start)).scaled(last, axis.output_length - 1)
                                  : (start + end) * 0.5L * last;
  return position.reaching(end.value() * last)
      .reaching(start.value() * last)
      .blurred(std::max(axis.roi_start.radius(), axis.roi_end.radius()) * last);
}

bool takes_scale_one(const Node& node, const ResizedAxis& axis) {
  return axis.fractional_length() != axis.output_length && axis.input_length == axis.output_length &&
         node.takes(kUnchangedAxis);
}

bool takes_ratio_of_lengths(const Node& node, const ResizedAxis& axis) {
  return takes_scale_one(node, axis) ||
         (axis.fractional_length() != axis.output_length && node.takes(kRatioOfLengths));
}

Real length_between_corners(const Node& node, const ResizedAxis& axis) {
  const bool disputed =
      axis.fractional_length() != axis.output_length && node.attr<std::string>("mode") != "nearest";
  if (!disputed || !node.takes(kFractionalCorners)) return axis.output_length;
  // The text rules this reading out and ONNX's tests demand it, so it earns an advisory and not a failure.
  node.check_outputs({.inspect =
                          [](const std::vector<const Tensor*>&) {
                            return Objection{"corners that are not aligned", "aligned ones", &kWholeLength};
                          },
                      .conclusive = false});
  return axis.fractional_length();
}

}  // namespace

Shape resized_shape(const std::vector<ResizedAxis>& axes) {
  Shape shape(axes.size());
  std::ranges::transform(axes, shape.begin(), &ResizedAxis::output_length);
  return shape;
}

Real inverse_scale(const Node& node, const ResizedAxis& axis) {
  return takes_ratio_of_lengths(node, axis) ? static_cast<Real>(axis.input_length) / axis.output_length
                                            : axis.scale_denominator / axis.scale_numerator;
}

Transform transform_of(const Node& node) {
  using enum Transform;
  const std::string& name = node.attr<std::string>("coordinate_transformation_mode");
  if (name == "half_pixel") return half_pixel;
  if (name == "half_pixel_symmetric" && node.version() >= 19) return half_pixel_symmetric;
  if (name == "pytorch_half_pixel") return pytorch_half_pixel;
  if (name == "align_corners") return align_corners;
  if (name == "asymmetric") return asymmetric;
  if (name == "tf_half_pixel_for_nn" && node.version() == 11) return tf_half_pixel_for_nn;
  if (name == "tf_crop_and_resize") return tf_crop_and_resize;
  raise<InvalidModel>("version {} has no coordinate_transformation_mode '{}'", node.version(), name);
}

std::vector<Real> scale_list(const Tensor& scales) {
  require(scales.rank() == 1, "input 'scales' must be 1-D, not {}", to_text(scales.shape()));
  return scales.reals();
}

std::vector<ResizedAxis> scaled_axes(const Node& node, const Shape& shape, const std::vector<Real>& scales) {
  std::vector<ResizedAxis> axes = unresized_axes(shape);
  require(scales.size() == axes.size(), "there are {} scales for {} axes", scales.size(), axes.size());
  for (size_t i = 0; i < axes.size(); ++i) {
    axes[i].resized = true;
    apply_scale(node, axes[i], scales[i]);
  }
  return axes;
}

std::vector<ResizedAxis> resized_axes(const Node& node, const Inputs& in) {
  std::vector<ResizedAxis> all = unresized_axes(in.tensor(0).shape());
  const std::vector<ResizedAxis*> axes = named_axes(node, all);
  const std::string policy =
      node.knows("keep_aspect_ratio_policy")
          ? node.one_of("keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"})
          : "stretch";
  // An empty tensor stands for an absent one: version 11 has no other way to leave out `scales`.
  const bool has_scales = in.has(2) && in.tensor(2).size() > 0;
  const bool has_sizes = in.has(3) && in.tensor(3).size() > 0;
  require(has_scales != has_sizes, "exactly one of 'scales' and 'sizes' must be given");
  if (transform_of(node) == Transform::tf_crop_and_resize) apply_roi(in, axes);

  if (has_scales) {
    if (policy != "stretch")
      node.allow_refusal(
          "the text calls the aspect policy not applicable to 'scales', and ONNX's checker refuses the two "
          "together");
    const std::vector<Real> scales = scale_list(in.exact(2));
    require(scales.size() == axes.size(), "there are {} scales for {} axes", scales.size(), axes.size());
    for (size_t i = 0; i < axes.size(); ++i) apply_scale(node, *axes[i], scales[i]);
    return all;
  }
  const std::vector<int64_t> sizes = integer_list(in.exact(3), "sizes");
  require(sizes.size() == axes.size(), "there are {} sizes for {} axes", sizes.size(), axes.size());
  apply_sizes(node, axes, sizes);
  if (policy != "stretch") keep_aspect_ratio(node, axes, policy == "not_larger");
  return all;
}

Coordinate original_coordinate(const Node& node, Transform transform, const ResizedAxis& axis,
                               int64_t x_resized, const FloatFormat& format) {
  const Coordinate x(x_resized, format);
  const auto over_scale = [&](const Coordinate& position) {
    if (takes_ratio_of_lengths(node, axis)) return position.scaled(axis.input_length, axis.output_length);
    return position.scaled(axis.scale_denominator, axis.scale_numerator);
  };
  switch (transform) {
    case Transform::half_pixel_symmetric: {
      if (takes_scale_one(node, axis)) return x;
      const Coordinate center(axis.input_length / 2.0L, format);
      const Coordinate adjustment =
          Coordinate(1, format).scaled(axis.output_length, axis.fractional_length());
      // A port that rounds the scale finds the adjustment a little off 1 even where it is exactly 1.
      const Coordinate offset = center - center * adjustment;
      return offset + over_scale(x + 0.5L) - 0.5L;
    }
    case Transform::pytorch_half_pixel:
      if (axis.output_length <= 1) return {0, format};
      [[fallthrough]];
    case Transform::half_pixel:
      return over_scale(x + 0.5L) - 0.5L;
    case Transform::align_corners:
      return x.scaled(axis.input_length - 1, length_between_corners(node, axis) - 1);
    case Transform::asymmetric:
      return over_scale(x);
    case Transform::tf_half_pixel_for_nn:
      return over_scale(x + 0.5L);
    default:
      return cropped_coordinate(axis, x, format);
  }
}

}  // namespace opcert
