#include <algorithm>

#include "device/kernels/control/control_flow.h"
#include "device/parser/registry.h"

namespace npu {
namespace {

using Types = std::vector<ValueType>;

// What a loop carries.
ValueTypes flowing_types(const NodeParser& node) {
  const TypeSet tensors = node.any_type(16) | node.narrow_types(19);
  return {tensors, node.since(13, tensors), node.since(16, tensors), node.since(16, node.any_type(16))};
}

bool is_tensor(const ValueType& type) { return !type.is_sequence && !type.is_optional; }

// Lowers a graph attribute, and appends what it captures to the op's operands.
Subroutine subroutine(NodeParser& node, std::string_view name, const Types& inputs, size_t outputs,
                      Edges& operands) {
  Body body = node.subgraph(name, inputs);
  check(body.graph->outputs.size() == outputs, "attribute '{}' has {} outputs, not {}", name,
        body.graph->outputs.size(), outputs);
  const size_t first_capture = operands.size();
  operands.insert(operands.end(), body.captured.begin(), body.captured.end());
  return {std::move(body.graph), first_capture, std::move(body.output_dims)};
}

// The types of the body's outputs from `first` on, of which the first `carried` go back into it as `inputs`
// did.
Types body_results(const Subroutine& body, size_t first, std::span<const Edge> carried) {
  const Types types(body.graph->outputs.begin() + first, body.graph->outputs.end());
  for (size_t i = 0; i < types.size(); ++i) {
    const bool fits = i < carried.size()
                          ? types[i].type == carried[i].type && types[i].is_sequence == carried[i].is_sequence
                          : is_tensor(types[i]);
    check(fits, "output {} of the body cannot be {}", first + i, types[i].text());
  }
  return types;
}

Edges parse_if(NodeParser& node) {
  Edges operands{node.input("cond", {OPCERT_BOOL})};
  const If op{subroutine(node, "then_branch", {}, node.output_count(), operands),
              subroutine(node, "else_branch", {}, node.output_count(), operands)};
  const Types types(op.then_branch.graph->outputs.begin(), op.then_branch.graph->outputs.end());
  for (size_t i = 0; i < types.size(); ++i) {
    const ValueType& other = op.else_branch.graph->outputs[i];
    check(types[i] == other, "output {} is {} in one branch and {} in the other", i, types[i].text(),
          other.text());
  }
  return node.emit_all(op, operands, types);
}

Edges parse_loop(NodeParser& node) {
  check(node.inputs_left() >= (node.opset() >= 11 ? 2U : 3U), "it has too few inputs");
  Edges operands{node.optional_input("M", {OPCERT_INT64}), node.optional_input("cond", {OPCERT_BOOL})};
  check(operands[0].present() || operands[1].present(), "without 'M' and 'cond' it never ends");
  Edges carried;
  while (node.inputs_left() > 0) carried.push_back(node.value_input("v_initial", flowing_types(node)));
  check(node.output_count() >= carried.size(), "it carries {} values, but has {} outputs", carried.size(),
        node.output_count());
  operands.insert(operands.end(), carried.begin(), carried.end());

  Types inputs{{OPCERT_INT64}, {OPCERT_BOOL}};
  inputs.insert(inputs.end(), carried.begin(), carried.end());
  const Loop op{subroutine(node, "body", inputs, 1 + node.output_count(), operands), carried.size()};
  const ValueType& condition = op.body.graph->outputs[0];
  check(condition == ValueType{OPCERT_BOOL}, "the body's condition is {}, not bool", condition.text());
  return node.emit_all(op, operands, body_results(op.body, 1, carried));
}

std::vector<Scan::Direction> scan_directions(NodeParser& node, std::string_view axes_name,
                                             std::string_view directions_name, size_t count) {
  const Dims axes = node.integers(axes_name, {.fallback = Dims(count), .since = 9});
  const Dims backward = node.integers(directions_name, {.fallback = Dims(count), .lowest = 0, .highest = 1});
  check(axes.size() == count, "attribute '{}' must have {} entries", axes_name, count);
  check(backward.size() == count, "attribute '{}' must have {} entries", directions_name, count);
  std::vector<Scan::Direction> directions(count);
  for (size_t i = 0; i < count; ++i) directions[i] = {axes[i], backward[i] == 1};
  return directions;
}

Edges parse_scan(NodeParser& node) {
  const bool is_batched = node.opset() == 8;
  Edges operands;
  if (is_batched) operands.push_back(node.optional_input("sequence_lens", {OPCERT_INT64}));
  Edges given;
  while (node.inputs_left() > 0)
    given.push_back(node.input("initial_state_and_scan_inputs", flowing_types(node).tensors));
  operands.insert(operands.end(), given.begin(), given.end());
  const size_t scanned = node.integer("num_scan_inputs", {.lowest = 1, .highest = std::ssize(given)});
  const size_t states = given.size() - scanned;
  check(node.output_count() >= states, "it has {} states, but {} outputs", states, node.output_count());
  const size_t outputs = node.output_count() - states;

  const Scan op{
      subroutine(node, "body", {given.begin(), given.end()}, node.output_count(), operands), states,
      scan_directions(node, "scan_input_axes", is_batched ? "directions" : "scan_input_directions", scanned),
      is_batched ? std::vector<Scan::Direction>(outputs)
                 : scan_directions(node, "scan_output_axes", "scan_output_directions", outputs)};
  const Types types = body_results(op.body, 0, std::span(given).first(states));
  check(std::ranges::all_of(types, is_tensor), "a state cannot be an optional");
  return is_batched ? node.emit_all(BatchedScan{op}, operands, types) : node.emit_all(op, operands, types);
}

Edges parse_sequence_map(NodeParser& node) {
  Edges operands{node.value_input("input_sequence", {.sequences = kClassicTypes})};
  while (node.inputs_left() > 0)
    operands.push_back(node.value_input("additional_inputs", {kClassicTypes, kClassicTypes}));
  Types items;
  for (const Edge& operand : operands) items.push_back({operand.type});
  const SequenceMap op{subroutine(node, "body", items, node.output_count(), operands)};
  Types types = body_results(op.body, 0, {});
  for (ValueType& type : types) type.is_sequence = true;
  return node.emit_all(op, operands, types);
}

const RegisterPlugins kControlFlow({
    {"If", 1, parse_if},
    {"Loop", 1, parse_loop},
    {"Scan", 8, parse_scan},
    {"SequenceMap", 17, parse_sequence_map},
});

}  // namespace
}  // namespace npu
