#include <algorithm>

#include "reference/ops/common/quantize.h"
#include "reference/ops/window/convolution.h"

namespace opcert {
namespace {

constexpr Rule kTiesToEven{
    "QLinearConv names no rounding; by convention a tie goes to the even integer before the zero "
    "point is added, as in QuantizeLinear.",
    Standing::convention};

// A scale or a zero point: a scalar or, if `filters` is given, possibly one for each filter.
void check_parameter(const Node& node, const Expected& parameter, std::string_view name,
                     std::optional<int64_t> filters = {}) {
  if (parameter.rank() == 0 || (filters && parameter.shape() == Shape{*filters})) return;
  require(parameter.shape() == Shape{1}, "input '{}' cannot have the shape {}", name,
          to_text(parameter.shape()));
  node.allow_refusal("a list of one element is commonly taken for a scalar, but the text does not say so");
}

// The elements less their zero point, of which there may be one for each index of the first axis.
std::vector<int64_t> centred(const Inputs& in, size_t data, size_t zero_point) {
  std::vector<int64_t> values = in.exact(data).integers();
  if (!in.has(zero_point) || values.empty()) return values;
  const std::vector<int64_t> zeros = in.exact(zero_point).integers();
  const size_t run = values.size() / zeros.size();
  for (size_t i = 0; i < values.size(); ++i) values[i] -= zeros[i / run];
  return values;
}

// Where an operator has its operands.
struct Operands {
  size_t x, x_zero_point, w, w_zero_point;
};

// The sums of products, in a type that they cannot overflow. Padding adds nothing to them.
Tensor accumulate(const Node& node, const Inputs& in, const Operands& at) {
  const Expected& x = in.tensor(at.x);
  const Shape image = image_shape_of(x, "x");
  const Windows windows = windows_over_image(node, image, kernel_shape_of(node, in.tensor(at.w)));
  const FilterBank bank(x, in.tensor(at.w), node.at_least("group", 1));
  if (in.has(at.x_zero_point)) check_parameter(node, in.tensor(at.x_zero_point), "x_zero_point");
  if (in.has(at.w_zero_point))
    check_parameter(node, in.tensor(at.w_zero_point), "w_zero_point", bank.filters);

  Tensor sums(ElementType::int64, windows.each(&WindowAxis::windows, {x.dim(0), bank.filters}));
  windows.check_work_of(static_cast<Real>(sums.size()) * bank.depth);
  const std::vector<int64_t> pixels = centred(in, at.x, at.x_zero_point);
  const std::vector<int64_t> weights = centred(in, at.w, at.w_zero_point);
  const int64_t image_size = element_count(image);
  const int64_t kernel_size = windows.kernel_size();
  for_each_window(windows, sums.shape(), false, [&](const WindowSite& site) {
    int64_t sum = 0;
    for (int64_t c = 0; c < bank.depth; ++c) {
      const int64_t plane = (site.batch * x.dim(1) + bank.channel(site.channel, c)) * image_size;
      const int64_t kernel = bank.kernel(site.channel, c) * kernel_size;
      for (const WindowTap& tap : site.taps) sum += pixels[plane + tap.source] * weights[kernel + tap.kernel];
    }
    sums.set_integer(site.offset, sum);
  });
  return sums;
}

Outputs conv_integer(const Node& node, const Inputs& in) {
  const Tensor sums = accumulate(node, in, {.x = 0, .x_zero_point = 2, .w = 1, .w_zero_point = 3});
  Expected y(ElementType::int32, sums.shape());
  for (int64_t i = 0; i < y.size(); ++i) y.set_integer(i, sums.integer(i));
  return {y};
}

// The scale at `index`, whose zero point is the next input.
std::vector<Number> scales_at(const Node& node, const Inputs& in, size_t index, const Arithmetic& arithmetic,
                              std::optional<int64_t> filters = {}) {
  const std::string& name = node.schema().inputs[index].name;
  check_parameter(node, in.tensor(index), name, filters);
  require(in.tensor(index).shape() == in.tensor(index + 1).shape(),
          "'{}' and its zero point must have the same shape", name);
  std::vector<Number> scales = numbers_of(in.tensor(index), arithmetic);
  if (!std::ranges::all_of(
          scales, [](const Number& scale) { return scale.value() > 0 && std::isfinite(scale.value()); }))
    node.mark_unfair("the text gives no meaning to a scale that is not a positive number");
  return scales;
}

Outputs qlinear_conv(const Node& node, const Inputs& in) {
  const Tensor sums = accumulate(node, in, {.x = 0, .x_zero_point = 2, .w = 3, .w_zero_point = 5});
  const FilterBank bank(in.tensor(0), in.tensor(3), node.attr<int64_t>("group"));
  const Arithmetic arithmetic = node.arithmetic(ElementType::float32);
  const Number x_scale = scales_at(node, in, 1, arithmetic)[0];
  const std::vector<Number> w_scales = scales_at(node, in, 4, arithmetic, bank.filters);
  const Number y_scale = scales_at(node, in, 6, arithmetic)[0];
  const Tensor& y_zero_point = in.exact(7);
  const Tensor* bias = bias_of(in, 8, bank) != nullptr ? &in.exact(8) : nullptr;

  Expected y(y_zero_point.type(), sums.shape());
  const int64_t image_size = element_count(image_shape_of(y, "y"));
  for (int64_t i = 0; i < y.size(); ++i) {
    const int64_t filter = i / image_size % bank.filters;
    const Integer sum = sums.integer(i) + (bias != nullptr ? bias->integer(filter) : 0);
    const Number real = rescaled(sum, x_scale, w_scales[w_scales.size() == 1 ? 0 : filter], y_scale);
    y.set(i, quantized(real, y_zero_point.integer(0), y.type()));
    if (real.range().is_point() && real.value() - std::floor(real.value()) == 0.5L)
      y.set_rule(i, kTiesToEven);
    if (sum < INT32_MIN || sum > INT32_MAX) y.leave_open(i);
  }
  return {y};
}

const DefineOperators kIntegerConvolutions({
    {.name = "ConvInteger",
     .versions = {10},
     .evaluate = conv_integer,
     .shape_rule = {"ConvInteger gives int32 in the shape that Conv would."},
     .value_rule = {"ConvInteger is the exact convolution of x and w, each less its zero point; padding adds "
                    "nothing."}},
    {.name = "QLinearConv",
     .versions = {10},
     .evaluate = qlinear_conv,
     .shape_rule = {"QLinearConv gives the type of y_zero_point in the shape that Conv would."},
     .value_rule = {"QLinearConv multiplies the exact integer convolution plus the bias by x_scale * w_scale "
                    "/ y_scale, "
                    "rounds to nearest, adds y_zero_point and saturates."}},
});

}  // namespace
}  // namespace opcert
