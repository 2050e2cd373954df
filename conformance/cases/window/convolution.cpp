#include <algorithm>
#include <array>
#include <cmath>

#include "conformance/cases/common/strategies.h"
#include "conformance/cases/common/summands.h"
#include "conformance/cases/window/windows.h"

namespace opcert {
namespace {

using Integers = std::vector<int64_t>;

struct Layer {
  DrawnWindows windows;
  bool transposed = false;
  int64_t batch = 1;
  int64_t groups = 1;
  // The input channels and the filters of one group.
  int64_t depth = 1;
  int64_t width = 1;

  int64_t filters() const { return groups * width; }
  int64_t terms() const { return depth * windows.kernel_size(); }
  Shape x_shape() const {
    return windows.each(transposed ? &WindowAxis::windows : &WindowAxis::length, {batch, groups * depth});
  }
  Shape w_shape() const {
    return windows.each(&WindowAxis::kernel,
                        transposed ? Shape{groups * depth, width} : Shape{filters(), depth});
  }
};

// Ports keep kernels of their own for these, mostly when the channels fill whole vectors.
Layer model_layer(Draft& draft, bool transposed) {
  enum Kind { pointwise, dense, depthwise, grouped, stem };
  const bool large = draft.is(Theme::large);
  const Kind kind = large ? draft.pick("layer", {pointwise, dense, depthwise})
                          : draft.pick("layer", {pointwise, dense, dense, depthwise, grouped, stem});
  int64_t kernel = kind == pointwise ? 1 : kind == stem ? draft.pick("kernel", {3, 7}) : 3;
  if (kind == depthwise && !large) kernel = draft.pick("kernel", {3, 3, 5});
  const int64_t stride = kind == stem || draft.one_in("halves", transposed ? 2 : 3) ? 2 : 1;
  if (transposed && stride == 2) kernel = draft.pick("upsampling kernel", {2, 3, 4});
  const int64_t pad = kernel <= 3 && draft.one_in("unpadded", 5) ? 0 : (kernel - 1) / 2;
  Layer layer{model_windows(draft, kernel, stride, pad, transposed), transposed};
  const auto channels = [&] {
    return large                              ? 10
           : kernel == 1 || kind == depthwise ? draft.pick("channels", {8, 16, 32})
                                              : draft.pick("channels", {8, 16});
  };
  layer.batch = kind != dense && !large && draft.one_in("batched", 3) ? 2 : 1;
  layer.groups = kind == depthwise ? channels() : kind == grouped ? 2 : 1;
  if (kind == depthwise) return layer;
  layer.depth = kind == stem ? 3 : kind == grouped ? 8 : channels();
  layer.width = large && kind == dense ? 2 : kind == grouped ? 8 : channels();
  return layer;
}

Layer any_layer(Draft& draft, WindowStyle style) {
  enum Tail { in_the_image, in_the_depth, in_the_width, in_the_groups };
  const bool tails = draft.is(Theme::tails);
  const Tail tail = !tails ? in_the_image
                    : style.short_axes
                        ? draft.pick("tail in", {in_the_depth, in_the_width, in_the_groups})
                        : draft.pick("tail in", {in_the_image, in_the_depth, in_the_width, in_the_groups});
  style.short_axes = tail != in_the_image;
  Layer layer{any_windows(draft, style), style.transposed};
  const int64_t most = tails || layer.windows.axes.size() == 3 ? 2 : 3;
  layer.batch = tails ? 1 : draft.between("batch", 1, 2);
  layer.groups = draft.one_in("grouped", 2) ? draft.between("groups", 2, most) : 1;
  layer.depth = draft.between("depth", 1, most);
  layer.width = draft.between("width", 1, most);
  if (tail == in_the_depth) layer.depth = draft.tail_length();
  if (tail == in_the_width) layer.width = draft.tail_length();
  if (tail == in_the_groups) {
    layer.groups = draft.tail_length();
    layer.depth = 1;
  }
  if (draft.is(Theme::exact) && layer.windows.axes.size() < 3 && !style.short_axes) {
    layer.depth = std::max(
        layer.depth, contraction_length(draft) / layer.windows.kernel_size() / layer.groups / layer.batch);
  }
  if (draft.is(Theme::empty))
    layer.*draft.pick("none", {&Layer::batch, &Layer::batch, &Layer::depth, &Layer::width}) = 0;
  return layer;
}

void write_layer(Draft& draft, const Layer& layer) {
  write_windows(draft, layer.windows);
  draft.attribute_or_default("group", layer.groups);
  if (!draft.one_in("kernel_shape is inferred", 3))
    draft.attribute("kernel_shape", layer.windows.each(&WindowAxis::kernel));
}

Layer drawn_layer(Draft& draft, bool transposed) {
  return draft.is(Theme::typical) || draft.is(Theme::large) ? model_layer(draft, transposed)
                                                            : any_layer(draft, {.transposed = transposed});
}

// The floating-point operands of sums with a number of terms. Where rounding would leave such a sum without a
// useful bound, they are whole numbers on which no order of summation rounds.
class Summands {
 public:
  Summands(Draft& draft, int64_t terms)
      : draft_(draft),
        terms_(terms),
        whole_(draft.is(Theme::exact) ||
               (terms > affordable_terms(draft.type()) && !draft.is(Theme::special))) {}

