#include "device/kernels/selection/non_max_suppression.h"
#include "device/kernels/selection/top_k.h"
#include "device/kernels/selection/unique.h"
#include "device/parser/plugins/common/strings.h"
#include "device/parser/registry.h"

namespace npu {
namespace {

Edges parse_top_k(NodeParser& node) {
  const Edge x = node.input("X", node.floats(24) | node.since(11, kIntegers));
  const Edge k = node.opset() >= 10
                     ? node.input("K", {OPCERT_INT64})
                     : node.constant(Dims{node.integer("k", {.lowest = 0, .highest = INT64_MAX})});
  const TopK op{.axis = node.integer("axis", {.fallback = -1}),
                .largest = node.flag("largest", true, {.since = 11})};
  // A sorted result suits either value.
  node.flag("sorted", true, {.since = 11});
  return node.emit_all(op, {x, k}, {{x.type}, {OPCERT_INT64}});
}

Edges parse_unique(NodeParser& node) {
  const Edge x = node.input("X", kClassicTypes);
  const Unique op{.axis = node.optional_integer("axis"), .sorted = node.flag("sorted", true)};
  expect_comparable(x.type);
  return node.emit_all(op, {x}, {{x.type}, {OPCERT_INT64}, {OPCERT_INT64}, {OPCERT_INT64}});
}

Edges parse_non_max_suppression(NodeParser& node) {
  const Edges inputs{node.input("boxes", {OPCERT_FLOAT}), node.input("scores", {OPCERT_FLOAT}),
                     node.optional_input("max_output_boxes_per_class", {OPCERT_INT64}),
                     node.optional_input("iou_threshold", {OPCERT_FLOAT}),
                     node.optional_input("score_threshold", {OPCERT_FLOAT})};
  return {node.emit(NonMaxSuppression{node.flag("center_point_box", false)}, inputs, OPCERT_INT64)};
}

const RegisterPlugins kSelections({
    {"TopK", 1, parse_top_k},
    {"Unique", 11, parse_unique},
    {"NonMaxSuppression", 10, parse_non_max_suppression},
});

}  // namespace
}  // namespace npu
