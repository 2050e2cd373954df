#include "device/kernels/quantization/dynamic_quantize.h"
#include "device/kernels/quantization/quantize.h"
#include "device/parser/plugins/common/lowering.h"

namespace npu {
namespace {

TypeSet quantized_types(const NodeParser& node) {
  return kByteIntegers | node.since(21, {OPCERT_INT16, OPCERT_UINT16}) |
         (node.narrow_types(19) - TypeSet{OPCERT_FLOAT8E8M0});
}

TypeSet unquantized_floats(const NodeParser& node) {
  return TypeSet{OPCERT_FLOAT} | node.since(19, kHalfFloats);
}

Granularity read_granularity(NodeParser& node) {
  return {.axis = node.integer("axis", {.fallback = 1, .since = 13}),
          .block_size =
              node.integer("block_size", {.fallback = 0, .lowest = 0, .highest = INT64_MAX, .since = 21}),
          .per_tensor_only = node.opset() < 13};
}

// These attributes have 0, which is OPCERT_UNDEFINED, for "not given".
DataType type_or_undefined(NodeParser& node, std::string_view name, TypeSet types, int64_t since) {
  return node.element_type(name, types | TypeSet{OPCERT_UNDEFINED}, {.since = since})
      .value_or(OPCERT_UNDEFINED);
}

Edges parse_quantize_linear(NodeParser& node) {
  const TypeSet inputs = unquantized_floats(node) | TypeSet{OPCERT_INT32};
  const Edge x = node.input("x", inputs);
  const TypeSet scales = node.opset() >= 23   ? inputs | node.since(24, {OPCERT_FLOAT8E8M0})
                         : node.opset() >= 19 ? TypeSet{x.type}
                                              : TypeSet{OPCERT_FLOAT};
  Edge scale = node.input("y_scale", scales);
  const Edge zero_point = node.optional_input("y_zero_point", quantized_types(node));
  DataType to = type_or_undefined(node, "output_dtype", quantized_types(node), 21);
  if (to == OPCERT_UNDEFINED) to = zero_point.present() ? zero_point.type : OPCERT_UINT8;
  check(!zero_point.present() || zero_point.type == to,
        "attribute 'output_dtype' is {}, but input 'y_zero_point' is {}", type_name(to),
        type_name(zero_point.type));
  // Float serves for the narrower precisions too.
  if (type_or_undefined(node, "precision", kFloats, 23) == OPCERT_DOUBLE)
    scale = emit_cast(node, scale, OPCERT_DOUBLE);
  const Quantize op{to, read_granularity(node), {.saturate = node.flag("saturate", true, {.since = 19})}};
  return {node.emit(op, {x, scale, zero_point}, to)};
}

Edges parse_dequantize_linear(NodeParser& node) {
  const Edge x = node.input("x", quantized_types(node) | TypeSet{OPCERT_INT32});
  const Edge scale = node.input("x_scale", unquantized_floats(node) | node.since(24, {OPCERT_FLOAT8E8M0}));
  const Edge zero_point = node.optional_input("x_zero_point", {x.type});
  DataType to = type_or_undefined(node, "output_dtype", unquantized_floats(node), 23);
  if (to == OPCERT_UNDEFINED) to = scale.type;
  check(to != OPCERT_FLOAT8E8M0, "attribute 'output_dtype' is needed with a float8e8m0 scale");
  return {node.emit(Dequantize{to, read_granularity(node)}, {x, scale, zero_point}, to)};
}

Edges parse_dynamic_quantize_linear(NodeParser& node) {
  return node.emit_all(DynamicQuantize{}, {node.input("x", {OPCERT_FLOAT})},
                       {{OPCERT_UINT8}, {OPCERT_FLOAT}, {OPCERT_UINT8}});
}

const RegisterPlugins kQuantizers({
    {"QuantizeLinear", 10, parse_quantize_linear},
    {"DequantizeLinear", 10, parse_dequantize_linear},
    {"DynamicQuantizeLinear", 11, parse_dynamic_quantize_linear},
});

}  // namespace
}  // namespace npu
