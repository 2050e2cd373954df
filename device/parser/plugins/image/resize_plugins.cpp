#include <array>

#include "device/kernels/conversion/cast.h"
#include "device/kernels/image/resize_nearest.h"
#include "device/kernels/image/upsample_nearest.h"
#include "device/parser/registry.h"

namespace npu {
namespace {

void accept_only_nearest(NodeParser& node) {
  if (node.choice("mode", {"nearest", "linear", {"cubic", {.since = 11}}}) != 0)
    refuse(OPCERT_UNSUPPORTED, "attribute 'mode': only 'nearest' is implemented");
}

Edge scales_attribute(NodeParser& node) {
  const auto& scales = node.required<std::vector<float>>("scales");
  return node.constant(OPCERT_FLOAT, {std::ssize(scales)}, scales);
}

Edges parse_upsample(NodeParser& node) {
  accept_only_nearest(node);
  const Edge data = node.input("X", kClassicTypes);
  const Edge scales = node.opset() >= 9 ? node.input("scales", {OPCERT_FLOAT}) : scales_attribute(node);
  return {node.emit(ResizeNearest{.only_enlarges = true}, {data, {}, scales, {}}, data.type)};
}

Edges parse_first_resize(NodeParser& node) {
  accept_only_nearest(node);
  const Edge data = node.input("X", kClassicTypes);
  const Edge scales = node.input("scales", {OPCERT_FLOAT});
  return {node.emit(ResizeNearest{}, {data, {}, scales, {}}, data.type)};
}

ResizeNearest resize_attributes(NodeParser& node) {
  ResizeNearest op;
  op.mapping = node.choice<ResizeNearest::Mapping>("coordinate_transformation_mode",
                                                   {"half_pixel",
                                                    "pytorch_half_pixel",
                                                    "align_corners",
                                                    "asymmetric",
                                                    "tf_crop_and_resize",
                                                    {"half_pixel_symmetric", {.since = 19}},
                                                    {"tf_half_pixel_for_nn", {.until = 12}}});
  op.rounding = node.choice<ResizeNearest::Rounding>(
      "nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"});
  op.extrapolation_value = node.real("extrapolation_value", {.fallback = 0});
  op.axes = node.integers("axes", {.fallback = Dims{}, .since = 18});
  op.aspect = node.choice<ResizeNearest::Aspect>("keep_aspect_ratio_policy",
                                                 {"stretch", "not_larger", "not_smaller"}, {.since = 18});
  // These have no bearing on the nearest mode, and are only checked.
  node.optional_real("cubic_coeff_a");
  node.flag("exclude_outside", false);
  node.flag("antialias", false, {.since = 18});
  return op;
}

Edges parse_resize(NodeParser& node) {
  accept_only_nearest(node);
  const ResizeNearest op = resize_attributes(node);
  const auto optional_from_13 = [&](std::string_view name, TypeSet types) {
    return node.opset() >= 13 ? node.optional_input(name, types) : node.input(name, types);
  };
  const Edge data = node.input("X", kClassicTypes | node.since(13, {OPCERT_BFLOAT16}));
  const Edge roi = optional_from_13("roi", kIeeeFloats);
  const Edge scales = optional_from_13("scales", {OPCERT_FLOAT});
  const Edge sizes = node.optional_input("sizes", {OPCERT_INT64});
  const bool crops = op.mapping == ResizeNearest::Mapping::crop && roi.present();
  const Edge region = crops ? node.emit(Cast{OPCERT_DOUBLE}, {roi}, OPCERT_DOUBLE) : Edge{};
  return {node.emit(op, {data, region, scales, sizes}, data.type)};
}

Edges parse_upsample_nearest(NodeParser& node) {
  const Edge data = node.input("x", kUpsampleNearestTypes);
  UpsampleNearest op{.output_size = node.integers("output_size", {.lowest = 1}),
                     .scales_h = node.real("scales_h", {.fallback = 0}),
                     .scales_w = node.real("scales_w", {.fallback = 0}),
                     .exact_mode = node.flag("exact_mode", false)};
  if (node.has("layout")) {
    op.layout = std::array{Format::NLC, Format::NCHW, Format::NHWC}.at(
        node.choice("layout", {"NLC", "NCHW", "NHWC"}));
  }
  return {node.emit(op, {data}, data.type)};
}

const RegisterPlugins kResizes({
    {"Upsample", 7, parse_upsample, 9},
    {"Resize", 10, parse_first_resize, 10},
    {"Resize", 11, parse_resize},
    {"UpsampleNearest", 1, parse_upsample_nearest, 1, "npu"},
});

}  // namespace
}  // namespace npu
