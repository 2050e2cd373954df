#include "device/kernels/sampling/affine_grid.h"
#include "device/kernels/sampling/deform_conv.h"
#include "device/kernels/sampling/grid_sample.h"
#include "device/parser/plugins/common/lowering.h"
#include "device/parser/plugins/common/window_attributes.h"

namespace npu {
namespace {

Edges parse_grid_sample(NodeParser& node) {
  const Edge image = node.input("X", node.any_type(22));
  const Edge grid = node.input("grid", node.floats(22));
  const bool only_planar = node.opset() < 20;
  const Sampler sampler{
      .filter = only_planar ? node.choice<SampleFilter>("mode", {"bilinear", "nearest", "bicubic"})
                            : node.choice<SampleFilter>("mode", {"linear", "nearest", "cubic"}),
      .padding = node.choice<SamplePadding>("padding_mode", {"zeros", "border", "reflection"}),
      .align_corners = node.flag("align_corners", false)};
  return {node.emit(GridSample{sampler, only_planar}, {image, grid}, image.type)};
}

Edges parse_affine_grid(NodeParser& node) {
  const Edge theta = node.input("theta", kFloats);
  const Edge size = node.input("size", {OPCERT_INT64});
  return {node.emit(AffineGrid{node.flag("align_corners", false)}, {theta, size}, theta.type)};
}

Edges parse_deform_conv(NodeParser& node) {
  const Edge x = node.input("X", node.floats(22));
  Edges inputs{x, node.input("W", {x.type}), node.input("offset", {x.type}),
               node.optional_input("B", {x.type}), node.optional_input("mask", {x.type})};
  const DeformConv op{.window = read_window(node, {.has_auto_pad = false}),
                      .groups = node.integer("group", {.fallback = 1, .lowest = 1}),
                      .offset_groups = node.integer("offset_group", {.fallback = 1, .lowest = 1})};
  return {emit_in_working_type(node, op, std::move(inputs))};
}

const RegisterPlugins kSamplings({
    {"GridSample", 16, parse_grid_sample},
    {"AffineGrid", 20, parse_affine_grid},
    {"DeformConv", 19, parse_deform_conv},
});

}  // namespace
}  // namespace npu
