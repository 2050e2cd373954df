#pragma once

#include "device/kernels/conversion/cast.h"
#include "device/kernels/elementwise/elementwise.h"
#include "device/parser/registry.h"

// The steps that most expansions are made of. Those on constants are folded.
namespace npu {

// Emits nothing for an edge that is absent or has the type already.
inline Edge emit_cast(NodeParser& node, const Edge& x, DataType to) {
  return !x.present() || x.type == to ? x : node.emit(Cast{to}, {x}, to);
}

inline Edge emit_widened(NodeParser& node, const Edge& x) { return emit_cast(node, x, working_type(x.type)); }

// Computes in the working type of the first input, and rounds the one output back to that input's type.
template <DeviceOp Op>
Edge emit_in_working_type(NodeParser& node, const Op& op, Edges inputs) {
  const DataType type = inputs[0].type;
  for (Edge& input : inputs) input = emit_widened(node, input);
  return emit_cast(node, node.emit(op, std::move(inputs), working_type(type)), type);
}

inline Edge emit_scalar(NodeParser& node, DataType type, double value) {
  return emit_cast(node, node.scalar(OPCERT_DOUBLE, value), type);
}

inline Edge emit_unary(NodeParser& node, const Unary& op, const Edge& x) {
  return node.emit(op, {x}, result_type(op.function, x.type));
}

inline Edge emit_binary(NodeParser& node, BinaryFunction function, const Edge& a, const Edge& b) {
  return node.emit(Binary{function}, {a, b}, result_type(function, a.type));
}

}  // namespace npu
