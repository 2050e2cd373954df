#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>

#include "conformance/mutants/ports/mutant.h"
#include "reference/ops/window/geometry.h"

// Convolutions and poolings.
namespace opcert::mutants {
namespace {

using Integers = std::vector<int64_t>;

bool is_padded_automatically(Call& call, std::string_view mode = "SAME") {
  return attribute<std::string>(call, "auto_pad", "").starts_with(mode);
}

// Between two tensors that fit the node. It leaves out what auto_pad would add.
Windows plain_windows(Call& call, const Shape& image, const Shape& kernel, const Shape& output) {
  const size_t rank = image.size() - 2;
  const Integers strides = attribute(call, "strides", Integers(rank, 1));
  const Integers dilations = attribute(call, "dilations", Integers(rank, 1));
  const Integers pads = attribute(call, "pads", Integers(2 * rank, 0));
  Windows windows;
  for (size_t i = 0; i < rank; ++i) {
    windows.axes.push_back({image[i + 2], kernel[kernel.size() - rank + i], strides[i], dilations[i], pads[i],
                            pads[rank + i], output[i + 2]});
  }
  return windows;
}

struct ConvStyle {
  Precision accumulator = Precision::float32;
  Precision multiplier_inputs = Precision::float32;
};

// The bias starts the sum, and the terms follow from the last to the first, each by a fused multiply-add.
Run convolving(ConvStyle style) {
  return altering([style](Call& call, Value& output) {
    if (is_padded_automatically(call)) return;
    const Tensor& x = operand(call, 0);
    const Tensor& w = operand(call, 1);
    Tensor& y = output.tensor;
    const Windows windows = plain_windows(call, x.shape(), w.shape(), y.shape());
    const int64_t image_size = element_count(windows.each(&WindowAxis::length));
    const int64_t kernel_size = windows.kernel_size();
    const int64_t width = y.dim(1) / attribute<int64_t>(call, "group", 1);
    const FloatFormat& narrow = float_format(style.multiplier_inputs);
    for_each_window(windows, y.shape(), false, [&](const WindowSite& site) {
      Real sum = find_operand(call, 2) != nullptr ? operand(call, 2).real(site.channel) : 0;
      for (int64_t c = w.dim(1) - 1; c >= 0; --c) {
        const int64_t image = (site.batch * x.dim(1) + site.channel / width * w.dim(1) + c) * image_size;
        for (auto tap = site.taps.rbegin(); tap != site.taps.rend(); ++tap) {
          const Real weight = narrow.round(w.real((site.channel * w.dim(1) + c) * kernel_size + tap->kernel));
          sum =
              float_format(style.accumulator).round(sum + narrow.round(x.real(image + tap->source)) * weight);
        }
      }
      y.set_real(site.offset, sum);
    });
  });
}

// Winograd's F(2x2, 3x3) in float: Y = A^T [(G g G^T) . (B^T d B)] A.
using Tile = std::array<std::array<float, 4>, 4>;
constexpr Tile kWinogradG{{{1, 0, 0}, {0.5, 0.5, 0.5}, {0.5, -0.5, 0.5}, {0, 0, 1}}};
constexpr Tile kWinogradBt{{{1, 0, -1, 0}, {0, 1, 1, 0}, {0, -1, 1, 0}, {0, 1, 0, -1}}};
constexpr Tile kWinogradAt{{{1, 1, 1, 0}, {0, 1, -1, -1}}};

// t * tile * t^T
Tile transformed(const Tile& t, Tile tile) {
  for (int side = 0; side < 2; ++side) {
    Tile turned{};
    for (int i = 0; i < 16; ++i) {
      for (int k = 0; k < 4; ++k) turned[i % 4][i / 4] += t[i / 4][k] * tile[k][i % 4];
    }
    tile = turned;
  }
  return tile;
}

// Zeros where it leaves the image.
Tile tile_at(const Tensor& tensor, int64_t n, int64_t c, int64_t top, int64_t left) {
  Tile tile{};
  for (int64_t row = std::max<int64_t>(top, 0); row < std::min(top + 4, tensor.dim(2)); ++row) {
    for (int64_t column = std::max<int64_t>(left, 0); column < std::min(left + 4, tensor.dim(3)); ++column)
      tile[row - top][column - left] = static_cast<float>(
          tensor.real(((n * tensor.dim(1) + c) * tensor.dim(2) + row) * tensor.dim(3) + column));
  }
  return tile;
}

void convolve_by_winograd(Call& call, Value& output) {
  const Tensor& x = operand(call, 0);
  const Tensor& w = operand(call, 1);
  Tensor& y = output.tensor;
  if (x.rank() != 4) return;
  Windows windows = plain_windows(call, x.shape(), w.shape(), y.shape());
  if (is_padded_automatically(call)) windows.axes[0].pad_begin = windows.axes[1].pad_begin = 1;
  if (!std::ranges::all_of(windows.axes, [](const WindowAxis& a) {
        return a.kernel == 3 && a.stride == 1 && a.dilation == 1;
      }))
    return;
  const int64_t width = y.dim(1) / attribute<int64_t>(call, "group", 1);
  for_each_index({y.dim(0), y.dim(1), (y.dim(2) + 1) / 2, (y.dim(3) + 1) / 2}, [&](const Index& at, int64_t) {
    Tile sum{};
    for (int64_t c = 0; c < w.dim(1); ++c) {
      const Tile filter = transformed(kWinogradG, tile_at(w, at[1], c, 0, 0));
      const Tile pixels = transformed(
          kWinogradBt, tile_at(x, at[0], at[1] / width * w.dim(1) + c, windows.axes[0].position(2 * at[2], 0),
                               windows.axes[1].position(2 * at[3], 0)));
      for (int i = 0; i < 16; ++i) sum[i / 4][i % 4] += filter[i / 4][i % 4] * pixels[i / 4][i % 4];
    }
    const Tile result = transformed(kWinogradAt, sum);
    const Real bias = find_operand(call, 2) != nullptr ? operand(call, 2).real(at[1]) : 0;
    for (int i = 0; i < 4; ++i) {
      const Index place{at[0], at[1], 2 * at[2] + i / 2, 2 * at[3] + i % 2};
      if (place[2] < y.dim(2) && place[3] < y.dim(3))
        y.set_real(offset_of(place, y.shape()), result[i / 2][i % 2] + bias);
    }
  });
}

// Replaces each pooled element by what `reduce` makes of the pixels in its window.
Run pooling(const std::function<Real(Call&, const std::vector<Real>&)>& reduce) {
  return altering([reduce](Call& call, Value& output) {
    if (is_padded_automatically(call) || attribute<int64_t>(call, "count_include_pad", 0) == 1) return;
    const Tensor& x = operand(call, 0);
    Tensor& y = output.tensor;
    const Windows windows =
        plain_windows(call, x.shape(), attribute(call, "kernel_shape", Integers()), y.shape());
    const int64_t image_size = element_count(windows.each(&WindowAxis::length));
    for_each_window(windows, y.shape(), false, [&](const WindowSite& site) {
      std::vector<Real> pixels(site.taps.size());
      std::ranges::transform(site.taps, pixels.begin(), [&](const WindowTap& tap) {
        return x.real((site.batch * x.dim(1) + site.channel) * image_size + tap.source);
      });
      y.set_real(site.offset, reduce(call, pixels));
    });
  });
}

Real mean_of_scaled_halves(Call&, const std::vector<Real>& pixels) {
  const FloatFormat& half = float_format(ElementType::float16);
  Real sum = 0;
  for (const Real pixel : pixels)
    sum = half.round(sum + half.round(pixel * half.round(Real{1} / pixels.size())));
  return sum;
}

Real norm_by_exp2_in_bfloat16(Call& call, const std::vector<Real>& pixels) {
  const FloatFormat& format = float_format(ElementType::bfloat16);
  const auto raised = [&](Real x, Real power) {
    return format.round(std::exp2(format.round(format.round(power) * format.round(std::log2(std::fabs(x))))));
  };
  const auto p = static_cast<Real>(attribute<int64_t>(call, "p", 2));
  Real sum = 0;
  for (const Real pixel : pixels) sum = format.round(sum + raised(pixel, p));
  return raised(sum, 1 / p);
}

Real norm_of_signed_powers(Call& call, const std::vector<Real>& pixels) {
  const auto p = static_cast<Real>(attribute<int64_t>(call, "p", 2));
  Real sum = 0;
  for (const Real pixel : pixels) sum += std::pow(pixel, p);
  return std::pow(std::fabs(sum), 1 / p);
}

void pair_the_pads(Call& call) {
  const Integers pads = attribute(call, "pads", Integers());
  if (pads.size() == 4) node_of(call).set("pads", Integers{pads[0], pads[2], pads[1], pads[3]});
}

// Keeps the lengths that SAME asks for, but works the padding out from the kernel's cells alone.
void pad_same_without_dilation(Call& call) {
  if (!is_padded_automatically(call, "SAME_UPPER")) return;
  const Shape output = nominal_outputs(call.model, call.inputs)[0].tensor.shape();
  Windows windows = plain_windows(call, operand(call, 0).shape(), operand(call, 1).shape(), output);
  for (WindowAxis& axis : windows.axes) {
    axis.pad_begin = std::max<int64_t>(axis.span() - axis.extent() + axis.kernel - axis.length, 0) / 2;
    axis.pad_end = std::max<int64_t>(axis.span() - axis.length - axis.pad_begin, 0);
  }
  node_of(call).erase("auto_pad");
  node_of(call).set("pads", windows.each(&WindowAxis::pad_end, windows.each(&WindowAxis::pad_begin)));
}

void shift_overhanging_windows(Call& call) {
  if (attribute<int64_t>(call, "ceil_mode", 0) == 0 || is_padded_automatically(call) ||
      is_padded_automatically(call, "VALID"))
    return;
  const Shape output = nominal_outputs(call.model, call.inputs)[0].tensor.shape();
  Windows windows =
      plain_windows(call, operand(call, 0).shape(), attribute(call, "kernel_shape", Integers()), output);
  for (WindowAxis& axis : windows.axes) {
    const int64_t overhang = std::max<int64_t>(axis.span() - axis.length - axis.pad_begin - axis.pad_end, 0);
    axis.pad_begin += overhang / 2;
    axis.pad_end += overhang - overhang / 2;
  }
  node_of(call).set("pads", windows.each(&WindowAxis::pad_end, windows.each(&WindowAxis::pad_begin)));
}

// Fills an operand with copies of its first `period` elements.
void repeat_start(Tensor* tensor, int64_t period) {
  for (int64_t i = period; tensor != nullptr && period > 0 && i < tensor->size(); ++i)
    tensor->set_raw(i, std::string(tensor->raw(i % period)));
}

void drop_channels_beyond_whole_vectors(Call& call) {
  Tensor& w = operand(call, 1);
  if (w.dim(1) < 16) return;
  for_each_index(w.shape(), [&](const Index& index, int64_t i) {
    if (index[1] >= w.dim(1) / 16 * 16) w.set_real(i, 0);
  });
}

void round_ties_up(Call& call) {
  Tensor& y_scale = operand(call, 6);
  y_scale.set_real(0, y_scale.real(0) * (1 - FLT_EPSILON / 2));
}

void index_within_the_channel(Call& call, Values& outputs) {
  const Tensor& x = operand(call, 0);
  if (outputs.size() < 2 || x.size() == 0) return;
  const int64_t image_size = x.size() / x.dim(0) / x.dim(1);
  map_elements(outputs[1].tensor, [&](Real index) { return std::fmod(index, image_size); });
}

void carry_only_the_input(Call& call, Values& outputs) {
  Tensor& state = outputs[1].tensor;
  for (int64_t i = 0; i < state.size(); ++i) {
    if (i % state.dim(2) < state.dim(2) - operand(call, 0).dim(2)) state.set_real(i, 0);
  }
}

const DefineMutants<Kind::wrong> kWrong({
    {"conv-valid-pads-as-same", "Conv",
     mistaking("auto_pad", std::string("VALID"), std::string("SAME_UPPER")), "float", "11"},
    {"conv-same-forgets-the-dilation", "Conv", misreading(pad_same_without_dilation), "float", "11"},
    {"conv-drops-the-channel-tail", "Conv", misreading(drop_channels_beyond_whole_vectors), "float16", "11"},
    {"conv-multiplies-in-undeclared-tf32", "Conv", convolving({.multiplier_inputs = Precision::tf32}),
     "float", "11"},
    {"conv-accumulates-narrower-than-declared", "Conv", convolving({.accumulator = Precision::float16}),
     "float16", "11", R"({"default": {"accumulator": "float"}})"},
    {"conv-winograd-undeclared", "Conv", altering(convolve_by_winograd), "float", "11"},
    {"convtranspose-reuses-the-first-groups-bias", "ConvTranspose",
     misreading([](Call& call) { repeat_start(find_operand(call, 2), operand(call, 1).dim(1)); }), "float",
     "11"},
    {"convinteger-has-one-weight-zero-point", "ConvInteger",
     misreading([](Call& call) { repeat_start(find_operand(call, 3), 1); }), "uint8", "10"},
    {"qlinearconv-rounds-ties-away", "QLinearConv", misreading(round_ties_up), "uint8", "10"},
    {"deformconv-narrows-offsets-to-16-bits", "DeformConv",
     changing_operand(2, [](Real offset) { return std::fmod(offset, 0x1p16L); }), "float", "19"},
    {"causalconvwithstate-forgets-the-past-after-a-short-input", "CausalConvWithState",
     altering_all(carry_only_the_input), "float", "27"},
    {"averagepool-ceil-shifts-the-windows", "AveragePool", misreading(shift_overhanging_windows), "float",
     "19"},
    {"averagepool-valid-forgets-the-dilation", "AveragePool", misreading([](Call& call) {
       if (is_padded_automatically(call, "VALID")) node_of(call).erase("dilations");
     }),
     "float", "19"},
    {"lppool-omits-the-absolute-value", "LpPool", pooling(norm_of_signed_powers), "float", "18"},
    {"maxpool-same-lower-is-upper", "MaxPool",
     mistaking("auto_pad", std::string("SAME_LOWER"), std::string("SAME_UPPER")), "float", "12"},
    {"maxpool-reads-pads-in-pairs", "MaxPool", misreading(pair_the_pads), "float", "12"},
    {"maxpool-indices-restart-in-each-channel", "MaxPool", altering_all(index_within_the_channel), "float",
     "8"},
    {"maxpool-starts-from-the-lowest-finite-value", "MaxPool", altering([](Call&, Value& output) {
       map_elements(output.tensor, [](Real x) { return x == -kInfinity ? -FLT_MAX : x; });
     }),
     "float", "12"},
    {"globalmaxpool-gives-rank-4", "GlobalMaxPool", altering([](Call&, Value& output) {
       output.tensor = output.tensor.reshaped({output.tensor.dim(0), output.tensor.dim(1), 1, 1});
     }),
     "float", "7"},
});

const DefineMutants<Kind::right> kRight({
    {"conv-winograd-as-declared", "Conv", altering(convolve_by_winograd), "float", "11",
     R"({"default": {"transform_convolution": true}})"},
    {"conv-backwards-fused-in-float16", "Conv", convolving({.accumulator = Precision::float16}), "float16",
     "11"},
    {"averagepool-scales-each-term-in-float16", "AveragePool", pooling(mean_of_scaled_halves), "float16",
     "19"},
    {"lppool-by-exp2-in-bfloat16", "LpPool", pooling(norm_by_exp2_in_bfloat16), "bfloat16", "22"},
});

}  // namespace
}  // namespace opcert::mutants
