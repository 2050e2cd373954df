#include "device/kernels/conversion/range.h"
#include "device/parser/plugins/common/lowering.h"

namespace npu {
namespace {

DataType range_working_type(NodeParser& node, DataType type) {
  const int64_t stash = node.integer("stash_type", {.fallback = OPCERT_FLOAT, .since = 27});
  if (!kHalfFloats.has(type)) return kIntegers.has(type) ? OPCERT_INT64 : type;
  check(kFloats.has(stash), "attribute 'stash_type' is {}, which names no float type", stash);
  return working_type(static_cast<DataType>(stash));
}

Edges parse_range(NodeParser& node) {
  const Edge start = node.input("start", kIndexTypes | TypeSet{OPCERT_INT16, OPCERT_FLOAT, OPCERT_DOUBLE} |
                                             node.since(27, kHalfFloats));
  Edges scalars{start, node.input("limit", {start.type}), node.input("delta", {start.type})};
  const DataType working = range_working_type(node, start.type);
  for (Edge& scalar : scalars) scalar = emit_cast(node, scalar, working);
  return {emit_cast(node, node.emit(Range{}, scalars, working), start.type)};
}

const RegisterPlugins kRanges({{"Range", 11, parse_range}});

}  // namespace
}  // namespace npu
