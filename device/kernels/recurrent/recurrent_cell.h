#pragma once

#include "device/kernels/recurrent/recurrence.h"

namespace npu {

// The hidden state, and after it an LSTM's cell state. Each is [batch, hidden size].
using RecurrentState = std::vector<Tensor>;

// The equations of one direction of a recurrence whose operands have been checked.
class RecurrentCell {
 public:
  RecurrentCell(Executor& executor, const Recurrence& op, const Operands& in, int64_t direction);

  // What the gates get from inputs of [rows, input size] and from the biases: [rows, gates * hidden size].
  Tensor project(const Tensor& inputs) const;
  // `projected` has one step's rows.
  RecurrentState step(const Tensor& projected, const RecurrentState& state) const;

 private:
  Tensor rnn_step(const Tensor& projected, const Tensor& hidden) const;
  Tensor gru_step(const Tensor& projected, const Tensor& hidden) const;
  RecurrentState lstm_step(const Tensor& projected, const Tensor& hidden, const Tensor& cell) const;

  // `which` is 0 for f, 1 for g and 2 for h.
  Tensor activate(size_t which, Tensor x) const;
  // Times the hidden weights of `count` gates.
  Tensor recur(const Tensor& hidden, int64_t first_gate, int64_t count) const;
  // Of a tensor whose last axis runs through the gates.
  Tensor gates_of(const Tensor& all, int64_t first_gate, int64_t count = 1) const;
  Tensor add(const Tensor& a, const Tensor& b) const;
  Tensor multiply(const Tensor& a, const Tensor& b) const;
  Tensor one_less(const Tensor& x) const;

  Executor& executor_;
  const Recurrence& op_;
  const std::vector<GateActivation>& activations_;
  Tensor input_weights_;
  Tensor hidden_weights_;
  int64_t hidden_size_;
  std::optional<Tensor> bias_;
  // The part of a GRU's bias that the reset gate multiplies.
  std::optional<Tensor> reset_bias_;
  std::optional<Tensor> peepholes_;
  // Empty, or the lowest and the highest input of an activation.
  std::vector<Tensor> clip_limits_;
};

}  // namespace npu
