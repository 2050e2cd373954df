#include "device/kernels/attention/linear_attention.h"

#include <cmath>

#include "device/kernels/attention/heads.h"
#include "device/kernels/elementwise/elementwise.h"
#include "device/kernels/movement/strided_copy.h"

namespace npu {
namespace {

// A gate has one of two numbers of entries for each token.
void check_gate(std::string_view name, const Tensor& gate, const Tensor& key, int64_t few, int64_t many) {
  gate.expect_rank(name, 3);
  gate.expect_dims(name, {key.dim(0), key.dim(1), gate.dim(2) == few ? few : many});
}

}  // namespace

std::string LinearAttention::describe() const {
  return fmt::format("LinearAttention[query_heads={}, kv_heads={}, scale={}]", query_heads, kv_heads, scale);
}

Values LinearAttention::launch(Executor& executor, const Operands& in) const {
  heads_per_group(query_heads, kv_heads);
  LinearAttentionArguments args{split_heads("query", in[kQuery], query_heads),
                                split_heads("key", in[kKey], kv_heads),
                                split_heads("value", in[kValue], kv_heads)};
  const int64_t batch = args.query.dim(0);
  const int64_t steps = args.query.dim(1);
  const int64_t key_size = args.query.dim(3);
  const int64_t value_size = args.value.dim(3);
  in[kKey].expect_dims("key", {batch, steps, kv_heads * key_size});
  in[kValue].expect_dims("value", {batch, steps, kv_heads * value_size});
  if (in.has(kLogDecay)) check_gate("decay", in[kLogDecay], args.key, kv_heads, kv_heads * key_size);
  if (in.has(kRate)) check_gate("beta", in[kRate], args.key, 1, kv_heads);
  const Dims state_dims{batch, kv_heads, key_size, value_size};
  args.past_state = in.has(kPastState) ? in[kPastState] : launch_zeros(executor, OPCERT_FLOAT, state_dims);
  args.past_state.expect_dims("past_state", state_dims);
  const Dims output_dims{batch, steps, volume(Dims{query_heads, value_size})};
  if (steps == 0 || args.past_state.size() == 0)
    return {launch_zeros(executor, OPCERT_FLOAT, output_dims), args.past_state};

  if (in.has(kLogDecay))
    args.decay = split_heads("decay", launch_unary(executor, {UnaryFunction::exp}, in[kLogDecay]), kv_heads);
  if (in.has(kRate)) args.rate = in[kRate];
  args.scale = scale != 0 ? scale : static_cast<float>(1 / std::sqrt(static_cast<double>(key_size)));
  args.output = executor.allocate(OPCERT_FLOAT, {{batch, steps, query_heads, value_size}});
  args.state = executor.allocate(OPCERT_FLOAT, {state_dims});
  executor.queue(args);
  return {args.output.reshaped(output_dims), args.state};
}

}  // namespace npu
