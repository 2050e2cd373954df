#pragma once

#include <optional>

#include "device/runtime/op.h"

namespace npu {

// Scaled dot-product attention. Outputs: Y, the present keys, the present values, and the scores.
struct Attention {
  // All from the mask on are optional.
  enum Operand : size_t { kQuery, kKey, kValue, kMask, kPastKey, kPastValue, kValidLengths };
  // In the order of 'qk_matmul_output_mode'.
  enum class Stage { product, capped, masked, weights };

  // Inputs of rank 3 need both.
  std::optional<int64_t> query_heads;
  std::optional<int64_t> kv_heads;
  // The default is the reciprocal root of the head size.
  std::optional<float> scale;
  // 0 means none.
  float softcap = 0;
  bool is_causal = false;
  // Whether a mask with too few columns hides the keys beyond them.
  bool pads_mask = false;
  // Float or double.
  DataType compute_type = OPCERT_FLOAT;
  // Without it, there is no output of scores.
  std::optional<Stage> reported_stage;

  std::string describe() const;
  Values launch(Executor& executor, const Operands& in) const;
};

}  // namespace npu
