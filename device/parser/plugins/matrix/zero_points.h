#pragma once

#include "device/kernels/matrix/quantized_operands.h"
#include "device/parser/plugins/common/lowering.h"

namespace npu {

// A step of its own, so that it is folded for constant weights. The zero point and the scale may be absent.
inline Edge emit_centered(NodeParser& node, const RemoveZeroPoint& op, const Edge& x, const Edge& zero_point,
                          const Edge& scale = {}) {
  return zero_point.present() ? node.emit(op, {x, zero_point, scale}, op.to) : emit_cast(node, x, op.to);
}

}  // namespace npu
