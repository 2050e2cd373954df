#include "reference/ops/attention/attention_operands.h"

#include "reference/ops/common/axes.h"

namespace opcert {
namespace {

enum Input : size_t { kQ, kK, kV, kMask, kPastKey, kPastValue, kLengths };

constexpr Dispute kMaskBroadcasts{
    "an Attention mask with one column is broadcast to all keys, and not padded"};

Expected split_heads(const Node& node, const Expected& packed, std::string_view attribute) {
  if (packed.rank() == 4) {
    if (node.attr_or(attribute, packed.dim(1)) != packed.dim(1))
      node.mark_unfair("a head count contradicts the shape of a 4-D input");
    return packed;
  }
  require(node.has(attribute), "attribute '{}' is required for 3-D inputs", attribute);
  const int64_t count = node.at_least(attribute, 1);
  require(packed.dim(2) % count == 0, "a hidden size of {} cannot form {} heads", packed.dim(2), count);
  Expected heads(packed.type(), {packed.dim(0), count, packed.dim(1), packed.dim(2) / count});
  for_each_index(heads.shape(), [&](const Index& i, int64_t offset) {
    heads.copy(offset, packed, ((i[0] * packed.dim(1) + i[2]) * count + i[1]) * heads.dim(3) + i[3]);
  });
  return heads;
}

Expected after(const Expected& past, const Expected& incoming, std::string_view name) {
  Shape shape = incoming.shape();
  if (past.rank() == 4) shape[2] = past.dim(2);
  require(past.shape() == shape, "'{}' must have shape {}, not {}", name, to_text(shape),
          to_text(past.shape()));
  check_element_count(past.dim(2));
  shape[2] += incoming.dim(2);
  Expected present(incoming.type(), shape);
  for_each_index(shape, [&](const Index& i, int64_t offset) {
    const bool is_past = i[2] < past.dim(2);
    const Expected& source = is_past ? past : incoming;
    const int64_t position = is_past ? i[2] : i[2] - past.dim(2);
    present.copy(offset, source, ((i[0] * shape[1] + i[1]) * source.dim(2) + position) * shape[3] + i[3]);
  });
  return present;
}

void check_cache_use(const Node& node, const Inputs& in) {
  require(in.has(kPastKey) == in.has(kPastValue), "'past_key' and 'past_value' must be given together");
  require(node.has_output(1) == node.has_output(2),
          "'present_key' and 'present_value' must be asked for together");
  require(!in.has(kLengths) || (!in.has(kPastKey) && !node.has_output(1)),
          "'nonpad_kv_seqlen' cannot be used with a past or present cache");
  if (in.has(kPastKey) != node.has_output(1))
    node.allow_refusal("the text may mean that the past and the present cache come only together");
}

}  // namespace

AttentionOperands::AttentionOperands(const Node& node, const Inputs& in) {
  for (const Input input : {kQ, kK, kV}) {
    const int64_t rank = in.tensor(input).rank();
    require(rank == 3 || rank == 4, "Q, K and V must have rank 3 or 4, not {}", rank);
    if (rank != in.tensor(kQ).rank())
      raise<NoExpectation>("the text does not say whether Q, K and V may differ in rank");
  }
  check_cache_use(node, in);
  queries = split_heads(node, in.tensor(kQ), "q_num_heads");
  keys = split_heads(node, in.tensor(kK), "kv_num_heads");
  values = split_heads(node, in.tensor(kV), "kv_num_heads");
  require(keys.dim(0) == queries.dim(0) && keys.dim(3) == queries.dim(3),
          "K must have the batch size and head size of Q");
  require(std::equal(keys.shape().begin(), keys.shape().end() - 1, values.shape().begin()),
          "V must have the batch size, heads and sequence length of K");
  require(keys.dim(1) > 0 && queries.dim(1) % keys.dim(1) == 0, "{} query heads cannot share {} key heads",
          queries.dim(1), keys.dim(1));
  check_element_count(keys.dim(2));
  if (!in.has(kPastKey)) return;
  keys = after(in.tensor(kPastKey), keys, "past_key");
  values = after(in.tensor(kPastValue), values, "past_value");
  require(keys.dim(2) == values.dim(2), "'past_key' and 'past_value' must have one sequence length");
  past_length = in.tensor(kPastKey).dim(2);
}

Expected merge_attention_heads(const Expected& heads) {
  Expected packed(heads.type(), {heads.dim(0), heads.dim(2), heads.dim(1) * heads.dim(3)});
  for_each_index(heads.shape(), [&](const Index& i, int64_t offset) {
    packed.copy(((i[0] * heads.dim(2) + i[2]) * heads.dim(1) + i[1]) * heads.dim(3) + i[3], heads, offset);
  });
  return packed;
}

AttentionMask::AttentionMask(const Node& node, const Inputs& in, const AttentionOperands& operands)
    : key_count_(operands.keys.dim(2)),
      past_length_(operands.past_length),
      is_causal_(node.flag("is_causal")),
      mask_length_(key_count_) {
  if (in.has(kMask)) {
    if (in.tensor(kMask).type() == ElementType::boolean && !in.tensor(kMask).is_exact())
      raise<NoExpectation>("the mask is not known exactly");
    take_mask(node, in.tensor(kMask), operands);
  }
  if (in.has(kLengths)) take_lengths(node, in.exact(kLengths), operands.queries.dim(0));
}

void AttentionMask::take_mask(const Node& node, const Expected& mask, const AttentionOperands& operands) {
  mask_ = &mask;
  const int64_t columns = mask.rank() == 0 ? 1 : mask.shape().back();
  const bool pads = node.version() >= 24 && mask.rank() > 0 && columns < key_count_ &&
                    !(columns == 1 && node.takes(kMaskBroadcasts));
  stretches_ = columns == 1 && !pads;
  if (pads) mask_length_ = columns;
  Shape full = operands.queries.shape();
  full[3] = mask_length_;
  require(broadcast_shape(full, mask.shape()) == full,
          "'attn_mask' has shape {}, which does not broadcast to {}", to_text(mask.shape()), to_text(full));

  if (is_integer(mask.type()))
    node.mark_unfair("the type constraint allows an integer mask, but the text gives it no meaning");
  if (is_float(mask.type()) && mask.type() != operands.queries.type())
    node.allow_refusal("the text wants the mask in the type of Q, though the type constraint does not");
  if (is_causal_ && node.version() == 23)
    node.allow_refusal(
        "the text allows only one of `attn_mask` and `is_causal`, though ONNX's tests use both");
}

void AttentionMask::take_lengths(const Node& node, const Tensor& lengths, int64_t batch_size) {
  require(lengths.shape() == Shape{batch_size}, "'nonpad_kv_seqlen' must have shape [{}], not {}", batch_size,
          to_text(lengths.shape()));
  lengths_ = lengths.integers();
  for (const int64_t length : lengths_) {
    require(0 <= length && length <= key_count_, "{} of {} keys cannot be valid", length, key_count_);
    if (length > mask_length_) node.allow_refusal("the mask is shorter than `nonpad_kv_seqlen`");
  }
}

std::vector<AttentionMask::Entry> AttentionMask::row(int64_t batch, int64_t head, int64_t query) const {
  int64_t visible = mask_length_;
  if (is_causal_) visible = std::min(visible, past_length_ + query + 1);
  if (!lengths_.empty()) visible = std::min(visible, lengths_[batch]);
  const int64_t start = mask_ == nullptr ? 0 : broadcast_offset({batch, head, query, 0}, mask_->shape());
  std::vector<Entry> entries(key_count_);
  for (int64_t key = 0; key < key_count_; ++key) {
    Entry& entry = entries[key];
    entry.hidden = key >= visible;
    if (mask_ == nullptr || key >= mask_length_) continue;
    const Bounded given = mask_->number(start + (stretches_ ? 0 : key));
    if (mask_->type() == ElementType::boolean) {
      entry.hidden |= given.value == 0;
    } else if (given.is_point() && given.value == -kInfinity) {
      entry.hidden = true;
    } else {
      entry.bias = given;
    }
  }
  return entries;
}

}  // namespace opcert