  Tensor pixels(std::string_view label, const Shape& shape) const {
    if (whole_) return on_a_grid(draft_, label, shape, 3);
    const bool special = draft_.is(Theme::special) && !draft_.one_in(std::string(label) + " is ordinary", 4);
    return draft_.filled(label, draft_.type(), shape, special ? Fill::few_special : Fill::ordinary);
  }

  Tensor weights(const Shape& shape) const {
    // A product of whole operands averages 3 in size, and the type counts exactly up to 2 / epsilon.
    const auto exact_terms = static_cast<int64_t>(0.4L / float_format(draft_.type()).epsilon());
    if (whole_) return thinned_out(draft_, pixels("W", shape), exact_terms, terms_);
    const bool special = draft_.is(Theme::special) && draft_.one_in("W is special", 4);
    return thinned_out(draft_,
                       draft_.filled("W", draft_.type(), shape, special ? Fill::few_special : Fill::ordinary),
                       affordable_terms(draft_.type()), terms_);
  }

 private:
  Draft& draft_;
  int64_t terms_;
  bool whole_;
};

// Outliers, which a pruned weight hides from a direct convolution but not from a transform.
Tensor with_outliers(Draft& draft, Tensor x, int64_t one_in) {
  Random random = draft.random("outliers");
  for (int64_t i = 0; i < x.size(); ++i) {
    if (random.below(one_in) == 0) x.set_real(i, x.real(i) * 0x1p14L);
  }
  return x;
}

// Weights are mostly constants, which ports pack ahead of time.
void float_inputs(Draft& draft, const Layer& layer) {
  const Summands summands(draft, layer.terms());
  const Tensor x = summands.pixels("X", layer.x_shape());
  const Tensor w = summands.weights(layer.w_shape());
  const bool pruned = draft.is(Theme::typical) && bits_of(draft.type()) > 16 && !draft.one_in("dense", 3);
  draft.input(pruned ? with_outliers(draft, x, 2 * layer.terms()) : x);
  draft.setting(pruned ? thinned_out(draft, w, 1, 2) : w);
  if (gives_input(draft, "B")) draft.setting(summands.pixels("B", {layer.filters()}));
  trim_omitted_inputs(draft);
}

void conv(Draft& draft) {
  const Layer layer = drawn_layer(draft, false);
  write_layer(draft, layer);
  float_inputs(draft, layer);
}

void conv_transpose(Draft& draft) {
  const Layer layer = drawn_layer(draft, true);
  write_layer(draft, layer);
  const bool padded = draft.one_in("pads the output", layer.windows.is_same() ? 5 : 2);
  const bool shaped = layer.windows.auto_pad != "VALID" && draft.one_in("names the shape", 3);
  Integers output_padding;
  Integers output_shape;
  for (const WindowAxis& axis : layer.windows.axes) {
    output_padding.push_back(padded ? draft.between("output_padding", 0, axis.stride - 1) : 0);
    // Up to the longest image that Conv would give this many windows.
    if (shaped)
      output_shape.push_back(std::max(
          axis.windows, axis.span() + axis.stride - 1 - draft.between("cropped", 0, axis.stride + 2)));
  }
  if (padded) draft.attribute("output_padding", output_padding);
  if (shaped) draft.attribute("output_shape", output_shape);
  if (layer.windows.is_same() && !shaped) draft.leave_output_lengths_open();
  float_inputs(draft, layer);
}

// The ends of the range matter: sums of two such products overflow 16 bits.
Tensor bytes(Draft& draft, std::string_view label, ElementType type, const Shape& shape) {
  if (draft.is(Theme::special)) return draft.filled(label, type, shape, Fill::special);
  return uniform(draft, label, type, shape, lowest_of(type), highest_of(type) + 1);
}

ElementType like_the_input(Draft& draft, const std::string& constraint, int64_t other_one_in) {
  return draft.one_in(constraint + " is free", other_one_in) ? draft.type_for(constraint) : draft.type();
}

void conv_integer(Draft& draft) {
  const Layer layer = drawn_layer(draft, false);
  write_layer(draft, layer);
  const ElementType w_type = draft.type_for("T2");
  draft.input(bytes(draft, "x", draft.type(), layer.x_shape()));
  draft.setting(bytes(draft, "w", w_type, layer.w_shape()));
  if (gives_input(draft, "x_zero_point")) draft.setting(bytes(draft, "x_zero_point", draft.type(), {}));
  if (gives_input(draft, "w_zero_point"))
    draft.setting(bytes(draft, "w_zero_point", w_type,
                        draft.one_in("per filter", 3) ? Shape{layer.filters()} : Shape{}));
  trim_omitted_inputs(draft);
}

// Near the middle of the range, so that sums take both signs; often just there, which ports call symmetric.
Tensor middle_zero_points(Draft& draft, const std::string& label, ElementType type, const Shape& shape) {
  if (draft.is(Theme::special)) return bytes(draft, label, type, shape);
  const auto middle = static_cast<Real>(lowest_of(type) + 128);
  const Real spread = draft.one_in(label + " is central", 3) ? 0 : 30;
  return uniform(draft, label, type, shape, middle - spread, middle + spread + 1);
}

// Small operands and a power of two for the scale make ties frequent.
Tensor close_to(Draft& draft, std::string_view label, const Tensor& zero_points, const Shape& shape) {
  Tensor tensor(zero_points.type(), shape);
  Random random = draft.random(label);
  for (int64_t i = 0; i < tensor.size(); ++i)
    tensor.set_integer(i,
                       zero_points.integer(i * zero_points.size() / tensor.size()) + random.between(-3, 3));
  return tensor;
}

void qlinear_conv(Draft& draft) {
  using enum ElementType;
  const Layer layer = drawn_layer(draft, false);
  write_layer(draft, layer);
  const bool exact = draft.is(Theme::exact);
  const Shape per_filter = draft.one_in("per filter", 2) ? Shape{layer.filters()} : Shape{};
  const Tensor x_zero = middle_zero_points(draft, "x_zero_point", draft.type(), {});
  const Tensor w_zero = middle_zero_points(draft, "w_zero_point", draft.type_for("T2"), per_filter);
  const Tensor x_scale =
      exact ? Tensor::scalar(float32, 0.5) : uniform(draft, "x_scale", float32, {}, 0.01L, 0.02L);
  const Tensor w_scale = exact ? uniform(draft, "w_scale", float32, per_filter, 0.25L, 0.25L)
                               : uniform(draft, "w_scale", float32, per_filter, 0.002L, 0.006L);
  // About the size of a sum, which the output's scale brings to where a few elements saturate, or none.
  const Real usual = (exact ? 4 : 5500) * std::ceil(std::sqrt(static_cast<double>(layer.terms() + 1)));
  const Real y_scale =
      exact ? draft.pick("y_scale", {0.25, 0.5, 1.0}) : usual * 6e-5L / draft.pick("output size", {30, 100});

  draft.input(exact ? close_to(draft, "x", x_zero, layer.x_shape())
                    : bytes(draft, "x", draft.type(), layer.x_shape()));
  draft.setting(x_scale);
  draft.setting(x_zero);
  draft.setting(exact ? close_to(draft, "w", w_zero, layer.w_shape())
                      : bytes(draft, "w", w_zero.type(), layer.w_shape()));
  draft.setting(w_scale);
  draft.setting(w_zero);
  draft.setting(Tensor::scalar(float32, y_scale));
  draft.setting(middle_zero_points(draft, "y_zero_point", like_the_input(draft, "T3", 4), {}));
  if (gives_input(draft, "B")) draft.setting(uniform(draft, "B", int32, {layer.filters()}, -usual, usual));
  trim_omitted_inputs(draft);
}

// 16-bit offsets lie on a grid, so that a location is exact even to a port that computes it in their type.
Tensor deformations(Draft& draft, const Shape& shape, bool whole) {
  if (whole) return on_a_grid(draft, "offset", shape, 3, 0.5L);
  Tensor offsets = bits_of(draft.type()) == 16 ? on_a_grid(draft, "offset", shape, 13, 0.125L)
                                               : uniform(draft, "offset", draft.type(), shape, -1.6L, 1.6L);
  Random random = draft.random("far offsets");
  for (int64_t i = 0; draft.is(Theme::special) && i < offsets.size(); ++i) {
    // These lie far outside, unless a port narrows them to an integer first.
    const std::array<Real, 4> far{0x1p15L, 0x1p16L, 0x1p32L, 0x1p70L};
    const Real size = std::min(far[random.below(far.size())], float_format(draft.type()).largest());
    if (random.below(8) == 0) offsets.set_real(i, size * random.sign());
  }
  return offsets;
}

void deform_conv(Draft& draft) {
  Layer layer = any_layer(draft, {.short_axes = true});
  if (draft.is(Theme::typical)) layer = {.windows = model_windows(draft, 3, 1, 1), .depth = 4, .width = 4};
  write_layer(draft, layer);
  const int64_t channels = layer.groups * layer.depth;
  const int64_t divisor = draft.pick<int64_t>("offset_group", {1, 2, 3});
  const int64_t offset_groups = channels % divisor == 0 ? divisor : 1;
  draft.attribute_or_default("offset_group", offset_groups);
  Shape grid =
      layer.windows.each(&WindowAxis::windows, {layer.batch, offset_groups * layer.windows.kernel_size()});
  const Shape mask_shape = grid;
  grid[1] *= std::ssize(layer.windows.axes);

  const int64_t terms = layer.terms();
  const bool whole = draft.is(Theme::exact) || 2 * terms > affordable_terms(draft.type());
  // Each axis halves the unit in which the sum has to count.
  const auto exact_terms =
      static_cast<int64_t>(0.5L / float_format(draft.type()).epsilon()) >> layer.windows.axes.size();
  const auto operand = [&](std::string_view label, const Shape& shape, int64_t largest) {
    return whole ? on_a_grid(draft, label, shape, largest)
                 : draft.filled(label, draft.type(), shape, Fill::ordinary);
  };
  draft.input(operand("X", layer.x_shape(), 3));
  draft.setting(thinned_out(draft, operand("W", layer.w_shape(), 2), exact_terms, whole ? terms : 0));
  draft.input(deformations(draft, grid, whole));
  if (gives_input(draft, "B")) draft.setting(operand("B", {layer.filters()}, 3));
  if (gives_input(draft, "mask"))
    draft.input(whole ? on_a_grid(draft, "mask", mask_shape, 2)
                      : uniform(draft, "mask", draft.type(), mask_shape, -0.25L, 1.25L));
  trim_omitted_inputs(draft);
}

void causal_conv_with_state(Draft& draft) {
  Shape shape = draft.shape(3, 3);
  int64_t kernel = draft.between("kernel", 1, 5);
  if (draft.is(Theme::typical) || draft.is(Theme::large)) {
    kernel = 4;
    shape[0] = draft.between("batch", 1, 2);
    shape[1] = draft.pick("channels", {32, 64});
    shape[2] = draft.is(Theme::large) ? 20'000 / shape[0] / shape[1] + 1 : draft.pick("length", {1, 1, 8});
  }
  if (shape[1] == 0) std::swap(shape[1], shape[2]);
  draft.optional_attribute<std::string>("activation", {"none", "silu", "swish"});
  const Summands summands(draft, kernel);
  draft.input(summands.pixels("input", shape));
  draft.setting(summands.weights({shape[1], 1, kernel}));
  if (gives_input(draft, "bias")) draft.setting(summands.pixels("bias", {shape[1]}));
  if (gives_input(draft, "past_state"))
    draft.input(summands.pixels("past_state", {shape[0], shape[1], kernel - 1}));
  trim_omitted_inputs(draft);
  draft.output();
}

const DefineGenerators kConvolutions({
    {.name = "Conv", .themes = kFullThemes, .weight = 4, .generate = conv},
    {.name = "ConvTranspose", .themes = kFullThemes, .weight = 4, .generate = conv_transpose},
    {.name = "ConvInteger",
     .themes = {Theme::empty, Theme::tails, Theme::special, Theme::typical, Theme::large},
     .weight = 4,
     .generate = conv_integer},
    {.name = "QLinearConv", .themes = kFullThemes, .weight = 4, .generate = qlinear_conv},
    {.name = "DeformConv",
     .themes = {Theme::empty, Theme::tails, Theme::special, Theme::exact, Theme::typical},
     .weight = 2,
     .generate = deform_conv},
    {.name = "CausalConvWithState", .themes = kFullThemes, .weight = 2, .generate = causal_conv_with_state},
});

}  // namespace
}  // namespace opcert
