#pragma once

#include "device/kernels/vision/images.h"
#include "device/parser/plugins/common/lowering.h"

// What the plugins of the `vision` domain share.
namespace npu {

inline constexpr TypeSet kPixelTypes{OPCERT_UINT8, OPCERT_FLOAT16, OPCERT_FLOAT};

inline RegisterPlugins::Entry vision_plugin(std::string_view op_type, Plugin plugin) {
  return {op_type, 1, std::move(plugin), 1, "vision"};
}

inline Edge read_image(NodeParser& node, TypeSet types = kPixelTypes, CheckImages ranks = {}) {
  const Edge image = node.input("src", types);
  return node.emit(ranks, {image}, image.type);
}

}  // namespace npu
