#include "device/kernels/indexing/one_hot.h"
#include "device/kernels/indexing/scatter.h"
#include "device/parser/plugins/common/lowering.h"

namespace npu {
namespace {

ScatterReduction read_scatter_reduction(NodeParser& node) {
  return node.choice<ScatterReduction>(
      "reduction", {"none", "add", "mul", {"max", {.since = 18}}, {"min", {.since = 18}}}, {.since = 16});
}

// Bools are reduced as numbers too, which makes `add` an or and `mul` an and.
DataType scatter_working_type(ScatterReduction reduction, DataType type) {
  if (reduction == ScatterReduction::none || type == OPCERT_UINT64) return type;
  return kIntegers.has(type) || type == OPCERT_BOOL ? OPCERT_INT64 : working_type(type);
}

template <class Op>
Edges lower_scatter(NodeParser& node, const Op& op, TypeSet index_types) {
  const Edge data = node.input("data", node.any_type());
  const Edge indices = node.input("indices", index_types);
  const Edge updates = node.input("updates", {data.type});
  const DataType working = scatter_working_type(op.reduction, data.type);
  const Edge output =
      node.emit(op, {emit_cast(node, data, working), indices, emit_cast(node, updates, working)}, working);
  return {emit_cast(node, output, data.type)};
}

Edges parse_scatter_elements(NodeParser& node) {
  const ScatterElements op{node.integer("axis", {.fallback = 0}), read_scatter_reduction(node)};
  return lower_scatter(node, op, kIndexTypes);
}

Edges parse_scatter_nd(NodeParser& node) {
  return lower_scatter(node, ScatterND{read_scatter_reduction(node)}, {OPCERT_INT64});
}

Edges parse_tensor_scatter(NodeParser& node) {
  const TypeSet types = (node.any_type() | node.narrow_types(24)) - TypeSet{OPCERT_INT2, OPCERT_UINT2};
  const Edge cache = node.input("past_cache", types);
  const Edge update = node.input("update", {cache.type});
  const Edge starts = node.optional_input("write_indices", {OPCERT_INT64});
  const TensorScatter op{.axis = node.integer("axis", {.fallback = -2}),
                         .is_circular = node.choice("mode", {"linear", "circular"}) == 1};
  return {node.emit(op, {cache, update, starts}, cache.type)};
}

Edges parse_one_hot(NodeParser& node) {
  const Edge indices = node.input("indices", kClassicNumbers);
  const Edge depth = node.input("depth", kClassicNumbers);
  const Edge values = node.input("values", kClassicTypes);
  // The largest uint64 indices turn negative in the cast, and must stay out of range.
  const OneHot op{.axis = node.integer("axis", {.fallback = -1}),
                  .counts_from_back = node.opset() >= 11 && indices.type != OPCERT_UINT64};
  return {node.emit(op,
                    {emit_cast(node, indices, OPCERT_INT64), emit_cast(node, depth, OPCERT_INT64), values},
                    values.type)};
}

const RegisterPlugins kScatters({
    {"Scatter", 9, parse_scatter_elements, 10},
    {"ScatterElements", 11, parse_scatter_elements},
    {"ScatterND", 11, parse_scatter_nd},
    {"TensorScatter", 24, parse_tensor_scatter},
    {"OneHot", 9, parse_one_hot},
});

}  // namespace
}  // namespace npu
