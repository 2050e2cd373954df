#include "reference/ops/window/convolution.h"

#include <algorithm>

#include "reference/accuracy/number.h"
#include "reference/accuracy/sum.h"

namespace opcert {
namespace {

// How much larger than its operands the steps of a transform may be: 100 in Winograd's F(4x4, 3x3).
constexpr Real kTransformGrowth = 128;

// What holds for all outputs of one filter.
struct FilterTraits {
  bool is_finite = true;
  // The sum of the terms' magnitudes, were every input as large as the largest.
  Real transform_size = 0;
};

Real size_of(const Bounded& number) { return number.is_finite() ? number.magnitude() : kInfinity; }

std::vector<FilterTraits> traits_of(const Arithmetic& arithmetic, const std::vector<Bounded>& x,
                                    const std::vector<Bounded>& w, const FilterBank& bank,
                                    int64_t kernel_size) {
  // A transform's steps may underflow where the products would not.
  const Real least = arithmetic.format().smallest_normal() / arithmetic.format().epsilon();
  Real largest = least;
  for (const Bounded& pixel : x) largest = std::max(largest, size_of(pixel));
  std::vector<FilterTraits> all(bank.filters);
  for (int64_t filter = 0; filter < bank.filters; ++filter) {
    Real weights = 0;
    for (int64_t i = 0; i < bank.depth * kernel_size; ++i)
      weights +=
          std::max(least, size_of(w[bank.kernel(filter, i / kernel_size) * kernel_size + i % kernel_size]));
    const bool may_overflow =
        kTransformGrowth * std::max({largest, weights, largest * weights}) > arithmetic.format().largest();
    all[filter] = {std::isfinite(weights), may_overflow ? kInfinity : largest * weights};
  }
  return all;
}

Outputs conv(const Node& node, const Inputs& in) {
  const Expected& x = in.tensor(0);
  const Expected& w = in.tensor(1);
  const Shape image = image_shape_of(x, "X");
  const Windows windows = windows_over_image(node, image, kernel_shape_of(node, w));
  const FilterBank bank(x, w, node.at_least("group", 1));
  return {convolve(node.arithmetic(x.type()), x, w, bias_of(in, 2, bank), bank, windows)};
}

Outputs conv_transpose(const Node& node, const Inputs& in) {
  const Expected& x = in.tensor(0);
  const Expected& w = in.tensor(1);
  const Shape image = image_shape_of(x, "X");
  const Windows windows = image_under_windows(node, image, kernel_shape_of(node, w));
  const FilterBank bank(x, w, node.at_least("group", 1), true);
  for (const WindowAxis& axis : windows.axes) {
    require(axis.length >= 0, "the pads take away more than the output has");
    if (axis.length == 0) node.mark_unfair("the pads take away the whole output");
  }
  return {convolve(node.arithmetic(x.type()), x, w, bias_of(in, 2, bank), bank, windows)};
}

// Positions `first` to `first + length` of the past state followed by the input. No state stands for zeros.
Expected causal_history(const Expected* past, const Expected& x, int64_t carried, int64_t first,
                        int64_t length) {
  Expected part(x.type(), {x.dim(0), x.dim(1), length});
  for (int64_t i = 0; i < part.size(); ++i) {
    const int64_t row = i / length;
    const int64_t position = first + i % length;
    if (position >= carried) {
      part.copy(i, x, row * x.dim(2) + position - carried);
    } else if (past != nullptr) {
      part.copy(i, *past, row * carried + position);
    }
  }
  return part;
}

Outputs causal_conv_with_state(const Node& node, const Inputs& in) {
  static constexpr Rule kCarriesTheEnd{
      "present_state is the last k - 1 positions of past_state, or of zeros, followed by the input."};
  const Expected& x = in.tensor(0);
  const Expected& w = in.tensor(1);
  const Expected* past = in.has(3) ? &in.tensor(3) : nullptr;
  const bool has_silu = node.one_of("activation", {"none", "silu", "swish"}) != "none";
  require(x.rank() == 3, "the input must have 3 axes, not the shape {}", to_text(x.shape()));
  require(w.rank() == 3 && w.dim(0) == x.dim(1) && w.dim(1) == 1 && w.dim(2) > 0,
          "the weight must have the shape [{}, 1, k], not {}", x.dim(1), to_text(w.shape()));
  const int64_t length = x.dim(2);
  const int64_t carried = w.dim(2) - 1;
  const Shape state{x.dim(0), x.dim(1), carried};
  require(past == nullptr || past->shape() == state, "past_state must have the shape {}", to_text(state));
  check_element_count(std::max(length, carried));
  if (x.dim(1) == 0) raise<NoExpectation>("without channels, its Conv would have no groups");

  const int64_t padding = past != nullptr ? 0 : carried;
  const Expected joined = causal_history(past, x, carried, padding, carried + length - padding);
  const Windows windows{
      {{.length = joined.dim(2), .kernel = w.dim(2), .pad_begin = padding, .windows = length}}};
  const FilterBank bank(x, w, x.dim(1));
  const Arithmetic arithmetic = node.arithmetic(x.type());
  Expected y = convolve(arithmetic, joined, w, bias_of(in, 2, bank), bank, windows);
  for (int64_t i = 0; has_silu && i < y.size(); ++i) {
    const Number sum(arithmetic, *y.bound(i));
    y.set(i, sum * sigmoid(sum));
  }
  Expected present = causal_history(past, x, carried, length, carried);
  for (int64_t i = 0; i < present.size(); ++i) present.set_rule(i, kCarriesTheEnd);
  return {y, present};
}

const DefineOperators kConvolutions({
    {.name = "Conv",
     .versions = {1, 11, 22},
     .evaluate = conv,
     .shape_rule =
         {"Conv gives [N, M, ...], with floor((length + pads - dilated kernel) / stride) + 1 positions on "
          "each axis, or ceil(length / stride) under auto_pad=SAME."},
     .value_rule =
         {"Each output of Conv is the bias plus the products of a filter with a window of its group's "
          "zero-padded channels."}},
    {.name = "ConvTranspose",
     .versions = {1, 11, 22},
     .evaluate = conv_transpose,
     .shape_rule =
         {"ConvTranspose gives output_shape, or length * stride under auto_pad=SAME, or else stride * "
          "(length - 1) + output_padding + dilated kernel - pads."},
     .value_rule =
         {"ConvTranspose adds each input times its kernel into the output, a stride apart, crops the pads "
          "and adds each channel's bias."}},
    {.name = "CausalConvWithState",
     .versions = {27},
     .evaluate = causal_conv_with_state,
     .shape_rule = {"CausalConvWithState gives the input's shape, and a state of [batch, channels, k - 1]."},
     .value_rule =
         {"CausalConvWithState convolves each channel, after past_state or zeros, with its own kernel, adds "
          "the bias and applies the activation."}},
});

}  // namespace

FilterBank::FilterBank(const Expected& x, const Expected& w, int64_t group, bool is_transposed)
    : transposed(is_transposed), depth(x.dim(1) / group) {
  require(x.dim(1) % group == 0, "{} channels cannot be divided into {} groups", x.dim(1), group);
  require(transposed ? w.dim(0) == x.dim(1) : w.dim(1) == depth,
          "weights of shape {} do not fit {} channels in {} groups", to_text(w.shape()), x.dim(1), group);
  filters = transposed ? element_count({w.dim(1), group}) : w.dim(0);
  require(filters % group == 0, "{} filters cannot be divided into {} groups", filters, group);
  filters_per_group = filters / group;
  check_element_count(std::max(filters, depth));
}

const Expected* bias_of(const Inputs& in, size_t index, const FilterBank& bank) {
  if (!in.has(index)) return nullptr;
  const Expected& bias = in.tensor(index);
  require(bias.shape() == Shape{bank.filters}, "the bias must have the shape [{}], not {}", bank.filters,
          to_text(bias.shape()));
  return &bias;
}

Expected convolve(const Arithmetic& arithmetic, const Expected& x, const Expected& w, const Expected* bias,
                  const FilterBank& bank, const Windows& windows) {
  Expected y(x.type(), windows.each(bank.transposed ? &WindowAxis::length : &WindowAxis::windows,
                                    {x.dim(0), bank.filters}));
  windows.check_work_of(static_cast<Real>(y.size()) * bank.depth);
  const std::vector<Bounded> pixels = x.numbers();
  const std::vector<Bounded> weights = w.numbers();
  const int64_t image_size = element_count(image_shape_of(x, "X"));
  const int64_t kernel_size = windows.kernel_size();
  const std::vector<FilterTraits> traits = traits_of(arithmetic, pixels, weights, bank, kernel_size);
  for_each_window(windows, y.shape(), bank.transposed, [&](const WindowSite& site) {
    const int64_t filter = site.channel;
    Sum sum(arithmetic);
    for (int64_t c = 0; c < bank.depth; ++c) {
      const int64_t image = (site.batch * x.dim(1) + bank.channel(filter, c)) * image_size;
      const int64_t kernel = bank.kernel(filter, c) * kernel_size;
      for (const WindowTap& tap : site.taps)
        sum.add_product(pixels[image + tap.source], weights[kernel + tap.kernel]);
    }
    const Bounded offset = bias != nullptr ? bias->number(filter) : Bounded::exactly(0);
    if (bias != nullptr) sum.add_bias(offset);
    if (arithmetic.transforms_convolutions())
      sum.assume_transform(traits[filter].transform_size + size_of(offset), bank.depth * kernel_size);
    Bounded total = sum.total();
    // A port may skip the padding, or multiply its zeros by the weights.
    total.may_be_nan |= !traits[filter].is_finite && std::ssize(site.taps) < kernel_size;
    y.set(site.offset, total);
  });
  return y;
}

}  // namespace opcert
