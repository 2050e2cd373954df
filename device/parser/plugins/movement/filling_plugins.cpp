#include "device/kernels/movement/filling.h"
#include "device/kernels/movement/padding.h"
#include "device/parser/plugins/common/lowering.h"

namespace npu {
namespace {

constexpr TypeSet kClassicNumbersAndBool = kClassicNumbers | TypeSet{OPCERT_BOOL};

Pad read_pad(NodeParser& node) {
  return {node.choice<PadMode>("mode", {"constant", "reflect", "edge", {"wrap", {.since = 19}}})};
}

Edges parse_pad_with_attributes(NodeParser& node) {
  const Edge data = node.input("data", kIeeeFloats);
  const Edge pads = node.constant(node.integers("pads", {.lowest = INT64_MIN, .highest = INT64_MAX}));
  const Edge value = node.scalar(OPCERT_FLOAT, node.real("value", {.fallback = 0}));
  return {node.emit(read_pad(node), {data, pads, emit_cast(node, value, data.type)}, data.type)};
}

Edges parse_pad(NodeParser& node) {
  const Edge data =
      node.input("data", kClassicNumbers | node.since(13, node.any_type()) | node.narrow_types(21));
  const Edge pads = node.input("pads", {OPCERT_INT64});
  const Edge value = node.optional_input("constant_value", {data.type});
  const Edge axes = node.optional_input("axes", kIndexTypes, {.since = 18});
  return {node.emit(read_pad(node), {data, pads, value, axes}, data.type)};
}

Edge emit_fill_value(NodeParser& node) {
  const auto* value = node.find<Tensor>("value");
  if (value == nullptr) return node.scalar(OPCERT_FLOAT, 0.0F);
  const TypeSet types = kClassicNumbersAndBool | node.since(20, kBfloat16) | node.narrow_types(20);
  check(types.has(value->type), "attribute 'value' cannot be {} at opset {}", type_name(value->type),
        node.opset());
  check(value->size() == 1, "attribute 'value' has {} elements, but must be one value", value->size());
  return node.constant(*value);
}

Edges parse_constant_of_shape(NodeParser& node) {
  const Edge shape = node.input("input", {OPCERT_INT64});
  const Edge value = emit_fill_value(node);
  return {node.emit(ConstantOfShape{}, {shape, value}, value.type)};
}

Edges parse_eye_like(NodeParser& node) {
  const TypeSet types = kClassicNumbersAndBool | node.since(22, kBfloat16);
  const Edge like = node.input("input", types);
  const DataType type = node.element_type("dtype", types).value_or(like.type);
  const EyeLike op{node.integer("k", {.fallback = 0, .lowest = INT64_MIN, .highest = INT64_MAX})};
  return {node.emit(op, {like, emit_scalar(node, type, 1)}, type)};
}

Edges parse_trilu(NodeParser& node) {
  const Edge data = node.input("input", node.any_type());
  const Edge diagonal = node.optional_input("k", {OPCERT_INT64});
  return {node.emit(Trilu{node.flag("upper", true)}, {data, diagonal}, data.type)};
}

const RegisterPlugins kFillings({
    {"Pad", 2, parse_pad_with_attributes, 10},
    {"Pad", 11, parse_pad},
    {"ConstantOfShape", 9, parse_constant_of_shape},
    {"EyeLike", 9, parse_eye_like},
    {"Trilu", 14, parse_trilu},
});

}  // namespace
}  // namespace npu
