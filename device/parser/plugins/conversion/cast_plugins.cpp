#include "device/kernels/conversion/cast.h"
#include "device/parser/registry.h"

namespace npu {
namespace {

TypeSet castable_types(const NodeParser& node) {
  return kClassicNumbers | TypeSet{OPCERT_BOOL} | node.since(9, {OPCERT_STRING}) | node.since(13, kBfloat16) |
         node.narrow_types(19);
}

Edges lower_cast(NodeParser& node, const Edge& input, DataType to) {
  const Float8Rules rules{.saturate = node.flag("saturate", true, {.since = 19}),
                          .fnuz_saturates_infinity = node.opset() >= 24,
                          .exponent_rounding = node.choice<Float8Rules::Rounding>(
                              "round_mode", {"up", "down", "nearest"}, {.since = 24})};
  if (input.type != to && (input.type == OPCERT_STRING || to == OPCERT_STRING))
    refuse(OPCERT_UNSUPPORTED, "the device neither reads nor writes the text of a string");
  return {node.emit(Cast{to, rules}, {input}, to)};
}

Edges parse_cast(NodeParser& node) {
  const Edge input = node.input("input", castable_types(node));
  return lower_cast(node, input, node.required_element_type("to", castable_types(node)));
}

Edges parse_cast_like(NodeParser& node) {
  const Edge input = node.input("input", castable_types(node));
  return lower_cast(node, input, node.input("target_type", castable_types(node)).type);
}

Edges parse_bit_cast(NodeParser& node) {
  const TypeSet types = (node.any_type() | node.narrow_types(19)) - TypeSet{OPCERT_STRING};
  const Edge input = node.input("input", types);
  const DataType to = node.required_element_type("to", types);
  check(opcert_element_bits(to) == opcert_element_bits(input.type),
        "attribute 'to' is {}, which has not the width of {}", type_name(to), type_name(input.type));
  // A byte above 1 must not reach the kernels that rely on a bool being 0 or 1.
  if (to == OPCERT_BOOL)
    return {node.emit(Cast{to}, {node.emit(BitCast{OPCERT_UINT8}, {input}, OPCERT_UINT8)}, to)};
  return {node.emit(BitCast{to}, {input}, to)};
}

const RegisterPlugins kCasts({
    {"Cast", 6, parse_cast},
    {"CastLike", 15, parse_cast_like},
    {"BitCast", 26, parse_bit_cast},
});

}  // namespace
}  // namespace npu
