#include "device/kernels/control/containers.h"
#include "device/parser/registry.h"

namespace npu {
namespace {

Edge sequence_input(NodeParser& node) {
  return node.value_input("input_sequence", {.sequences = kClassicTypes});
}

Edges parse_sequence_empty(NodeParser& node) {
  return {
      node.emit(SequenceConstruct{}, {}, node.element_type("dtype", kClassicTypes).value_or(OPCERT_FLOAT))};
}

Edges parse_sequence_construct(NodeParser& node) {
  const Edges items = node.variadic_input("inputs", kClassicTypes);
  return {node.emit(SequenceConstruct{}, items, items[0].type)};
}

Edges parse_sequence_insert(NodeParser& node) {
  const Edge items = sequence_input(node);
  const Edge tensor = node.input("tensor", {items.type});
  return {
      node.emit(SequenceSplice{}, {items, node.optional_input("position", kIndexTypes), tensor}, items.type)};
}

Edges parse_sequence_erase(NodeParser& node) {
  const Edge items = sequence_input(node);
  return {node.emit(SequenceSplice{}, {items, node.optional_input("position", kIndexTypes)}, items.type)};
}

Edges parse_sequence_at(NodeParser& node) {
  const Edge items = sequence_input(node);
  return {node.emit(SequenceAt{}, {items, node.input("position", kIndexTypes)}, items.type)};
}

Edges parse_sequence_length(NodeParser& node) {
  return {node.emit(SequenceLength{}, {sequence_input(node)}, OPCERT_INT64)};
}

Edges parse_concat_from_sequence(NodeParser& node) {
  const Edge items = sequence_input(node);
  return {
      node.emit(ConcatFromSequence{node.integer("axis"), node.flag("new_axis", false)}, {items}, items.type)};
}

Edges parse_optional(NodeParser& node) {
  const Edge content = node.optional_value_input("input", {kClassicTypes, kClassicTypes});
  const auto* declared = node.find<ValueType>("type");
  check(content.present() || declared != nullptr, "it has neither an input nor the attribute 'type'");
  ValueType type = content.present() ? content : *declared;
  check(kClassicTypes.has(type.type) && !type.is_optional, "attribute 'type' cannot be {}", type.text());
  type.is_optional = true;
  return node.emit_all(Forward{}, {content}, {type});
}

// From opset 18 a plain value stands for an optional that holds it.
ValueTypes optional_types(const NodeParser& node) {
  return {node.since(18, kClassicTypes), node.since(18, kClassicTypes), kClassicTypes, kClassicTypes};
}

Edges parse_optional_get_element(NodeParser& node) {
  const Edge given = node.value_input("input", optional_types(node));
  return node.emit_all(Forward{.refuses_empty = true}, {given}, {{given.type, given.is_sequence}});
}

Edges parse_optional_has_element(NodeParser& node) {
  const Edge given = node.opset() >= 18 ? node.optional_value_input("input", optional_types(node))
                                        : node.value_input("input", optional_types(node));
  return {node.emit(HasValue{}, {given}, OPCERT_BOOL)};
}

const RegisterPlugins kContainers({
    {"SequenceEmpty", 11, parse_sequence_empty},
    {"SequenceConstruct", 11, parse_sequence_construct},
    {"SequenceInsert", 11, parse_sequence_insert},
    {"SequenceErase", 11, parse_sequence_erase},
    {"SequenceAt", 11, parse_sequence_at},
    {"SequenceLength", 11, parse_sequence_length},
    {"ConcatFromSequence", 11, parse_concat_from_sequence},
    {"Optional", 15, parse_optional},
    {"OptionalGetElement", 15, parse_optional_get_element},
    {"OptionalHasElement", 15, parse_optional_has_element},
});

}  // namespace
}  // namespace npu
