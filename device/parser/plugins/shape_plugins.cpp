#include "device/kernels/slicing.h"
#include "device/kernels/views.h"
#include "device/parser/registry.h"

namespace npu {
namespace {

std::vector<Edge> parse_reshape(NodeParser& node) {
  const TypeSet types =
      kClassicTypes | node.since(13, {OPCERT_BFLOAT16}) |
      node.since(19, {OPCERT_FLOAT8E4M3FN, OPCERT_FLOAT8E4M3FNUZ, OPCERT_FLOAT8E5M2, OPCERT_FLOAT8E5M2FNUZ}) |
      node.since(21, {OPCERT_UINT4, OPCERT_INT4}) | node.since(23, {OPCERT_FLOAT4E2M1}) |
      node.since(24, {OPCERT_FLOAT8E8M0}) | node.since(25, {OPCERT_UINT2, OPCERT_INT2});
  const Edge data = node.input("data", types);
  const Edge shape = node.input("shape", {OPCERT_INT64});
  const Reshape op{.allow_zero = node.opset() >= 14 && node.flag("allowzero", false)};
  return {node.emit(op, {data, shape}, data.type)};
}

std::vector<Edge> parse_split_to_sequence(NodeParser& node) {
  const Edge data = node.input("input", kClassicTypes | node.since(24, {OPCERT_BFLOAT16}));
  const Edge split = node.optional_input("split", {OPCERT_INT32, OPCERT_INT64});
  // Beside `split`, keepdims means nothing, whatever its value.
  const int32_t keep_dims = node.integer(
      "keepdims", split.present() ? NodeParser::IntegerRange{} : NodeParser::IntegerRange{0, 1}, 1);
  const SplitToSequence op{.axis = node.integer("axis", {}, 0),
                           .keep_dims = split.present() || keep_dims == 1};
  return {node.emit(op, {data, split}, data.type)};
}

const RegisterPlugin kReshape("Reshape", {{"ai.onnx", 5}}, parse_reshape);
const RegisterPlugin kSplitToSequence("SplitToSequence", {{"ai.onnx", 11}}, parse_split_to_sequence);

}  // namespace
}  // namespace npu
