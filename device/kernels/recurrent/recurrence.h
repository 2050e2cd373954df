#pragma once

#include <optional>

#include "device/kernels/elementwise/elementwise.h"

namespace npu {

// Functions that are applied in turn.
using GateActivation = std::vector<Unary>;

// One layer of RNN, GRU or LSTM cells, in float or double. Outputs: Y, the last hidden state, and for an LSTM
// the last cell state.
struct Recurrence {
  // All from the bias on are optional.
  enum Operand : size_t {
    kInput,
    kInputWeights,
    kHiddenWeights,
    kBias,
    kLengths,
    kInitialHidden,
    kInitialCell,
    kPeepholes
  };
  enum class Cell { rnn, gru, lstm };
  // In the order of the attribute values that the plugin lists.
  enum class Direction { forward, reverse, bidirectional };
  static constexpr bool kPacksWeights = true;

  Cell cell = Cell::rnn;
  Direction direction = Direction::forward;
  bool is_batch_first = false;
  // Without it, the weights decide.
  std::optional<int64_t> hidden_size;
  // For each direction, its f, g and h, as far as the cell has them.
  std::vector<std::vector<GateActivation>> activations;
  std::optional<float> clip;
  // GRU: whether the reset gate applies after the hidden weights.
  bool linear_before_reset = false;
  // LSTM: whether the forget gate is 1 less the input gate.
  bool couples_gates = false;
  // Without it, there is no Y.
  bool keeps_all_steps = true;

  int64_t directions() const { return direction == Direction::bidirectional ? 2 : 1; }
  int64_t gates() const { return cell == Cell::rnn ? 1 : cell == Cell::gru ? 3 : 4; }

  std::string describe() const;
  Values launch(Executor& executor, const Operands& in) const;
};

}  // namespace npu
