#include "device/kernels/indexing/gather.h"
#include "device/kernels/indexing/gather_points.h"
#include "device/kernels/indexing/non_zero.h"
#include "device/parser/registry.h"

namespace npu {
namespace {

template <class Op>
Edges parse_gather_along_axis(NodeParser& node) {
  const Edge data = node.input("data", node.any_type());
  const Edge indices = node.input("indices", kIndexTypes);
  return {node.emit(Op{node.integer("axis", {.fallback = 0})}, {data, indices}, data.type)};
}

Edges parse_gather_nd(NodeParser& node) {
  const Edge data = node.input("data", node.any_type());
  const Edge indices = node.input("indices", {OPCERT_INT64});
  const GatherND op{node.integer("batch_dims", {.fallback = 0, .lowest = 0, .since = 12})};
  return {node.emit(op, {data, indices}, data.type)};
}

Edges parse_compress(NodeParser& node) {
  const Edge input = node.input("input", kClassicTypes);
  const Edge condition = node.input("condition", {OPCERT_BOOL});
  return {node.emit(Compress{node.optional_integer("axis")}, {input, condition}, input.type)};
}

Edges parse_non_zero(NodeParser& node) {
  return {node.emit(NonZero{}, {node.input("X", node.any_type())}, OPCERT_INT64)};
}

const RegisterPlugins kGathers({
    {"Gather", 1, parse_gather_along_axis<Gather>},
    {"GatherElements", 11, parse_gather_along_axis<GatherElements>},
    {"GatherND", 11, parse_gather_nd},
    {"Compress", 9, parse_compress},
    {"NonZero", 9, parse_non_zero},
});

}  // namespace
}  // namespace npu
