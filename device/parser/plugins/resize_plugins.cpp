#include <array>

#include "device/kernels/convert.h"
#include "device/kernels/resize_nearest.h"
#include "device/kernels/upsample_nearest.h"
#include "device/parser/registry.h"

namespace npu {
namespace {

void accept_only_nearest(NodeParser& node) {
  const std::vector<std::string_view> modes{"nearest", "linear", node.opset() >= 11 ? "cubic" : ""};
  const size_t mode = node.choice("mode", modes).value_or(0);
  if (mode != 0) refuse(OPCERT_UNSUPPORTED, "attribute 'mode': '{}' is not implemented", modes[mode]);
}

std::vector<Edge> parse_upsample(NodeParser& node) {
  accept_only_nearest(node);
  const Edge data = node.input("X", kClassicTypes);
  const Edge scales =
      node.opset() >= 9 ? node.input("scales", {OPCERT_FLOAT}) : node.constant(node.reals("scales"));
  return {node.emit(ResizeNearest{.only_enlarges = true}, {data, {}, scales, {}}, data.type)};
}

std::vector<Edge> parse_first_resize(NodeParser& node) {
  accept_only_nearest(node);
  const Edge data = node.input("X", kClassicTypes);
  const Edge scales = node.input("scales", {OPCERT_FLOAT});
  return {node.emit(ResizeNearest{}, {data, {}, scales, {}}, data.type)};
}

ResizeNearest resize_attributes(NodeParser& node) {
  ResizeNearest op;
  op.mapping = static_cast<ResizeNearest::Mapping>(
      node.choice("coordinate_transformation_mode",
                  {"half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric", "tf_crop_and_resize",
                   node.opset() >= 19 ? "half_pixel_symmetric" : "",
                   node.opset() < 13 ? "tf_half_pixel_for_nn" : ""})
          .value_or(0));
  op.rounding = static_cast<ResizeNearest::Rounding>(
      node.choice("nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"}).value_or(0));
  op.extrapolation_value = node.real("extrapolation_value", 0.0F);
  // These have no bearing on the nearest mode, and are only checked.
  node.real("cubic_coeff_a", 0.0F);
  node.flag("exclude_outside", false);
  if (node.opset() >= 18) {
    node.flag("antialias", false);
    op.axes = node.integers("axes", {}, Dims{});
    op.aspect = static_cast<ResizeNearest::Aspect>(
        node.choice("keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"}).value_or(0));
  }
  return op;
}

std::vector<Edge> parse_resize(NodeParser& node) {
  accept_only_nearest(node);
  const ResizeNearest op = resize_attributes(node);
  const auto optional_from_13 = node.opset() >= 13 ? &NodeParser::optional_input : &NodeParser::input;
  const Edge data = node.input("X", kClassicTypes | node.since(13, {OPCERT_BFLOAT16}));
  const Edge roi = (node.*optional_from_13)("roi", kIeeeFloats);
  const Edge scales = (node.*optional_from_13)("scales", {OPCERT_FLOAT});
  const Edge sizes = node.optional_input("sizes", {OPCERT_INT64});
  const bool crops = op.mapping == ResizeNearest::Mapping::crop && roi.present();
  const Edge region = crops ? node.emit(Cast{OPCERT_DOUBLE}, {roi}, OPCERT_DOUBLE) : Edge{};
  return {node.emit(op, {data, region, scales, sizes}, data.type)};
}

std::vector<Edge> parse_upsample_nearest(NodeParser& node) {
  const Edge data = node.input("x", kUpsampleNearestTypes);
  UpsampleNearest op{.output_size = node.integers("output_size", {.lowest = 1}),
                     .scales_h = node.real("scales_h", 0.0F),
                     .scales_w = node.real("scales_w", 0.0F),
                     .exact_mode = node.flag("exact_mode", false)};
  if (const auto layout = node.choice("layout", {"NLC", "NCHW", "NHWC"})) {
    op.layout = std::array{Format::NLC, Format::NCHW, Format::NHWC}.at(*layout);
  }
  return {node.emit(op, {data}, data.type)};
}

const RegisterPlugin kUpsample("Upsample", {{"ai.onnx", 7, 9}}, parse_upsample);
const RegisterPlugin kFirstResize("Resize", {{"ai.onnx", 10, 10}}, parse_first_resize);
const RegisterPlugin kResize("Resize", {{"ai.onnx", 11}}, parse_resize);
const RegisterPlugin kUpsampleNearest("UpsampleNearest", {{"npu", 1, 1}}, parse_upsample_nearest);

}  // namespace
}  // namespace npu
