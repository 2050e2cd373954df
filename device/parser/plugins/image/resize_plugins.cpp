#include <array>

#include "device/kernels/image/resize_filtered.h"
#include "device/kernels/image/resize_nearest.h"
#include "device/kernels/image/upsample_nearest.h"
#include "device/parser/plugins/common/lowering.h"

namespace npu {
namespace {

// Reads the attributes that say how to sample, each of which is checked in every mode.
Edge emit_resize(NodeParser& node, const ResizeGeometry& geometry, const Edges& inputs) {
  enum class Mode { nearest, linear, cubic };
  const auto mode = node.choice<Mode>("mode", {"nearest", "linear", {"cubic", {.since = 11}}});
  const auto rounding =
      node.opset() < 11 ? ResizeNearest::Rounding::floor
                        : node.choice<ResizeNearest::Rounding>(
                              "nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"});
  const ResizeFilter filter{
      .is_cubic = mode == Mode::cubic,
      .cubic_coefficient = node.real("cubic_coeff_a", {.fallback = -0.75F, .since = 11}),
      .excludes_outside = node.flag("exclude_outside", false, {.since = 11}),
      .antialias = node.flag("antialias", false, {.since = 18})};
  const DataType type = inputs[0].type;
  if (mode == Mode::nearest) return node.emit(ResizeNearest{geometry, rounding}, inputs, type);
  if (type == OPCERT_BOOL || type == OPCERT_STRING)
    refuse(OPCERT_UNSUPPORTED, "attribute 'mode': {} elements cannot be interpolated", type_name(type));
  return node.emit(ResizeFiltered{geometry, filter}, inputs, type);
}

Edge scales_attribute(NodeParser& node) {
  const auto& scales = node.required<std::vector<float>>("scales");
  return node.constant(OPCERT_FLOAT, {std::ssize(scales)}, scales);
}

Edges parse_upsample(NodeParser& node) {
  const Edge data = node.input("X", kClassicTypes);
  const Edge scales = node.opset() >= 9 ? node.input("scales", {OPCERT_FLOAT}) : scales_attribute(node);
  return {emit_resize(node, {.only_enlarges = true}, {data, {}, scales, {}})};
}

Edges parse_first_resize(NodeParser& node) {
  const Edge data = node.input("X", kClassicTypes);
  const Edge scales = node.input("scales", {OPCERT_FLOAT});
  return {emit_resize(node, {}, {data, {}, scales, {}})};
}

ResizeGeometry resize_geometry(NodeParser& node) {
  ResizeGeometry geometry;
  geometry.mapping = node.choice<ResizeGeometry::Mapping>("coordinate_transformation_mode",
                                                          {"half_pixel",
                                                           "pytorch_half_pixel",
                                                           "align_corners",
                                                           "asymmetric",
                                                           "tf_crop_and_resize",
                                                           {"half_pixel_symmetric", {.since = 19}},
                                                           {"tf_half_pixel_for_nn", {.until = 12}}});
  geometry.extrapolation_value = node.real("extrapolation_value", {.fallback = 0});
  geometry.axes = node.integers("axes", {.fallback = Dims{}, .since = 18});
  geometry.aspect = node.choice<ResizeGeometry::Aspect>(
      "keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"}, {.since = 18});
  return geometry;
}

Edges parse_resize(NodeParser& node) {
  const ResizeGeometry geometry = resize_geometry(node);
  const auto optional_from_13 = [&](std::string_view name, TypeSet types) {
    return node.opset() >= 13 ? node.optional_input(name, types) : node.input(name, types);
  };
  const Edge data = node.input("X", node.any_type());
  const Edge roi = optional_from_13("roi", kIeeeFloats);
  const Edge scales = optional_from_13("scales", {OPCERT_FLOAT});
  const Edge sizes = node.optional_input("sizes", {OPCERT_INT64});
  const bool crops = geometry.mapping == ResizeGeometry::Mapping::crop;
  const Edge region = crops ? emit_cast(node, roi, OPCERT_DOUBLE) : Edge{};
  return {emit_resize(node, geometry, {data, region, scales, sizes})};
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
