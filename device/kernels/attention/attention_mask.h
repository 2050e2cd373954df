#pragma once

#include "device/kernels/attention/attention.h"

namespace npu {

// Applies the mask, causality and the valid lengths to scores of [batch, heads, queries, keys], of which
// `past_length` keys come from the past. A hidden key's score is -infinity.
Tensor launch_attention_mask(Executor& executor, const Attention& op, const Operands& in,
                             const Tensor& scores, int64_t past_length);

}  // namespace npu
