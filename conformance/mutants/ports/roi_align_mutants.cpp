#include <cmath>

#include "conformance/mutants/ports/roi_align_kernel.h"

// RoiAlign and NPURoiAlign.
namespace opcert::mutants {
namespace {

using Text = std::string;
using enum RoiStyle::Order;

constexpr const char* kTransform = "coordinate_transformation_mode";

void swap_x_and_y(Call& call) {
  Tensor& rois = operand(call, 1);
  const Tensor original = rois;
  for (int64_t i = 0; i < rois.size(); ++i) rois.set_raw(i, original.raw(i ^ 1));
}

void forget_the_channel_block(Call& call) {
  Tensor& features = operand(call, 0);
  for_each_index(features.shape(), [&](Index index, int64_t offset) {
    index[1] %= 16;
    features.set_raw(offset, features.raw(offset_of(index, features.shape())));
  });
}

const DefineMutants<Kind::wrong> kWrong({
    {"roialign-never-shifts", "RoiAlign", misreading([](Call& call) {
       if (opset_of(call) >= 16) node_of(call).set(kTransform, Text("output_half_pixel"));
     }),
     "float", "16"},
    {"roialign-10-shifts", "RoiAlign", misreading([](Call& call) { use_opset(call, 22); }), "float", "10"},
    {"roialign-does-not-shift-by-default", "RoiAlign", misreading([](Call& call) {
       if (opset_of(call) >= 16 && node_of(call).find(kTransform) == nullptr)
         node_of(call).set(kTransform, Text("output_half_pixel"));
     }),
     "float", "16"},
    {"roialign-ignores-sampling-ratio", "RoiAlign", ignoring("sampling_ratio"), "float", "16"},
    {"roialign-ignores-spatial-scale", "RoiAlign", ignoring("spatial_scale"), "float", "16"},
    {"roialign-takes-two-samples-by-default", "RoiAlign", defaulting("sampling_ratio", int64_t{2}), "float",
     "16"},
    {"roialign-ignores-batch-indices", "RoiAlign", changing_operand(2, [](Real) { return 0; }), "float",
     "16"},
    {"roialign-swaps-x-and-y", "RoiAlign", misreading(swap_x_and_y), "float", "16"},
    {"roialign-rounds-the-corners", "RoiAlign", changing_operand(1, [](Real x) { return std::round(x); }),
     "bfloat16", "22"},
    {"roialign-forgets-the-channel-block", "RoiAlign", misreading(forget_the_channel_block), "float16", "16"},
    {"roialign-shifts-before-scaling", "RoiAlign", pooling({.shifts_before_scaling = true}), "float", "16"},
    {"roialign-always-has-a-minimum-size", "RoiAlign", pooling({.always_has_minimum_size = true}), "float",
     "16"},
    {"roialign-floors-the-sample-count", "RoiAlign", pooling({.floors_the_sample_count = true}), "float",
     "16"},
    {"roialign-shares-the-sample-count", "RoiAlign", pooling({.shares_the_sample_count = true}), "float",
     "16"},
    {"roialign-divides-by-samples-inside", "RoiAlign", pooling({.divides_by_samples_inside = true}), "float",
     "16"},
    {"roialign-has-no-margin", "RoiAlign", pooling({.has_no_margin = true}), "float", "16"},
    {"roialign-max-starts-from-zero", "RoiAlign", pooling({.max_starts_from_zero = true}), "float", "16"},
    {"roialign-stops-at-64-samples", "RoiAlign", pooling({.stops_at_64_samples = true}), "float", "16"},
    {"roialign-float-in-float16", "RoiAlign", pooling({.accumulator = Precision::float16}), "float", "16"},
    {"roialign-undeclared-tf32", "RoiAlign", pooling({.multiplier_inputs = Precision::tf32}), "float", "16"},
    {"roialign-double-in-float", "RoiAlign", pooling({.accumulator = Precision::float32}), "double", "16"},

    {"npu-roialign-end-mode-defaults-to-0", "NPURoiAlign", defaulting("roi_end_mode", int64_t{0}), "float",
     "1"},
    {"npu-roialign-is-adaptive-by-default", "NPURoiAlign", defaulting("sample_num", int64_t{0}), "float",
     "1"},
    {"npu-roialign-mode-2-is-mode-1", "NPURoiAlign", mistaking("roi_end_mode", int64_t{2}, int64_t{1}),
     "float", "11"},
    {"npu-roialign-mode-1-shifts-every-corner", "NPURoiAlign", pooling({.mode_1_shifts_every_corner = true}),
     "float", "1"},
    {"npu-roialign-has-no-minimum-size", "NPURoiAlign", pooling({.never_has_minimum_size = true}), "float",
     "1"},
    {"npu-roialign-margin-excludes-its-limit", "NPURoiAlign", pooling({.margin_excludes_its_limit = true}),
     "float", "1"},
    {"npu-roialign-float16-coordinates", "NPURoiAlign", pooling({.coordinates = Precision::float16}),
     "float16", "1"},
});

const DefineMutants<Kind::right> kRight({
    {"roialign-in-its-own-type", "RoiAlign", pooling({}), "", "16,22"},
    {"roialign-backwards-fused-flushing", "RoiAlign",
     pooling({.order = backward, .fused = true, .flushes = true}), "", "22"},
    {"roialign-pairwise-by-reciprocal", "RoiAlign",
     pooling({.order = pairwise, .multiplies_by_reciprocal = true}), "", "22"},
    {"roialign-by-differences", "RoiAlign",
     pooling({.coordinates = Precision::float32, .interpolates_by_differences = true}), "", "22",
     R"({"default": {"coordinates": "float"}})"},
    {"roialign-max-of-weighted-corners", "RoiAlign", pooling({.max_of_weighted_corners = true}), "", "10"},
    {"roialign-in-double", "RoiAlign",
     pooling({.coordinates = Precision::float64, .accumulator = Precision::float64}), "", "22",
     R"({"default": {"coordinates": "double", "accumulator": "double", "multiplier_inputs": "double", "flush_to_zero": false}})"},
    {"roialign-tf32-truncating-as-declared", "RoiAlign",
     pooling({.multiplier_inputs = Precision::tf32, .truncates = true}), "float", "22",
     R"({"types": {"float": {"multiplier_inputs": "tf32", "output_rounding": "toward_zero"}}})"},
    {"npu-roialign-in-its-own-type", "NPURoiAlign", pooling({}), "", "1"},
    {"npu-roialign-in-double-by-reciprocal", "NPURoiAlign",
     pooling({.coordinates = Precision::float64,
              .accumulator = Precision::float64,
              .multiplies_by_reciprocal = true}),
     "", "1"},
});

}  // namespace
}  // namespace opcert::mutants
