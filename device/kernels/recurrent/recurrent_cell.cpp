#include "device/kernels/recurrent/recurrent_cell.h"

#include "device/kernels/conversion/cast.h"
#include "device/kernels/matrix/matmul.h"
#include "device/kernels/movement/strided_copy.h"

namespace npu {
namespace {

Tensor of_direction(const Tensor& all, int64_t direction) {
  return all.rows(direction, 1).reshaped({all.dims().begin() + 1, all.dims().end()});
}

// The cells' ThresholdedRelu keeps an input that equals the threshold, where the operator of that name does
// not.
Tensor keep_from_threshold(Executor& executor, const Tensor& x, float threshold) {
  const Tensor is_kept =
      launch_binary(executor, BinaryFunction::less_or_equal, launch_scalar(executor, x.type, threshold), x);
  return launch_select(executor, is_kept, x, launch_scalar(executor, x.type, 0));
}

}  // namespace

RecurrentCell::RecurrentCell(Executor& executor, const Recurrence& op, const Operands& in, int64_t direction)
    : executor_(executor),
      op_(op),
      activations_(op.activations[direction]),
      input_weights_(of_direction(in[Recurrence::kInputWeights], direction)),
      hidden_weights_(of_direction(in[Recurrence::kHiddenWeights], direction)),
      hidden_size_(hidden_weights_.dim(1)) {
  const DataType type = hidden_weights_.type;
  if (op.clip)
    clip_limits_ = {launch_scalar(executor, type, -*op.clip), launch_scalar(executor, type, *op.clip)};
  if (in.has(Recurrence::kPeepholes)) peepholes_ = of_direction(in[Recurrence::kPeepholes], direction);
  if (!in.has(Recurrence::kBias)) return;
  const Tensor biases = of_direction(in[Recurrence::kBias], direction);
  const Tensor input_bias = gates_of(biases, 0, op.gates());
  const Tensor hidden_bias = gates_of(biases, op.gates(), op.gates());
  bias_ = add(input_bias, hidden_bias);
  if (op.linear_before_reset) {
    bias_ = launch_concat(executor, {gates_of(*bias_, 0, 2), gates_of(input_bias, 2)}, 0);
    reset_bias_ = gates_of(hidden_bias, 2);
  }
}

Tensor RecurrentCell::project(const Tensor& inputs) const {
  const Tensor product = launch_matmul(executor_, inputs, input_weights_, false, true);
  return bias_ ? add(product, *bias_) : product;
}

RecurrentState RecurrentCell::step(const Tensor& projected, const RecurrentState& state) const {
  if (op_.cell == Recurrence::Cell::lstm) return lstm_step(projected, state[0], state[1]);
  return {op_.cell == Recurrence::Cell::gru ? gru_step(projected, state[0]) : rnn_step(projected, state[0])};
}

Tensor RecurrentCell::rnn_step(const Tensor& projected, const Tensor& hidden) const {
  return activate(0, add(projected, recur(hidden, 0, 1)));
}

Tensor RecurrentCell::gru_step(const Tensor& projected, const Tensor& hidden) const {
  enum Gate { kUpdate, kReset, kCandidate };
  const Tensor gates = activate(0, add(gates_of(projected, kUpdate, 2), recur(hidden, kUpdate, 2)));
  const Tensor update = gates_of(gates, kUpdate);
  const Tensor reset = gates_of(gates, kReset);
  Tensor recalled = recur(op_.linear_before_reset ? hidden : multiply(reset, hidden), kCandidate, 1);
  if (reset_bias_) recalled = add(recalled, *reset_bias_);
  if (op_.linear_before_reset) recalled = multiply(reset, recalled);
  const Tensor candidate = activate(1, add(gates_of(projected, kCandidate), recalled));
  return add(multiply(one_less(update), candidate), multiply(update, hidden));
}

RecurrentState RecurrentCell::lstm_step(const Tensor& projected, const Tensor& hidden,
                                        const Tensor& cell) const {
  enum Gate { kInput, kOutput, kForget, kCandidate };
  const Tensor sums = add(projected, recur(hidden, 0, 4));
  const auto open = [&](Gate gate, const Tensor& seen) {
    const Tensor sum = gates_of(sums, gate);
    return activate(0, peepholes_ ? add(sum, multiply(seen, gates_of(*peepholes_, gate))) : sum);
  };
  const Tensor input = open(kInput, cell);
  const Tensor forget = op_.couples_gates ? one_less(input) : open(kForget, cell);
  const Tensor next_cell =
      add(multiply(forget, cell), multiply(input, activate(1, gates_of(sums, kCandidate))));
  return {multiply(open(kOutput, next_cell), activate(2, next_cell)), next_cell};
}

Tensor RecurrentCell::activate(size_t which, Tensor x) const {
  if (!clip_limits_.empty()) {
    x = launch_binary(executor_, BinaryFunction::max, x, clip_limits_[0]);
    x = launch_binary(executor_, BinaryFunction::min, x, clip_limits_[1]);
  }
  for (const Unary& stage : activations_[which]) {
    x = stage.function == UnaryFunction::thresholded_relu ? keep_from_threshold(executor_, x, stage.alpha)
                                                          : launch_unary(executor_, stage, x);
  }
  return x;
}

Tensor RecurrentCell::recur(const Tensor& hidden, int64_t first_gate, int64_t count) const {
  return launch_matmul(executor_, hidden,
                       hidden_weights_.rows(first_gate * hidden_size_, count * hidden_size_), false, true);
}

Tensor RecurrentCell::gates_of(const Tensor& all, int64_t first_gate, int64_t count) const {
  return launch_slice(executor_, all, all.rank() - 1, first_gate * hidden_size_, count * hidden_size_);
}

Tensor RecurrentCell::add(const Tensor& a, const Tensor& b) const {
  return launch_binary(executor_, BinaryFunction::add, a, b);
}

Tensor RecurrentCell::multiply(const Tensor& a, const Tensor& b) const {
  return launch_binary(executor_, BinaryFunction::mul, a, b);
}

Tensor RecurrentCell::one_less(const Tensor& x) const {
  return launch_unary(executor_, {UnaryFunction::affine, -1, 1}, x);
}

}  // namespace npu
