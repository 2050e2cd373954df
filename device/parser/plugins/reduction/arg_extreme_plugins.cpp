#include "device/kernels/reduction/arg_extreme.h"
#include "device/parser/registry.h"

namespace npu {
namespace {

Edges parse_arg_extreme(NodeParser& node, bool smallest) {
  const Edge data = node.input("data", kClassicNumbers | node.since(13, kBfloat16));
  const ArgExtreme op{.smallest = smallest,
                      .axis = node.integer("axis", {.fallback = 0}),
                      .keep_dims = node.flag("keepdims", true),
                      .last_of_ties = node.flag("select_last_index", false, {.since = 12}),
                      .refuses_empty_input = node.opset() == 11};
  return {node.emit(op, {data}, OPCERT_INT64)};
}

const RegisterPlugins kArgExtremes({
    {"ArgMax", 1, [](NodeParser& node) { return parse_arg_extreme(node, false); }},
    {"ArgMin", 1, [](NodeParser& node) { return parse_arg_extreme(node, true); }},
});

}  // namespace
}  // namespace npu
