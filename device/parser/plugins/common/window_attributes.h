#pragma once

#include "device/kernels/pooling/window.h"
#include "device/parser/node_parser.h"

namespace npu {

enum class KernelShape { absent, optional, required };

// Which of the window attributes an operator has, besides `strides` and `pads`. The defaults are Conv's.
struct WindowAttributes {
  KernelShape kernel_shape = KernelShape::optional;
  bool has_auto_pad = true;
  // The first opsets that have them. kAnyOpset is none.
  int64_t dilations_since = 1;
  int64_t ceil_mode_since = kAnyOpset;
};

Window read_window(NodeParser& node, const WindowAttributes& declared = {});

}  // namespace npu
