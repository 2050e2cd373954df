#include "device/kernels/movement/slicing.h"
#include "device/kernels/movement/views.h"
#include "device/parser/registry.h"

namespace npu {
namespace {

Edges parse_reshape(NodeParser& node) {
  const Edge data = node.input("data", node.any_type() | node.narrow_types(19));
  const Edge shape = node.input("shape", {OPCERT_INT64});
  const Reshape op{.allow_zero = node.flag("allowzero", false, {.since = 14})};
  return {node.emit(op, {data, shape}, data.type)};
}

Edges parse_split_to_sequence(NodeParser& node) {
  const Edge data = node.input("input", kClassicTypes | node.since(24, {OPCERT_BFLOAT16}));
  const Edge split = node.optional_input("split", {OPCERT_INT32, OPCERT_INT64});
  // Beside `split`, keepdims means nothing, whatever its value.
  if (split.present()) node.optional_integer("keepdims");
  const SplitToSequence op{.axis = node.integer("axis", {.fallback = 0}),
                           .keep_dims = split.present() || node.flag("keepdims", true)};
  return {node.emit(op, {data, split}, data.type)};
}

const RegisterPlugins kShapes({{"Reshape", 5, parse_reshape},
                               {"SplitToSequence", 11, parse_split_to_sequence}});

}  // namespace
}  // namespace npu
