#pragma once

#include <optional>
#include <vector>

#include "reference/engine/operator.h"

namespace opcert {

// Attention's inputs, checked. Each is [batch, heads, sequence, size]; the keys and values follow their past.
struct AttentionOperands {
  AttentionOperands(const Node& node, const Inputs& in);

  Expected queries;
  Expected keys;
  Expected values;
  int64_t past_length = 0;
};

// [batch, heads, sequence, size] as [batch, sequence, heads * size].
Expected merge_attention_heads(const Expected& heads);

// All that decides which keys a query sees: `attn_mask`, `is_causal` and `nonpad_kv_seqlen`.
class AttentionMask {
 public:
  struct Entry {
    bool hidden = false;
    // From a mask of numbers.
    std::optional<Bounded> bias;
  };

  AttentionMask(const Node& node, const Inputs& in, const AttentionOperands& operands);

  // One entry for each key.
  std::vector<Entry> row(int64_t batch, int64_t head, int64_t query) const;

 private:
  void take_mask(const Node& node, const Expected& mask, const AttentionOperands& operands);
  void take_lengths(const Node& node, const Tensor& lengths, int64_t batch_size);

  int64_t key_count_;
  int64_t past_length_;
  bool is_causal_;
  const Expected* mask_ = nullptr;
  // Whether the mask has one column for all keys. If not, it hides the keys from `mask_length_` on.
  bool stretches_ = false;
  int64_t mask_length_;
  std::vector<int64_t> lengths_;
};

}  // namespace opcert
