#include "device/kernels/movement/slicing.h"
#include "device/parser/registry.h"

namespace npu {
namespace {

Edges parse_slice_with_attributes(NodeParser& node) {
  const Edge data = node.input("data", kClassicTypes);
  const WholeNumbers<Dims> any_bounds{.lowest = INT64_MIN, .highest = INT64_MAX};
  const Edge starts = node.constant(node.integers("starts", any_bounds));
  const Edge ends = node.constant(node.integers("ends", any_bounds));
  const auto axes = node.optional_integers("axes");
  return {node.emit(Slice{}, {data, starts, ends, axes ? node.constant(*axes) : Edge{}}, data.type)};
}

Edges parse_slice(NodeParser& node) {
  const Edge data = node.input("data", node.any_type());
  const Edge starts = node.input("starts", kIndexTypes);
  const Edge ends = node.input("ends", {starts.type});
  const Edge axes = node.optional_input("axes", {starts.type});
  const Edge steps = node.optional_input("steps", {starts.type});
  return {node.emit(Slice{}, {data, starts, ends, axes, steps}, data.type)};
}

Edges parse_split(NodeParser& node) {
  const Edge data = node.input("input", node.any_type());
  const auto listed = node.optional_integers("split", {.lowest = 0, .highest = INT64_MAX, .until = 12});
  const Edge split =
      listed ? node.constant(*listed) : node.optional_input("split", {OPCERT_INT64}, {.since = 13});
  const auto parts = static_cast<int64_t>(node.output_count());
  check(parts > 0, "it has no outputs");
  const auto counted = node.optional_integer("num_outputs", {.since = 18});
  check(node.opset() < 18 || counted.has_value() != split.present(),
        "it needs either input 'split' or attribute 'num_outputs'");
  check(counted.value_or(parts) == parts, "attribute 'num_outputs' is not {}, the number of outputs", parts);
  const Split op{.axis = node.integer("axis", {.fallback = 0}),
                 .parts = parts,
                 .last_may_be_shorter = counted.has_value()};
  return node.emit_all(op, {data, split}, std::vector(node.output_count(), ValueType{data.type}));
}

Edges parse_split_to_sequence(NodeParser& node) {
  const Edge data = node.input("input", node.any_type(24));
  const Edge split = node.optional_input("split", kIndexTypes);
  // Beside `split`, keepdims means nothing, whatever its value.
  if (split.present()) node.optional_integer("keepdims");
  const SplitToSequence op{.axis = node.integer("axis", {.fallback = 0}),
                           .keep_dims = split.present() || node.flag("keepdims", true)};
  return {node.emit(op, {data, split}, data.type)};
}

Edges parse_concat(NodeParser& node) {
  const Edges parts = node.variadic_input("inputs", node.any_type());
  return {node.emit(Concat{node.integer("axis")}, parts, parts[0].type)};
}

const RegisterPlugins kSlicings({
    {"Slice", 1, parse_slice_with_attributes, 9},
    {"Slice", 10, parse_slice},
    {"Split", 2, parse_split},
    {"SplitToSequence", 11, parse_split_to_sequence},
    {"Concat", 4, parse_concat},
});

}  // namespace
}  // namespace npu
