#include "device/kernels/movement/rearranging.h"
#include "device/parser/registry.h"

namespace npu {
namespace {

Edges parse_transpose(NodeParser& node) {
  const Edge data = node.input("data", node.any_type() | node.narrow_types(21));
  return {node.emit(Transpose{node.optional_integers("perm", {.lowest = 0})}, {data}, data.type)};
}

Edges parse_depth_to_space(NodeParser& node) {
  const Edge data = node.input("input", node.any_type());
  const DepthToSpace op{.block = node.integer("blocksize", {.lowest = 1}),
                        .cells_are_adjacent = node.choice("mode", {"DCR", "CRD"}, {.since = 11}) == 1};
  return {node.emit(op, {data}, data.type)};
}

Edges parse_space_to_depth(NodeParser& node) {
  const Edge data = node.input("input", node.any_type());
  return {node.emit(SpaceToDepth{node.integer("blocksize", {.lowest = 1})}, {data}, data.type)};
}

Edges parse_reverse_sequence(NodeParser& node) {
  const Edge data = node.input("input", kClassicTypes);
  const Edge lengths = node.input("sequence_lens", {OPCERT_INT64});
  const int64_t time_axis = node.integer("time_axis", {.fallback = 0, .lowest = 0, .highest = 1});
  const int64_t batch_axis = node.integer("batch_axis", {.fallback = 1, .lowest = 0, .highest = 1});
  check(time_axis != batch_axis, "attributes 'time_axis' and 'batch_axis' are both {}", time_axis);
  return {node.emit(ReverseSequence{time_axis}, {data, lengths}, data.type)};
}

Edges parse_expand(NodeParser& node) {
  const Edge data = node.input("input", node.any_type());
  return {node.emit(Expand{}, {data, node.input("shape", {OPCERT_INT64})}, data.type)};
}

Edges parse_tile(NodeParser& node) {
  const Edge data = node.input("input", node.any_type());
  return {node.emit(Tile{}, {data, node.input("repeats", {OPCERT_INT64})}, data.type)};
}

const RegisterPlugins kRearrangements({
    {"Transpose", 1, parse_transpose},
    {"DepthToSpace", 1, parse_depth_to_space},
    {"SpaceToDepth", 1, parse_space_to_depth},
    {"ReverseSequence", 10, parse_reverse_sequence},
    {"Expand", 8, parse_expand},
    {"Tile", 6, parse_tile},
});

}  // namespace
}  // namespace npu
