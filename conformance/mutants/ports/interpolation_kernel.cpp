#include "conformance/mutants/ports/interpolation_kernel.h"

#include <algorithm>
#include <cmath>

namespace opcert::mutants {
namespace {

using Text = std::string;

struct Weighted {
  int64_t pixel;
  float weight;
};
using Weights = std::vector<Weighted>;

float cubic_weight(float distance, float a) {
  const float s = std::fabs(distance);
  if (s <= 1) return ((a + 2) * s - (a + 3)) * s * s + 1;
  return s < 2 ? ((a * s - 5 * a) * s + 8 * a) * s - 4 * a : 0;
}

float linear_weight(float distance) { return std::max(1 - std::fabs(distance), 0.0F); }

Weights resize_weights(const InterpolationStyle& style, Call& call, const ResizedAxis& axis, float x) {
  const bool cubic = attribute(call, "mode", Text()) == "cubic";
  const bool excludes = attribute<int64_t>(call, "exclude_outside", 0) == 1;
  const auto last = axis.input_length - 1;
  auto scale = static_cast<float>(style.geometry.scale_is_ratio_of_lengths
                                      ? static_cast<Real>(axis.output_length) / axis.input_length
                                      : axis.scale_numerator / axis.scale_denominator);
  if (attribute<int64_t>(call, "antialias", 0) == 0 || (scale > 1 && !style.narrows_when_enlarging))
    scale = 1;
  if (style.clamps_the_coordinate) x = std::clamp(x, 0.0F, static_cast<float>(last));
  const float support = (cubic ? 2.0F : 1.0F) / scale;
  const auto reach =
      static_cast<int64_t>(style.cuts_the_window_short ? std::floor(support) : std::ceil(support));

  Weights weights;
  float total = 0;
  const auto below = static_cast<int64_t>(std::floor(x));
  for (int64_t i = below - reach + 1; i <= below + reach; ++i) {
    const float distance = (static_cast<float>(i) - x) * scale;
    const float weight =
        cubic ? cubic_weight(distance, attribute(call, "cubic_coeff_a", -0.75F)) : linear_weight(distance);
    const bool outside = i < 0 || i > last;
    if (!outside || !excludes || style.forgets_to_renormalize) total += weight;
    if (!outside || !(excludes || style.pads_with_zeros))
      weights.push_back({std::clamp<int64_t>(i, 0, last), weight});
  }
  for (Weighted& entry : weights) {
    if (excludes || scale != 1) entry.weight /= total;
    if (style.has_eight_bit_weights) entry.weight = std::round(entry.weight * 256) / 256;
  }
  return weights;
}

// An image in the making. Its values may be wider than the tensor's.
struct Image {
  Shape shape;
  std::vector<Real> values;
};

Image filtered(const Image& image, size_t axis, const std::vector<Weights>& table,
               const FloatFormat& format) {
  Image result{image.shape};
  result.shape[axis] = std::ssize(table);
  Index source;
  for_each_index(result.shape, [&](const Index& index, int64_t) {
    Real sum = 0;
    source = index;
    for (const auto& [pixel, weight] : table[index[axis]]) {
      source[axis] = pixel;
      sum = format.round(sum + format.round(format.round(weight) *
                                            format.round(image.values[offset_of(source, image.shape)])));
    }
    result.values.push_back(sum);
  });
  return result;
}

void interpolate(const InterpolationStyle& style, Call& call, Tensor& output) {
  const ElementType type = output.type();
  const auto [axes, transform] = geometry_of(call);
  const auto stored = [&](Real x) {
    return style.wraps_integers ? x : std::clamp<Real>(x, lowest_of(type), highest_of(type));
  };
  Image image{operand(call, 0).shape(), operand(call, 0).reals()};
  std::vector<std::vector<bool>> outside(axes.size());
  for (size_t pass = 0; pass < axes.size(); ++pass) {
    const size_t axis = style.outermost_axis_first ? pass : axes.size() - 1 - pass;
    outside[axis].resize(axes[axis].output_length);
    if (!axes[axis].resized) continue;
    std::vector<Weights> table;
    for (int64_t i = 0; i < axes[axis].output_length; ++i) {
      const float x = float_coordinate(style.geometry, transform, axes[axis], i);
      outside[axis][i] = transform == Transform::tf_crop_and_resize &&
                         (x < 0 || x > static_cast<float>(axes[axis].input_length - 1));
      table.push_back(outside[axis][i] ? Weights{} : resize_weights(style, call, axes[axis], x));
    }
    image = filtered(image, axis, table, float_format(style.arithmetic));
    if (is_float(type) || !style.rounds_integers_after_each_axis) continue;
    for (Real& value : image.values) value = stored(std::round(value));
  }
  for_each_index(image.shape, [&](const Index& index, int64_t offset) {
    size_t axis = 0;
    const bool filled = std::ranges::any_of(index, [&](int64_t i) -> bool { return outside[axis++][i]; });
    const Real value = filled ? attribute(call, "extrapolation_value", 0.0F) : image.values[offset];
    output.set_real(offset, is_float(type) ? value : stored(std::trunc(value)));
  });
}

struct SampledAxis {
  Text mode;
  Text padding;
  bool align_corners;
  float length;
};

float padded(const SamplingStyle& style, const SampledAxis& axis, float x) {
  if (axis.padding == "zeros") return x;
  if (axis.padding == "reflection" && axis.length > 1) {
    const bool at_centres = axis.align_corners || style.always_reflects_at_centres;
    const float first = at_centres ? 0 : -0.5F;
    const float span = at_centres ? axis.length - 1 : axis.length;
    x = std::fabs(x - first);
    if (!style.reflects_once) x = std::fmod(x, 2 * span);
    x = (x > span ? 2 * span - x : x) + first;
  }
  return std::clamp(x, 0.0F, axis.length - 1);
}

Weights sampling_weights(const SamplingStyle& style, const SampledAxis& axis, float g) {
  const bool out_of_bounds = std::fabs(g) > 1;
  if (style.zeros_do_not_blend && axis.padding == "zeros" && out_of_bounds) return {};
  float x = axis.align_corners ? (g + 1) / 2 * (axis.length - 1) : ((g + 1) * axis.length - 1) / 2;
  // What x86 makes of a float that no int32 holds.
  if (style.indexes_in_32_bits && std::fabs(x) >= 0x1p31F) x = -0x1p31F;
  const bool cubic = axis.mode.ends_with("cubic");
  if (!cubic || (style.clamps_cubic_locations && axis.padding == "border" && out_of_bounds))
    x = padded(style, axis, x);

  Weights weights;
  const auto add = [&](float pixel, float weight) {
    if (pixel >= 0 && pixel < axis.length) weights.push_back({static_cast<int64_t>(pixel), weight});
  };
  const float below = std::floor(x);
  const float t = x - below;
  if (axis.mode == "nearest") {
    add(style.rounds_half_away ? std::round(x) : std::rint(x), 1);
  } else if (cubic) {
    for (const float step : {-1.0F, 0.0F, 1.0F, 2.0F})
      add(padded(style, axis, below + step), cubic_weight(t - step, style.cubic_a));
  } else {
    add(below, 1 - t);
    add(below + 1, t);
  }
  return weights;
}

// One sum over all corners, each with the product of its weights.
Real sampled(const Tensor& data, Index index, const std::vector<Weights>& weights,
             const FloatFormat& format) {
  Shape corners;
  for (const Weights& along : weights) corners.push_back(std::ssize(along));
  Real sum = -0.0L;
  for_each_index(corners, [&](const Index& corner, int64_t) {
    Real weight = 1;
    for (size_t axis = 0; axis < corner.size(); ++axis) {
      index[axis + 2] = weights[axis][corner[axis]].pixel;
      weight = format.round(weight * format.round(weights[axis][corner[axis]].weight));
    }
    sum = format.round(sum + format.round(weight * data.real(offset_of(index, data.shape()))));
  });
  return sum;
}

void sample(const SamplingStyle& style, Call& call, Tensor& output) {
  const Tensor& data = operand(call, 0);
  const Tensor& grid = operand(call, 1);
  SampledAxis axis{attribute(call, "mode", Text("linear")), attribute(call, "padding_mode", Text("zeros")),
                   attribute<int64_t>(call, "align_corners", 0) == 1, 0};
  const int64_t rank = data.rank() - 2;
  const int64_t points = element_count({output.shape().begin() + 2, output.shape().end()});
  std::vector<Weights> weights(rank);
  for_each_index(output.shape(), [&](const Index& index, int64_t offset) {
    const int64_t point = index[0] * points + offset % points;
    for (int64_t k = 0; k < rank; ++k) {
      axis.length = static_cast<float>(data.dim(k + 2));
      weights[k] = sampling_weights(style, axis, static_cast<float>(grid.real((point + 1) * rank - 1 - k)));
    }
    output.set_real(offset, sampled(data, index, weights, float_format(style.arithmetic)));
  });
}

}  // namespace

Run interpolating(const InterpolationStyle& style) {
  return altering([style](Call& call, Value& output) {
    const bool nearest = attribute(call, "mode", Text("nearest")) == "nearest";
    if (!nearest && opset_of(call) >= 11 && output.tensor.size() > 0) interpolate(style, call, output.tensor);
  });
}

Run sampling(const SamplingStyle& style) {
  return altering([style](Call& call, Value& output) { sample(style, call, output.tensor); });
}

}  // namespace opcert::mutants
