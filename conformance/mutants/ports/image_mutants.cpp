#include <algorithm>
#include <cmath>

#include "conformance/mutants/ports/interpolation_kernel.h"

// Linear and cubic Resize and Upsample, GridSample, AffineGrid and ImageDecoder.
namespace opcert::mutants {
namespace {

using enum ElementType;
using Text = std::string;

constexpr const char* kTransform = "coordinate_transformation_mode";

bool interpolates(Call& call) { return attribute(call, "mode", Text("nearest")) != "nearest"; }

// As onnx.reference does: 4 * 0.3 is above 1, so the lone output is not taken from coordinate 0.
void test_the_fractional_length(Call& call) {
  if (!interpolates(call) || attribute(call, kTransform, Text()) != "pytorch_half_pixel") return;
  const auto is_exactly_one = [](const ResizedAxis& axis) {
    return axis.fractional_length() == 1 && axis.input_length > 1;
  };
  if (std::ranges::none_of(geometry_of(call).axes, is_exactly_one))
    node_of(call).set(kTransform, Text("half_pixel"));
}

void upsample_by_half_pixels(Call& call) {
  if (!interpolates(call)) return;
  use_opset(call, 13);
  node_of(call).op_type = "Resize";
  node_of(call).inputs.insert(node_of(call).inputs.begin() + 1, "");
}

void conjugate_if_interpolated(Call& call, Value& output) {
  for (int64_t i = 0; i < output.tensor.size() && interpolates(call); ++i) {
    std::string raw(output.tensor.raw(i));
    raw.back() = static_cast<char>(raw.back() ^ 0x80);
    output.tensor.set_raw(i, raw);
  }
}

void flip(Tensor& tensor, int64_t axis) {
  const Tensor original = tensor;
  for_each_index(tensor.shape(), [&](Index index, int64_t offset) {
    index[axis] = tensor.dim(axis) - 1 - index[axis];
    tensor.set_raw(offset, original.raw(offset_of(index, tensor.shape())));
  });
}

void list_volumes_outermost_first(Call& call) {
  if (operand(call, 1).rank() == 5) flip(operand(call, 1), 4);
}

// In float, by adding up steps as the function body's Range may, and with the translation first.
void affine_grid_by_steps(Call& call, Value& result) {
  Tensor& grid = result.tensor;
  const bool aligned = attribute<int64_t>(call, "align_corners", 0) == 1;
  const int64_t rank = grid.rank() - 2;
  for_each_index(grid.shape(), [&](const Index& index, int64_t offset) {
    const auto theta = [&](int64_t k) {
      return static_cast<float>(operand(call, 0).real((index[0] * rank + index.back()) * (rank + 1) + k));
    };
    float sum = theta(rank);
    for (int64_t k = 0; k < rank; ++k) {
      const float step = 2 / static_cast<float>(grid.dim(rank - k) - (aligned ? 1 : 0));
      float position = aligned ? -1 : step / 2 - 1;
      for (int64_t i = 0; i < index[rank - k]; ++i) position += step;
      sum = std::fma(theta(k), position, sum);
    }
    grid.set_real(offset, sum);
  });
}

Run rounding_to_half() {
  return altering([](Call&, Value& output) {
    map_elements(output.tensor, [](Real x) {
      return std::fabs(x) < 100 && std::fabs(x) > 0.01L ? float_format(float16).round(x) : x;
    });
  });
}

Run on_files_that_start(const Text& signature, const std::function<void(Call&, Tensor&)>& edit) {
  return altering([=](Call& call, Value& image) {
    if (operand(call, 0).pack().starts_with(signature)) edit(call, image.tensor);
  });
}

void swap_red_and_blue(Call&, Tensor& image) { flip(image, 2); }

// The other pixel of each pair gets the colour of the first, and keeps its own brightness.
void repeat_chroma(Call&, Tensor& image) {
  if (image.dim(2) != 3) return;
  const auto brightness = [&](int64_t at) {
    return (image.real(at) + 2 * image.real(at + 1) + image.real(at + 2)) / 4;
  };
  for (int64_t at = 0; at < image.size(); at += 3) {
    if (at / 3 % image.dim(1) % 2 == 0) continue;
    const Real brighter = std::rint(brightness(at) - brightness(at - 3));
    for (int64_t i = at; i < at + 3; ++i)
      image.set_real(i, std::clamp<Real>(image.real(i - 3) + brighter, 0, 255));
  }
}

void keep_only_green(Call& call) {
  const bool grey = attribute(call, "pixel_format", Text()) == "Grayscale";
  Values outputs = nominal_outputs(call.model, call.inputs);
  node_of(call).erase("pixel_format");
  const Tensor colours = nominal_outputs(call.model, call.inputs)[0].tensor;
  for (int64_t i = 0; grey && i < outputs[0].tensor.size(); ++i)
    outputs[0].tensor.set_raw(i, colours.raw(3 * i + 1));
  deliver(call, outputs);
}

const DefineMutants<Kind::wrong> kWrong({
    {"resize-cubic-defaults-to-minus-half", "Resize", defaulting("cubic_coeff_a", -0.5F), "float", "13"},
    {"resize-cubic-ignores-exclude-outside", "Resize", ignoring("exclude_outside"), "float", "13"},
    {"resize-cubic-clamps-the-coordinate", "Resize", interpolating({.clamps_the_coordinate = true}), "float",
     "13"},
    {"resize-cubic-forgets-to-renormalize", "Resize", interpolating({.forgets_to_renormalize = true}),
     "float", "13"},
    {"resize-cubic-wraps-integers", "Resize", interpolating({.wraps_integers = true}), "uint8", "13"},
    {"resize-linear-pads-with-zeros", "Resize", interpolating({.pads_with_zeros = true}), "bfloat16", "13"},
    {"resize-linear-has-eight-bit-weights", "Resize", interpolating({.has_eight_bit_weights = true}), "float",
     "13"},
    {"resize-linear-tests-the-fractional-length", "Resize", misreading(test_the_fractional_length),
     "float,double", "13"},
    {"resize-linear-conjugates", "Resize", altering(conjugate_if_interpolated), "complex64", "13"},
    {"resize-antialias-is-ignored", "Resize", ignoring("antialias"), "uint8", "18"},
    {"resize-antialias-narrows-when-enlarging", "Resize", interpolating({.narrows_when_enlarging = true}),
     "float", "18"},
    {"resize-antialias-cuts-the-window-short", "Resize", interpolating({.cuts_the_window_short = true}),
     "float", "18"},
    {"upsample-linear-uses-half-pixels", "Upsample", misreading(upsample_by_half_pixels), "float", "9"},

    {"gridsample-aligns-by-default", "GridSample", defaulting("align_corners", int64_t{1}), "float16", "16"},
    {"gridsample-lists-volumes-outermost-first", "GridSample", misreading(list_volumes_outermost_first),
     "float", "20"},
    {"gridsample-uses-catmull-rom", "GridSample", sampling({.cubic_a = -0.5F}), "float", "20"},
    {"gridsample-rounds-half-away", "GridSample", sampling({.rounds_half_away = true}), "float", "20"},
    {"gridsample-reflects-once", "GridSample", sampling({.reflects_once = true}), "float", "20"},
    {"gridsample-always-reflects-at-centres", "GridSample", sampling({.always_reflects_at_centres = true}),
     "float", "20"},
    {"gridsample-zeros-do-not-blend", "GridSample", sampling({.zeros_do_not_blend = true}), "float", "20"},
    {"gridsample-indexes-in-32-bits", "GridSample", sampling({.indexes_in_32_bits = true}), "float", "16,20"},

    {"affinegrid-aligns-by-default", "AffineGrid", defaulting("align_corners", int64_t{1}), "bfloat16", "20"},
    {"affinegrid-has-half-precision", "AffineGrid", rounding_to_half(), "float", "20"},

    {"imagedecoder-swaps-jpeg-channels", "ImageDecoder", on_files_that_start("\xFF\xD8", swap_red_and_blue),
     "uint8", "20"},
    {"imagedecoder-swaps-lossy-webp-channels", "ImageDecoder",
     on_files_that_start("RIFF",
                         [](Call& call, Tensor& image) {
                           if (operand(call, 0).pack().substr(12, 4) == "VP8 ") flip(image, 2);
                         }),
     "uint8", "20"},
    {"imagedecoder-repeats-jpeg-chroma", "ImageDecoder", on_files_that_start("\xFF\xD8", repeat_chroma),
     "uint8", "20"},
    {"imagedecoder-reads-bmp-top-down", "ImageDecoder",
     on_files_that_start("BM", [](Call&, Tensor& image) { flip(image, 0); }), "uint8", "20"},
    {"imagedecoder-takes-green-for-grey", "ImageDecoder", keep_only_green, "uint8", "20"},
});

const DefineMutants<Kind::right> kRight({
    {"resize-linear-in-float", "Resize", interpolating({.outermost_axis_first = true}), "float", "19"},
    {"resize-linear-in-float16-by-ratio", "Resize",
     interpolating({.geometry = {.multiplies_by_reciprocal = true, .scale_is_ratio_of_lengths = true},
                    .arithmetic = float16}),
     "float16", "19"},
    {"resize-linear-truncates", "Resize", interpolating({}), "int32", "19"},
    {"resize-linear-rounds-after-each-axis", "Resize",
     interpolating({.rounds_integers_after_each_axis = true}), "uint8", "19"},
    {"gridsample-in-float", "GridSample", sampling({}), "float", "20"},
    {"gridsample-in-bfloat16-clamping-locations", "GridSample",
     sampling({.arithmetic = bfloat16, .clamps_cubic_locations = true}), "bfloat16", "22"},
    {"affinegrid-adds-up-steps", "AffineGrid", altering(affine_grid_by_steps), "float", "20"},
});

}  // namespace
}  // namespace opcert::mutants
