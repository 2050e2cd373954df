#include "device/kernels/movement/views.h"
#include "device/parser/registry.h"

namespace npu {
namespace {

// Until opset 11, the axes of Flatten, Squeeze and Unsqueeze cannot count from the back.
int64_t lowest_axis(const NodeParser& node) { return node.opset() < 11 ? 0 : INT32_MIN; }

Edges parse_reshape(NodeParser& node) {
  const Edge data = node.input("data", node.any_type() | node.narrow_types(19));
  const Edge shape = node.input("shape", {OPCERT_INT64});
  const Reshape op{.allow_zero = node.flag("allowzero", false, {.since = 14})};
  return {node.emit(op, {data, shape}, data.type)};
}

Edges parse_flatten(NodeParser& node) {
  const Edge data = node.input("input", kIeeeFloats | node.since(9, node.any_type()) | node.narrow_types(21));
  const Flatten op{node.integer("axis", {.fallback = 1, .lowest = lowest_axis(node)})};
  return {node.emit(op, {data}, data.type)};
}

Edges parse_squeeze(NodeParser& node) {
  const Edge data = node.input("data", node.any_type() | node.narrow_types(21));
  const auto listed = node.optional_integers("axes", {.lowest = lowest_axis(node), .until = 12});
  const Edge axes =
      listed ? node.constant(*listed) : node.optional_input("axes", {OPCERT_INT64}, {.since = 13});
  return {node.emit(Squeeze{}, {data, axes}, data.type)};
}

Edges parse_unsqueeze(NodeParser& node) {
  const Edge data = node.input("data", node.any_type() | node.narrow_types(21));
  const Edge axes = node.opset() < 13 ? node.constant(node.integers("axes", {.lowest = lowest_axis(node)}))
                                      : node.input("axes", {OPCERT_INT64});
  return {node.emit(Unsqueeze{}, {data, axes}, data.type)};
}

Edges parse_shape(NodeParser& node) {
  const Edge data = node.input("data", node.any_type() | node.narrow_types(19));
  const auto bound = [&](std::string_view name, int64_t fallback) {
    return node.integer(name, {.fallback = fallback, .lowest = INT64_MIN, .highest = INT64_MAX, .since = 15});
  };
  return {node.emit(Shape{bound("start", 0), bound("end", INT64_MAX)}, {data}, OPCERT_INT64)};
}

Edges parse_size(NodeParser& node) {
  return {node.emit(Size{}, {node.input("data", node.any_type() | node.narrow_types(19))}, OPCERT_INT64)};
}

const RegisterPlugins kViews({
    {"Reshape", 5, parse_reshape},
    {"Flatten", 1, parse_flatten},
    {"Squeeze", 1, parse_squeeze},
    {"Unsqueeze", 1, parse_unsqueeze},
    {"Shape", 1, parse_shape},
    {"Size", 1, parse_size},
});

}  // namespace
}  // namespace npu
