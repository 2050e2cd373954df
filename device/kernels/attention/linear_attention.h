#pragma once

#include <optional>

#include "device/runtime/op.h"

namespace npu {

// Attention through a recurrent state, all in float. Outputs: the result and the last state.
struct LinearAttention {
  // The last three are optional. A decay makes the update gated, and a rate makes it the delta rule.
  enum Operand : size_t { kQuery, kKey, kValue, kPastState, kLogDecay, kRate };

  int64_t query_heads = 1;
  int64_t kv_heads = 1;
  // 0 means the reciprocal root of the key size.
  float scale = 0;

  std::string describe() const;
  Values launch(Executor& executor, const Operands& in) const;
};

// None of its tensors is empty.
struct LinearAttentionArguments {
  static constexpr std::string_view kKernel = "LinearAttention";
  // Each is [batch, steps, heads, size].
  Tensor query;
  Tensor key;
  Tensor value;
  Tensor output;
  // Factors, [batch, steps, kv heads, 1 or key size].
  std::optional<Tensor> decay;
  // [batch, steps, 1 or kv heads].
  std::optional<Tensor> rate;
  // Both [batch, kv heads, key size, value size].
  Tensor past_state;
  Tensor state;
  float scale;
};

}  // namespace npu
