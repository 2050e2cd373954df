#include "device/kernels/recurrent/recurrence.h"

#include <algorithm>
#include <array>

#include "device/kernels/movement/strided_copy.h"
#include "device/kernels/recurrent/recurrent_cell.h"

namespace npu {
namespace {

// One run of a recurrence. Inside it, time comes before the batch in either layout.
class RecurrentLayer {
 public:
  RecurrentLayer(Executor& executor, const Recurrence& op, const Operands& in)
      : executor_(executor), op_(op), in_(in) {
    const Tensor& input = in[Recurrence::kInput];
    input.expect_rank("X", 3);
    in[Recurrence::kHiddenWeights].expect_rank("R", 3);
    steps_ = input.dim(op.is_batch_first ? 1 : 0);
    batch_ = input.dim(op.is_batch_first ? 0 : 1);
    hidden_size_ = op.hidden_size.value_or(in[Recurrence::kHiddenWeights].dim(2));
    check_shapes();
    shortest_ = shortest_length();
    inputs_ = op.is_batch_first ? launch_transpose(executor, input, {1, 0, 2}) : input;
    if (op.keeps_all_steps) {
      const Dims dims = op.is_batch_first ? Dims{batch_, steps_, op.directions(), hidden_size_}
                                          : Dims{steps_, op.directions(), batch_, hidden_size_};
      all_steps_ = executor.allocate(input.type, {dims});
    }
  }

  Values run() {
    std::vector<RecurrentState> last_states;
    last_states.reserve(op_.directions());
    for (int64_t direction = 0; direction < op_.directions(); ++direction)
      last_states.push_back(run_direction(direction));
    Values outputs{all_steps_ ? Value(*all_steps_) : Value()};
    for (size_t part = 0; part < last_states[0].size(); ++part) {
      std::vector<Tensor> of_directions;
      of_directions.reserve(last_states.size());
      for (const RecurrentState& state : last_states) of_directions.push_back(state[part]);
      outputs.emplace_back(launch_stack(executor_, of_directions, direction_axis()));
    }
    return outputs;
  }

 private:
  // Of the initial and the last states.
  int64_t direction_axis() const { return op_.is_batch_first ? 1 : 0; }

  void check_shapes() const {
    const auto expect = [&](Recurrence::Operand operand, std::string_view name, const Dims& dims) {
      if (in_.has(operand)) in_[operand].expect_dims(name, dims);
    };
    const int64_t directions = op_.directions();
    const int64_t sums = op_.gates() * hidden_size_;
    expect(Recurrence::kInputWeights, "W", {directions, sums, in_[Recurrence::kInput].dim(2)});
    expect(Recurrence::kHiddenWeights, "R", {directions, sums, hidden_size_});
    expect(Recurrence::kBias, "B", {directions, 2 * sums});
    expect(Recurrence::kLengths, "sequence_lens", {batch_});
    expect(Recurrence::kPeepholes, "P", {directions, 3 * hidden_size_});
    const Dims state_dims = with_axis({batch_, hidden_size_}, direction_axis(), directions);
    expect(Recurrence::kInitialHidden, "initial_h", state_dims);
    expect(Recurrence::kInitialCell, "initial_c", state_dims);
  }

  int64_t shortest_length() const {
    int64_t shortest = steps_;
    if (!in_.has(Recurrence::kLengths)) return shortest;
    for (const int64_t length : executor_.read_lengths("sequence_lens", in_[Recurrence::kLengths], steps_))
      shortest = std::min(shortest, length);
    return shortest;
  }

  Tensor initial(Recurrence::Operand operand, int64_t direction) const {
    if (!in_.has(operand)) return launch_zeros(executor_, inputs_.type, {batch_, hidden_size_});
    return launch_slice(executor_, in_[operand], direction_axis(), direction, 1)
        .reshaped({batch_, hidden_size_});
  }

  RecurrentState run_direction(int64_t direction) {
    RecurrentState state{initial(Recurrence::kInitialHidden, direction)};
    if (op_.cell == Recurrence::Cell::lstm) state.push_back(initial(Recurrence::kInitialCell, direction));
    if (steps_ == 0 || state[0].size() == 0) return state;

    const RecurrentCell cell(executor_, op_, in_, direction);
    const Tensor projected = cell.project(inputs_.reshaped({steps_ * batch_, inputs_.dim(2)}));
    const bool is_reverse = direction == 1 || op_.direction == Recurrence::Direction::reverse;
    // One step shows a rehearsal all that there is to get ready for.
    const int64_t count = projected.memory != nullptr ? steps_ : 1;
    for (int64_t i = 0; i < count; ++i) {
      const int64_t t = is_reverse ? steps_ - 1 - i : i;
      RecurrentState next = cell.step(projected.rows(t * batch_, batch_), state);
      Tensor output = next[0];
      if (t >= shortest_) hold_ended_sequences(t, state, next, output);
      if (all_steps_) store_step(t, direction, output);
      state = std::move(next);
    }
    return state;
  }

  // Beyond its length, a sequence keeps its state and puts out zeros.
  void hold_ended_sequences(int64_t t, const RecurrentState& state, RecurrentState& next,
                            Tensor& output) const {
    const Tensor now = executor_.upload_scalar(OPCERT_INT32, static_cast<int32_t>(t));
    const Tensor is_running =
        launch_binary(executor_, BinaryFunction::less, now, in_[Recurrence::kLengths].reshaped({batch_, 1}));
    for (size_t part = 0; part < state.size(); ++part)
      next[part] = launch_select(executor_, is_running, next[part], state[part]);
    if (all_steps_)
      output = launch_select(executor_, is_running, output, launch_zeros(executor_, output.type, {}));
  }

  void store_step(int64_t t, int64_t direction, const Tensor& output) const {
    const Dims steps = dense_steps(all_steps_->dims());
    const int64_t time_axis = op_.is_batch_first ? 1 : 0;
    const int64_t offset = t * steps[time_axis] + direction * steps[time_axis + 1];
    launch_strided_copy(executor_, output.dims(), {output, 0, {hidden_size_, 1}},
                        {*all_steps_, offset, {steps[op_.is_batch_first ? 0 : 2], 1}});
  }

  Executor& executor_;
  const Recurrence& op_;
  const Operands& in_;
  int64_t steps_;
  int64_t batch_;
  int64_t hidden_size_;
  int64_t shortest_;
  Tensor inputs_;
  std::optional<Tensor> all_steps_;
};

}  // namespace

std::string Recurrence::describe() const {
  constexpr std::array kCells{"rnn", "gru", "lstm"};
  constexpr std::array kDirections{"forward", "reverse", "bidirectional"};
  return fmt::format(
      "Recurrence[cell={}, direction={}, is_batch_first={}, clip={}, linear_before_reset={}, "
      "couples_gates={}]",
      kCells.at(static_cast<size_t>(cell)), kDirections.at(static_cast<size_t>(direction)), is_batch_first,
      clip ? fmt::to_string(*clip) : "none", linear_before_reset, couples_gates);
}

Values Recurrence::launch(Executor& executor, const Operands& in) const {
  return RecurrentLayer(executor, *this, in).run();
}

}  // namespace npu
