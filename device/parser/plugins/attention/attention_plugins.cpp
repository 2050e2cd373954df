#include "device/kernels/attention/attention.h"
#include "device/kernels/attention/linear_attention.h"
#include "device/kernels/attention/rotary_embedding.h"
#include "device/parser/plugins/common/lowering.h"

namespace npu {
namespace {

constexpr TypeSet kFloatAndNarrower = kFloats - TypeSet{OPCERT_DOUBLE};

Edges parse_attention(NodeParser& node) {
  const Edge query = node.input("Q", kFloats);
  const Edge key = node.input("K", {query.type});
  const Edge value = node.input("V", kFloats);
  const Edge mask = node.optional_input("attn_mask", kFloats | kIntegers | TypeSet{OPCERT_BOOL});
  const Edge past_key = node.optional_input("past_key", {query.type});
  const Edge past_value = node.optional_input("past_value", {value.type});
  const Edge lengths = node.optional_input("nonpad_kv_seqlen", {OPCERT_INT64}, {.since = 24});
  check(past_key.present() == past_value.present(), "inputs 'past_key' and 'past_value' go together");
  check(!lengths.present() || !past_key.present(), "input 'nonpad_kv_seqlen' cannot go with 'past_key'");

  const DataType precision = node.element_type("softmax_precision", kFloats).value_or(OPCERT_FLOAT);
  Attention op{.query_heads = node.optional_integer("q_num_heads", {.lowest = 1}),
               .kv_heads = node.optional_integer("kv_num_heads", {.lowest = 1}),
               .scale = node.optional_real("scale"),
               .softcap = node.real("softcap", {.fallback = 0}),
               .is_causal = node.flag("is_causal", false),
               .pads_mask = node.opset() >= 24,
               .compute_type = computing_type({query.type, value.type, precision})};
  const int64_t stage = node.integer("qk_matmul_output_mode", {.fallback = 0, .lowest = 0, .highest = 3});
  if (node.wants_output(3)) op.reported_stage = static_cast<Attention::Stage>(stage);
  return node.emit_all(op, {query, key, value, mask, past_key, past_value, lengths},
                       {{query.type}, {key.type}, {value.type}, {query.type}});
}

Edges parse_rotary_embedding(NodeParser& node) {
  const Edge x = node.input("X", kFloatAndNarrower);
  const Edge cos = node.input("cos_cache", {x.type});
  const Edge sin = node.input("sin_cache", {x.type});
  const Edge positions = node.optional_input("position_ids", {OPCERT_INT64});
  const RotaryEmbedding op{.heads = node.optional_integer("num_heads", {.lowest = 0}),
                           .rotated_size = node.integer("rotary_embedding_dim", {.fallback = 0, .lowest = 0}),
                           .interleaved = node.flag("interleaved", false)};
  return {node.emit(op, {x, cos, sin, positions}, x.type)};
}

Edges parse_linear_attention(NodeParser& node) {
  const Edge query = node.input("query", kFloatAndNarrower);
  const DataType type = query.type;
  Edges inputs{query,
               node.input("key", {type}),
               node.input("value", {type}),
               node.optional_input("past_state", kFloatAndNarrower),
               node.optional_input("decay", {type}),
               node.optional_input("beta", {type})};
  const Edge past = inputs[LinearAttention::kPastState];

  enum class Rule { gated_delta, gated, delta, linear };
  const auto rule = node.choice<Rule>("update_rule", {"gated_delta", "gated", "delta", "linear"});
  check(inputs[LinearAttention::kLogDecay].present() == (rule == Rule::gated_delta || rule == Rule::gated),
        "input 'decay' must be given if, and only if, 'update_rule' is a gated one");
  check(inputs[LinearAttention::kRate].present() == (rule == Rule::gated_delta || rule == Rule::delta),
        "input 'beta' must be given if, and only if, 'update_rule' is a delta one");
  // A hint for kernels that work in chunks, which the device's does not.
  node.optional_integer("chunk_size");
  const LinearAttention op{.query_heads = node.integer("q_num_heads", {.lowest = 1}),
                           .kv_heads = node.integer("kv_num_heads", {.lowest = 1}),
                           .scale = node.real("scale", {.fallback = 0})};

  for (Edge& input : inputs) input = emit_widened(node, input);
  const Edges results = node.emit_all(op, inputs, {{OPCERT_FLOAT}, {OPCERT_FLOAT}});
  return {emit_cast(node, results[0], type), emit_cast(node, results[1], past.present() ? past.type : type)};
}

const RegisterPlugins kAttentions({
    {"Attention", 23, parse_attention},
    {"RotaryEmbedding", 23, parse_rotary_embedding},
    {"LinearAttention", 27, parse_linear_attention},
});

}  // namespace
}  // namespace npu
