#include "reference/ops/image/resize_interpolation.h"

#include <algorithm>

namespace opcert {
namespace {

constexpr Rule kSaturation{
    "Resize does not say what becomes of a result that its integer type cannot hold; the convention is to "
    "saturate.",
    Standing::convention};

// Kernels for 8-bit images commonly keep their weights in fixed point, with 10 bits or more.
constexpr double kFixedPointStep = 0x1p-10;

std::vector<Filter> filters_along(const Node& node, const Interpolation& image, const ResizedAxis& axis,
                                  Transform transform) {
  FilterKernel kernel{.cubic = node.attr<std::string>("mode") == "cubic"};
  if (kernel.cubic) kernel.cubic_a = node.attr<float>("cubic_coeff_a");
  if (!std::isfinite(kernel.cubic_a)) raise<NoExpectation>("'cubic_coeff_a' is not finite");
  if (node.flag("antialias")) kernel.stretch = std::max<Real>(1, inverse_scale(node, axis));
  check_work(16 * axis.output_length * kernel.reach());
  const Border border = node.flag("exclude_outside") ? Border::exclude : Border::replicate;

  std::vector<Filter> filters;
  filters.reserve(axis.output_length);
  for (int64_t i = 0; i < axis.output_length; ++i) {
    const Coordinate x = original_coordinate(node, transform, axis, i, image.coordinates());
    filters.push_back(image.filter(kernel, x.value(), x.doubt(), axis.input_length, border));
  }
  return filters;
}

bool changes_nothing(const std::vector<Filter>& filters, int64_t length) {
  int64_t pixel = 0;
  return std::ssize(filters) == length &&
         std::ranges::all_of(filters, [&](const Filter& filter) { return filter.copies(pixel++); });
}

// `pixels` has the shape [any, length, inner].
std::vector<Blend> filtered(const std::vector<Blend>& pixels, int64_t length, int64_t inner,
                            const std::vector<Filter>& filters) {
  const int64_t outer = std::ssize(pixels) / length / inner;
  check_element_count(outer * inner * std::ssize(filters));
  std::vector<Blend> result;
  result.reserve(outer * inner * filters.size());
  for (int64_t block = 0; block < outer; ++block) {
    for (const Filter& filter : filters) {
      for (int64_t i = 0; i < inner; ++i) {
        Blender blender(filter);
        for (const Tap& tap : filter.taps) blender.add(tap, pixels[(block * length + tap.pixel) * inner + i]);
        result.push_back(blender.result());
      }
    }
  }
  return result;
}

// Between two axes, a port may keep its image in the integer type: rounded and saturated.
void allow_for_storing(std::vector<Blend>& pixels, ElementType type) {
  for (Blend& pixel : pixels) {
    const Real stored = std::clamp<Real>(std::rint(pixel.value), lowest_of(type), highest_of(type));
    if (stored == pixel.value && pixel.weight_quantum * pixel.pixel_quantum >= 1) continue;
    pixel.drift += static_cast<double>(std::max(std::fabs(stored - pixel.value), 0.5L));
  }
}

void set_integer_result(Expected& result, int64_t i, Blend blend, const Interpolation& image,
                        int64_t passes) {
  if (bits_of(result.type()) == 8 && blend.weight_quantum < kFixedPointStep) {
    blend.drift += static_cast<double>(passes) * 2 * kFixedPointStep * blend.peak;
  }
  Bounded whole = as_whole_number(image.bound(blend));
  if (!whole.is_open() && !fits_integer_type(whole, result.type())) result.set_rule(i, kSaturation);
  if (!whole.is_open()) {
    for (Real* end : {&whole.value, &whole.low, &whole.high}) {
      *end = std::clamp<Real>(*end, lowest_of(result.type()), highest_of(result.type()));
    }
  }
  result.set(i, whole);
}

}  // namespace

Expected interpolate_axes(const Node& node, const Expected& data, const std::vector<ResizedAxis>& axes,
                          Transform transform) {
  const ElementType type = data.type();
  Expected result(type, resized_shape(axes));
  if (result.size() == 0) return result;
  const Interpolation image(data, node.arithmetic(is_float(type) ? type : ElementType::float32));

  std::vector<Blend> pixels = image.pixels();
  int64_t inner = 1;
  int64_t passes = 0;
  for (auto axis = axes.rbegin(); axis != axes.rend(); inner *= (axis++)->output_length) {
    if (!axis->resized) continue;
    const std::vector<Filter> filters = filters_along(node, image, *axis, transform);
    if (changes_nothing(filters, axis->input_length)) continue;
    if (passes++ > 0 && !is_float(type)) allow_for_storing(pixels, type);
    pixels = filtered(pixels, axis->input_length, inner, filters);
  }
  // A trilinear kernel halves its weights along the axes that do not change, too.
  const int64_t idle_axes = std::max<int64_t>(std::min<int64_t>(result.rank(), 3) - passes, 0);
  for (int64_t i = 0; i < result.size(); ++i) {
    pixels[i].weight_quantum /= 1 << idle_axes;
    if (is_float(type)) {
      result.set(i, image.bound(pixels[i]));
    } else {
      if (const Real whole = std::rint(pixels[i].value);
          whole < lowest_of(type) || whole > highest_of(type)) {
        node.allow_refusal("Resize does not say what becomes of a result that its integer type cannot hold");
      }
      set_integer_result(result, i, pixels[i], image, passes);
    }
  }
  return result;
}

}  // namespace opcert
