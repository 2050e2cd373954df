#pragma once

#include "device/runtime/op.h"

namespace npu {

// Views the input `name`, which must be [batch, sequence, heads * size], as [batch, sequence, heads, size].
inline Tensor split_heads(std::string_view name, const Tensor& packed, int64_t heads) {
  packed.expect_rank(name, 3);
  check(heads > 0 && packed.dim(2) % heads == 0, "input '{}' has {} features, which do not make {} heads",
        name, packed.dim(2), heads);
  return packed.reshaped({packed.dim(0), packed.dim(1), heads, packed.dim(2) / heads});
}

// How many neighbouring query heads share a head of keys and values.
inline int64_t heads_per_group(int64_t query_heads, int64_t kv_heads) {
  check(kv_heads > 0 && query_heads % kv_heads == 0,
        "'q_num_heads' is {}, which is no multiple of 'kv_num_heads', {}", query_heads, kv_heads);
  return query_heads / kv_heads;
}

}  // namespace npu
