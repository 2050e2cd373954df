#include "device/kernels/normalization/normalize.h"
#include "device/parser/plugins/common/lowering.h"

namespace npu {
namespace {

float read_epsilon(NodeParser& node) { return node.real("epsilon", {.fallback = 1e-5F}); }

// The device computes at least as precisely as this asks.
DataType read_stash_type(NodeParser& node) {
  return node.element_type("stash_type", kFloats).value_or(OPCERT_FLOAT);
}

Edges parse_layer_normalization(NodeParser& node) {
  const Edge x = node.input("X", kFloats);
  const Edge scale = node.input("Scale", {x.type});
  const Edge bias = node.optional_input("B", {x.type});
  const DataType stash = read_stash_type(node);
  const LayerNorm op{.axis = node.integer("axis", {.fallback = -1}),
                     .epsilon = read_epsilon(node),
                     .result_type = x.type,
                     .gives_statistics = node.wants_output(1) || node.wants_output(2)};

  const DataType type = computing_type({x.type, stash});
  const Edges inputs{x, emit_cast(node, scale, type), emit_cast(node, bias, type)};
  if (!op.gives_statistics) return {node.emit(op, inputs, x.type), Edge{}, Edge{}};
  check(stash == OPCERT_FLOAT || stash == OPCERT_BFLOAT16,
        "attribute 'stash_type' is {}, which 'Mean' and 'InvStdDev' cannot be", type_name(stash));
  const Edges outputs = node.emit_all(op, inputs, {{x.type}, {type}, {type}});
  return {outputs[0], emit_cast(node, outputs[1], stash), emit_cast(node, outputs[2], stash)};
}

Edges parse_rms_normalization(NodeParser& node) {
  const Edge x = node.input("X", kFloats);
  const Edge scale = node.input("scale", kFloats);
  const LayerNorm op{.axis = node.integer("axis", {.fallback = -1}),
                     .epsilon = read_epsilon(node),
                     .centers = false,
                     .result_type = scale.type};
  const DataType type = computing_type({x.type, scale.type, read_stash_type(node)});
  return {node.emit(op, {x, emit_cast(node, scale, type)}, op.result_type)};
}

Edges parse_group_normalization(NodeParser& node) {
  const Edge x = node.input("X", kFloats);
  const Edge scale = node.input("scale", {x.type});
  const Edge bias = node.input("bias", {x.type});
  const GroupNorm op{.groups = node.integer("num_groups", {.lowest = 1}), .epsilon = read_epsilon(node)};
  const DataType type = computing_type({x.type, read_stash_type(node)});
  return {node.emit(op, {x, emit_cast(node, scale, type), emit_cast(node, bias, type)}, x.type)};
}

Edges parse_instance_normalization(NodeParser& node) {
  const Edge x = node.input("input", node.floats(22));
  const Edge scale = node.input("scale", {x.type});
  const Edge bias = node.input("B", {x.type});
  const GroupNorm op{.epsilon = read_epsilon(node)};
  return {node.emit(op, {x, emit_widened(node, scale), emit_widened(node, bias)}, x.type)};
}

const RegisterPlugins kGroupNorms({
    {"LayerNormalization", 17, parse_layer_normalization},
    {"RMSNormalization", 23, parse_rms_normalization},
    {"GroupNormalization", 21, parse_group_normalization},
    {"InstanceNormalization", 6, parse_instance_normalization},
});

}  // namespace
}  // namespace npu
