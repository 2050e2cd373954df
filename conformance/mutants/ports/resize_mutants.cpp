#include <algorithm>
#include <cmath>

#include "conformance/mutants/ports/resize_kernel.h"

// Nearest Resize and Upsample, and UpsampleNearest.
namespace opcert::mutants {
namespace {

using Integers = std::vector<int64_t>;
using Text = std::string;

constexpr const char* kTransform = "coordinate_transformation_mode";

void use_the_old_rule(Call& call) {
  if (opset_of(call) < 11) return;
  node_of(call).set(kTransform, Text("asymmetric"));
  node_of(call).set("nearest_mode", Text("floor"));
}

void use_the_new_rule(Call& call) {
  if (opset_of(call) != 10) return;
  use_opset(call, 13);
  node_of(call).inputs.insert(node_of(call).inputs.begin() + 1, "");
}

void repeat_when_doubling(Call& call) {
  const Tensor* scales = find_operand(call, 2);
  const auto is_one_or_two = [](Real scale) { return scale == 1 || scale == 2; };
  if (scales != nullptr && scales->size() == 4 && std::ranges::all_of(scales->reals(), is_one_or_two))
    use_the_old_rule(call);
}

void sort_axes(Call& call) {
  auto axes = attribute(call, "axes", Integers{});
  for (int64_t& axis : axes) axis += axis < 0 ? operand(call, 0).rank() : 0;
  std::ranges::sort(axes);
  if (!axes.empty()) node_of(call).set("axes", axes);
}

void drop_a_negative_fill(Call& call) {
  if (attribute(call, "extrapolation_value", 0.0F) < 0) node_of(call).set("extrapolation_value", 0.0F);
}

void round_the_output_length(Call& call) {
  Tensor* scales = find_operand(call, opset_of(call) <= 10 ? 1 : 2);
  if (scales == nullptr || scales->size() != operand(call, 0).rank() || node_of(call).find("axes") != nullptr)
    return;
  for (int64_t i = 0; i < scales->size(); ++i) {
    const Real length = operand(call, 0).dim(i);
    const Real exact = length * scales->real(i);
    if (std::round(exact) > exact) scales->set_real(i, (std::round(exact) + 0.001L) / length);
  }
}

// Every image, or every channel, is read from the first.
Run forgetting_offset_of(int64_t axis) {
  return misreading([axis](Call& call) {
    Tensor& data = operand(call, 0);
    if (data.rank() != 4) return;
    const Tensor original = data;
    for_each_index(data.shape(), [&](Index index, int64_t offset) {
      index[axis] = 0;
      data.set_raw(offset, original.raw(offset_of(index, data.shape())));
    });
  });
}

void copy_if_the_shape_stays(Call& call, Value& output) {
  if (output.tensor.shape() == operand(call, 0).shape()) output = operand(call, 0);
}

void take_scales_as_magnifications(Call& call) {
  for (const char* name : {"scales_h", "scales_w"}) {
    if (const float step = attribute(call, name, 0.0F); step > 0) node_of(call).set(name, 1 / step);
  }
}

// The launcher's formula in the precision of T, with or without its rule for an axis that keeps its length.
template <class T>
Run upsampling(bool shortcut_at_rank_3, bool shortcut_at_rank_4) {
  return altering([=](Call& call, Value& result) {
    const Tensor& input = operand(call, 0);
    Tensor& output = result.tensor;
    const int64_t first =
        attribute(call, "layout", Text(input.rank() == 3 ? "NLC" : "NCHW")) == "NCHW" ? 2 : 1;
    const T centre = attribute<int64_t>(call, "exact_mode", 0) == 1 ? 0.5 : 0;
    for_each_index(output.shape(), [&](Index index, int64_t offset) {
      for (int64_t axis = first; axis < first + input.rank() - 2; ++axis) {
        T step = attribute(call, axis == first ? "scales_h" : "scales_w", 0.0F);
        if (step <= 0) step = static_cast<T>(input.dim(axis)) / static_cast<T>(output.dim(axis));
        if (input.dim(axis) == output.dim(axis) &&
            (input.rank() == 3 ? shortcut_at_rank_3 : shortcut_at_rank_4))
          step = 1;
        index[axis] = std::min(static_cast<int64_t>((static_cast<T>(index[axis]) + centre) * step),
                               input.dim(axis) - 1);
      }
      output.set_raw(offset, input.raw(offset_of(index, input.shape())));
    });
  });
}

// Each is the reference in the other modes, so that nearest cases alone have to catch it.
std::vector<Mutant> in_nearest_mode(std::vector<Mutant> mutants) {
  for (Mutant& mutant : mutants) {
    mutant.run = [run = std::move(mutant.run)](Call& call) {
      if (attribute(call, "mode", Text("nearest")) == "nearest") return run(call);
      deliver(call, nominal_outputs(call.model, call.inputs));
    };
  }
  return mutants;
}

const DefineMutants<Kind::wrong> kWrong(in_nearest_mode({
    {"resize-ignores-nearest-mode", "Resize", ignoring("nearest_mode"), "float", "13"},
    {"resize-rounds-half-up-by-default", "Resize", defaulting("nearest_mode", Text("round_prefer_ceil")),
     "float", "13"},
    {"resize-is-asymmetric-by-default", "Resize", defaulting(kTransform, Text("asymmetric")), "float", "13"},
    {"resize-uses-the-opset-10-rule", "Resize", misreading(use_the_old_rule), "float", "11"},
    {"resize-10-uses-the-opset-11-rule", "Resize", misreading(use_the_new_rule), "float", "10"},
    {"resize-symmetric-is-half-pixel", "Resize",
     mistaking(kTransform, Text("half_pixel_symmetric"), Text("half_pixel")), "float", "19"},
    {"resize-pytorch-is-half-pixel", "Resize",
     mistaking(kTransform, Text("pytorch_half_pixel"), Text("half_pixel")), "float", "13"},
    {"resize-for-nn-is-half-pixel", "Resize",
     mistaking(kTransform, Text("tf_half_pixel_for_nn"), Text("half_pixel")), "float", "11"},
    {"resize-ignores-extrapolation-value", "Resize", ignoring("extrapolation_value"), "float", "13"},
    {"resize-keeps-the-extrapolation-value-unsigned", "Resize", misreading(drop_a_negative_fill), "int8",
     "13"},
    {"resize-ignores-aspect-policy", "Resize", ignoring("keep_aspect_ratio_policy"), "float", "18"},
    {"resize-sorts-axes", "Resize", misreading(sort_axes), "float", "18"},
    {"resize-rounds-the-output-length", "Resize", misreading(round_the_output_length), "float", "13"},
    {"resize-doubling-fast-path-repeats", "Resize", misreading(repeat_when_doubling), "float", "13"},
    {"resize-copies-if-the-shape-stays", "Resize", altering(copy_if_the_shape_stays), "float", "13"},
    {"resize-forgets-the-batch-offset", "Resize", forgetting_offset_of(0), "float", "13"},
    {"resize-forgets-the-channel-offset", "Resize", forgetting_offset_of(1), "float", "13"},
    {"resize-wraps-below-zero", "Resize", resizing({.wraps_below_zero = true}), "float", "13"},
    {"resize-overruns-the-last-element", "Resize", resizing({.overruns_the_last = true}), "float", "13"},
    {"resize-ceil-is-floor-plus-one", "Resize", resizing({.ceil_is_floor_plus_one = true}), "float", "13"},
    {"resize-rounds-half-to-even", "Resize", resizing({.rounds_half_to_even = true}), "float", "13"},
    {"resize-has-no-rule-for-length-one", "Resize", resizing({.has_no_rule_for_length_one = true}), "float",
     "13"},
    {"resize-crop-excludes-the-last-element", "Resize", resizing({.crop_excludes_the_last = true}), "float",
     "13"},
    {"resize-nudges-coordinates", "Resize", resizing({.nudges_coordinates = true}), "float", "13"},
    {"upsample-forgets-the-batch-offset", "Upsample", forgetting_offset_of(0), "float", "7"},
    {"upsample-rounds-the-output-length", "Upsample", misreading(round_the_output_length), "float", "9"},

    {"launcher-takes-magnifications", "UpsampleNearest", misreading(take_scales_as_magnifications)},
    {"launcher-ignores-exact-mode", "UpsampleNearest", ignoring("exact_mode")},
    {"launcher-is-exact-by-default", "UpsampleNearest", defaulting("exact_mode", int64_t{1})},
    {"launcher-ignores-scales-w", "UpsampleNearest", ignoring("scales_w")},
    {"launcher-reads-nchw-as-nhwc", "UpsampleNearest", mistaking("layout", Text("NCHW"), Text("NHWC"))},
    {"launcher-computes-in-double", "UpsampleNearest", upsampling<double>(false, true)},
    {"launcher-has-the-shortcut-at-rank-3", "UpsampleNearest", upsampling<float>(true, true)},
    {"launcher-lacks-the-shortcut", "UpsampleNearest", upsampling<float>(false, false)},
}));

constexpr const char* kSomeTypes = "float,double,uint8";
// Between them, these have every coordinate mode.
constexpr const char* kSomeOpsets = "11,19";

const DefineMutants<Kind::right> kRight(in_nearest_mode({
    {"resize-float-coordinates", "Resize", resizing({}), kSomeTypes, kSomeOpsets},
    {"resize-double-coordinates", "Resize", resizing({.coordinates = ElementType::float64}), kSomeTypes,
     kSomeOpsets, R"({"default": {"coordinates": "double"}})"},
    {"resize-by-reciprocal", "Resize", resizing({.multiplies_by_reciprocal = true}), kSomeTypes, kSomeOpsets},
    {"resize-by-ratio-of-lengths", "Resize", resizing({.scale_is_ratio_of_lengths = true}), kSomeTypes,
     kSomeOpsets},
    {"resize-copies-unchanged-axes", "Resize", resizing({.copies_unchanged_axes = true}), kSomeTypes,
     kSomeOpsets},
    {"launcher-by-the-book", "UpsampleNearest", upsampling<float>(false, true), ""},
}));

}  // namespace
}  // namespace opcert::mutants
