#include "conformance/mutants/ports/resize_kernel.h"

#include <algorithm>
#include <cmath>

namespace opcert::mutants {
namespace {

constexpr int64_t kOutside = -1;

// In the precision of T, in the order in which the specification writes it.
template <class T>
T coordinate(const ResizeStyle& style, Transform transform, const ResizedAxis& axis, T x) {
  const auto in = static_cast<T>(axis.input_length);
  const auto out = static_cast<T>(axis.output_length);
  const T asked = static_cast<T>(axis.scale_numerator) / static_cast<T>(axis.scale_denominator);
  const T scale =
      style.scale_is_ratio_of_lengths || (style.copies_unchanged_axes && in == out) ? out / in : asked;
  const auto over = [&](T a, T b) { return style.multiplies_by_reciprocal ? a * (1 / b) : a / b; };
  const T half = 0.5;
  const auto start = static_cast<T>(axis.roi_start.value);
  const auto end = static_cast<T>(axis.roi_end.value);
  switch (transform) {
    case Transform::asymmetric:
      return over(x, scale);
    case Transform::tf_half_pixel_for_nn:
      return over(x + half, scale);
    case Transform::align_corners:
      return out == 1                         ? 0
             : style.multiplies_by_reciprocal ? x * ((in - 1) / (out - 1))
                                              : x * (in - 1) / (out - 1);
    case Transform::half_pixel_symmetric:
      if (style.copies_unchanged_axes && in == out) return x;
      return in / 2 * (1 - out / (asked * in)) + over(x + half, scale) - half;
    case Transform::tf_crop_and_resize:
      if (out == 1)
        return style.has_no_rule_for_length_one ? start * (in - 1) : half * (start + end) * (in - 1);
      return start * (in - 1) + x * (end - start) * (in - 1) / (out - 1);
    default:
      if (transform == Transform::pytorch_half_pixel && out == 1 && !style.has_no_rule_for_length_one)
        return 0;
      return over(x + half, scale) - half;
  }
}

double rounded(const ResizeStyle& style, const std::string& mode, double x) {
  if (mode == "floor") return std::floor(x);
  if (mode == "ceil") return style.ceil_is_floor_plus_one ? std::floor(x) + 1 : std::ceil(x);
  if (style.rounds_half_to_even) return std::rint(x);
  return mode == "round_prefer_ceil" ? std::floor(x + 0.5) : std::ceil(x - 0.5);
}

std::vector<int64_t> source_indices(const ResizeStyle& style, Transform transform,
                                    const std::string& rounding, const ResizedAxis& axis) {
  const int64_t last = axis.input_length - 1;
  std::vector<int64_t> indices;
  for (int64_t x = 0; x < axis.output_length; ++x) {
    double position = style.coordinates == ElementType::float32
                          ? coordinate(style, transform, axis, static_cast<float>(x))
                          : coordinate(style, transform, axis, static_cast<double>(x));
    const auto limit = static_cast<double>(last);
    const bool outside =
        position < 0 || position > limit || (style.crop_excludes_the_last && position == limit && last > 0);
    if (style.nudges_coordinates) position += 1e-4;
    auto index = static_cast<int64_t>(rounded(style, rounding, position));
    if (index < 0) index = style.wraps_below_zero ? last : 0;
    if (index > last) index = style.overruns_the_last ? 0 : last;
    indices.push_back(!axis.resized                                           ? x
                      : transform == Transform::tf_crop_and_resize && outside ? kOutside
                                                                              : index);
  }
  return indices;
}

// The geometry needs nothing from the engine.
struct NoSurroundings : Surroundings {
  Outputs run(const Graph&, ExpectedValues) override { throw std::logic_error("there is no engine"); }
  Outputs run_function_body(const Inputs&) override { throw std::logic_error("there is no engine"); }
  void check_outputs(OutputCheck) override { throw std::logic_error("there is no engine"); }
};

void resize(const ResizeStyle& style, Call& call, Tensor& output) {
  std::vector<std::vector<int64_t>> indices;
  const ResizeGeometry geometry = geometry_of(call);
  const auto rounding = attribute<std::string>(call, "nearest_mode", "round_prefer_floor");
  indices.reserve(geometry.axes.size());
  for (const ResizedAxis& axis : geometry.axes)
    indices.push_back(source_indices(style, geometry.transform, rounding, axis));

  const Tensor& input = operand(call, 0);
  Index source(indices.size());
  for_each_index(output.shape(), [&](const Index& index, int64_t offset) {
    for (size_t axis = 0; axis < index.size(); ++axis) source[axis] = indices[axis][index[axis]];
    if (std::ranges::count(source, kOutside) == 0) {
      output.set_raw(offset, input.raw(offset_of(source, input.shape())));
    } else if (output.type() != ElementType::string && output.type() != ElementType::boolean) {
      output.set_real(offset, attribute(call, "extrapolation_value", 0.0F));
    }
  });
}

}  // namespace

ResizeGeometry geometry_of(Call& call) {
  const Profile profile;
  Evaluation evaluation{profile};
  NoSurroundings surroundings;
  const Node node(node_of(call), *schema_in_force(kOnnxDomain, "Resize", opset_of(call)), evaluation,
                  surroundings);
  ExpectedValues operands(node_of(call).inputs.size());
  std::vector<const ExpectedValue*> present(operands.size());
  for (size_t i = 0; i < operands.size(); ++i) {
    if (const Tensor* tensor = find_operand(call, i)) present[i] = &(operands[i] = Expected(*tensor));
  }
  return {resized_axes(node, Inputs(present)), transform_of(node)};
}

float float_coordinate(const ResizeStyle& style, Transform transform, const ResizedAxis& axis, int64_t x) {
  return coordinate(style, transform, axis, static_cast<float>(x));
}

Run resizing(const ResizeStyle& style) {
  return altering([style](Call& call, Value& output) {
    if (opset_of(call) >= 11) resize(style, call, output.tensor);
  });
}

}  // namespace opcert::mutants
