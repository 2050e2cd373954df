#include "device/kernels/attention/attention.h"

#include <cmath>

#include "device/kernels/attention/attention_mask.h"
#include "device/kernels/attention/heads.h"
#include "device/kernels/conversion/cast.h"
#include "device/kernels/elementwise/elementwise.h"
#include "device/kernels/matrix/matmul.h"
#include "device/kernels/movement/strided_copy.h"
#include "device/kernels/normalization/softmax.h"

namespace npu {
namespace {

Tensor swap_heads_and_sequence(Executor& executor, const Tensor& x) {
  return launch_transpose(executor, x, {0, 2, 1, 3});
}

// As [batch, heads, sequence, size].
Tensor by_heads(Executor& executor, std::string_view name, const Tensor& x, std::string_view attribute,
                std::optional<int64_t> heads) {
  if (x.rank() == 3) {
    check(heads.has_value(), "attribute '{}' is missing, which an input of rank 3 needs", attribute);
    return swap_heads_and_sequence(executor, split_heads(name, x, *heads));
  }
  x.expect_rank(name, 4);
  check(heads.value_or(x.dim(1)) == x.dim(1), "input '{}' has {} heads, which attribute '{}' contradicts",
        name, x.dim(1), attribute);
  return x;
}

Tensor after_past(Executor& executor, std::string_view name, const Tensor& past, int64_t past_length,
                  const Tensor& incoming) {
  past.expect_dims(name, {incoming.dim(0), incoming.dim(1), past_length, incoming.dim(3)});
  return launch_concat(executor, {past, incoming}, 2);
}

// Each is [batch, heads, sequence, size] in its input's type. Keys and values begin with the past.
struct AttentionHeads {
  Tensor query;
  Tensor key;
  Tensor value;
  int64_t past_length = 0;
};

AttentionHeads arrange_heads(Executor& executor, const Attention& op, const Operands& in) {
  in[Attention::kKey].expect_rank("K", in[Attention::kQuery].rank());
  in[Attention::kValue].expect_rank("V", in[Attention::kQuery].rank());
  const Tensor query = by_heads(executor, "Q", in[Attention::kQuery], "q_num_heads", op.query_heads);
  const Tensor key = by_heads(executor, "K", in[Attention::kKey], "kv_num_heads", op.kv_heads);
  const Tensor value = by_heads(executor, "V", in[Attention::kValue], "kv_num_heads", op.kv_heads);
  key.expect_dims("K", {query.dim(0), key.dim(1), key.dim(2), query.dim(3)});
  value.expect_dims("V", {key.dim(0), key.dim(1), key.dim(2), value.dim(3)});
  if (!in.has(Attention::kPastKey)) return {query, key, value};
  in[Attention::kPastKey].expect_rank("past_key", 4);
  const int64_t past_length = in[Attention::kPastKey].dim(2);
  return {query, after_past(executor, "past_key", in[Attention::kPastKey], past_length, key),
          after_past(executor, "past_value", in[Attention::kPastValue], past_length, value), past_length};
}

// The query heads of a group are stacked into one matrix, so that keys and values are never repeated.
Tensor grouped_product(Executor& executor, const Tensor& per_query, const Tensor& shared,
                       bool transposes_shared) {
  const int64_t group = heads_per_group(per_query.dim(1), shared.dim(1));
  const Tensor stacked =
      per_query.reshaped({per_query.dim(0), shared.dim(1), group * per_query.dim(2), per_query.dim(3)});
  const Tensor product = launch_matmul(executor, stacked, launch_cast(executor, shared, per_query.type),
                                       false, transposes_shared);
  return product.reshaped({per_query.dim(0), per_query.dim(1), per_query.dim(2), product.dim(3)});
}

Tensor scaled_query(Executor& executor, const Attention& op, const Tensor& query) {
  const double scale = op.scale ? *op.scale : std::pow(static_cast<double>(query.dim(3)), -0.5);
  return launch_binary(executor, BinaryFunction::mul, launch_cast(executor, query, op.compute_type),
                       launch_scalar(executor, op.compute_type, scale));
}

Tensor soft_capped(Executor& executor, const Tensor& scores, float softcap) {
  const Tensor cap = launch_scalar(executor, scores.type, softcap);
  const Tensor squashed = launch_unary(executor, {UnaryFunction::tanh},
                                       launch_binary(executor, BinaryFunction::div, scores, cap));
  return launch_binary(executor, BinaryFunction::mul, squashed, cap);
}

}  // namespace

std::string Attention::describe() const {
  return fmt::format("Attention[scale={}, softcap={}, is_causal={}, pads_mask={}, compute_type={}]",
                     scale ? fmt::to_string(*scale) : "by head size", softcap, is_causal, pads_mask,
                     type_name(compute_type));
}

Values Attention::launch(Executor& executor, const Operands& in) const {
  const AttentionHeads heads = arrange_heads(executor, *this, in);
  const DataType type = heads.query.type;
  Tensor scores;
  Value reported;
  const auto advance = [&](Stage stage, Tensor result) {
    scores = std::move(result);
    if (reported_stage == stage) reported = launch_cast(executor, scores, type);
  };
  advance(Stage::product,
          grouped_product(executor, scaled_query(executor, *this, heads.query), heads.key, true));
  advance(Stage::capped, softcap != 0 ? soft_capped(executor, scores, softcap) : scores);
  advance(Stage::masked, launch_attention_mask(executor, *this, in, scores, heads.past_length));
  advance(Stage::weights, launch_softmax(executor, scores, 3));

  Tensor y = launch_cast(executor, grouped_product(executor, scores, heads.value, false), type);
  if (in[kQuery].rank() == 3)
    y = swap_heads_and_sequence(executor, y).reshaped({y.dim(0), y.dim(2), y.dim(1) * y.dim(3)});
  return {y, heads.key, heads.value, reported};
}

}  // namespace npu
