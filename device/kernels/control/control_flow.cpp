#include "device/kernels/control/control_flow.h"

#include <algorithm>

#include "device/kernels/movement/padding.h"
#include "device/kernels/movement/strided_copy.h"

namespace npu {
namespace {

using Tensors = std::vector<Tensor>;

void append_turn(Tensors& turns, Value result) {
  if (std::ssize(turns) == kMaxSequenceLength)
    refuse(OPCERT_UNSUPPORTED, "a scan output has more than {} turns", kMaxSequenceLength);
  turns.push_back(std::get<Tensor>(std::move(result)));
}

Tensor entry_at(Executor& executor, const Tensor& tensor, int64_t axis, int64_t index) {
  return launch_slice(executor, tensor, axis, index, 1).reshaped(without_axis(tensor.dims(), axis));
}

// Takes the states and the tensors to scan, and gives the last states and the scan outputs.
Tensors run_scan(const Scan& op, Executor& executor, const Operands& in, const Tensors& given) {
  const auto scanned = std::span(given).subspan(op.states);
  Dims axes;
  for (size_t i = 0; i < scanned.size(); ++i) {
    axes.push_back(resolve_axis("scan_input_axes", op.inputs[i].axis, scanned[i].rank()));
    check(scanned[i].dim(axes[i]) == scanned[0].dim(axes[0]), "the scan inputs have the lengths {} and {}",
          scanned[0].dim(axes[0]), scanned[i].dim(axes[i]));
  }
  const int64_t length = scanned[0].dim(axes[0]);
  if (length > kMaxSequenceLength)
    refuse(OPCERT_UNSUPPORTED, "it has more than {} turns", kMaxSequenceLength);

  Tensors results(given.begin(), given.begin() + op.states);
  std::vector<Tensors> turns(op.outputs.size());
  for (int64_t turn = 0; turn < length; ++turn) {
    Values arguments(results.begin(), results.end());
    for (size_t i = 0; i < scanned.size(); ++i)
      arguments.emplace_back(
          entry_at(executor, scanned[i], axes[i], op.inputs[i].is_backward ? length - 1 - turn : turn));
    Values values = op.body.call(executor, in, std::move(arguments));
    for (size_t i = 0; i < op.states; ++i) {
      auto& state = std::get<Tensor>(values[i]);
      check(state.dims() == results[i].dims(), "the body changes the shape of state {}", i);
      results[i] = std::move(state);
    }
    for (size_t i = 0; i < turns.size(); ++i) append_turn(turns[i], std::move(values[op.states + i]));
  }
  for (size_t i = 0; i < turns.size(); ++i) {
    if (op.outputs[i].is_backward) std::ranges::reverse(turns[i]);
    results.push_back(op.body.stack(executor, op.states + i, turns[i], op.outputs[i].axis));
  }
  return results;
}

// Of a BatchedScan.
Dims batch_lengths(const Scan& op, Executor& executor, const Operands& in) {
  const Dims& leading = in[1 + op.states].dims();
  for (size_t i = 0; i < op.states + op.inputs.size(); ++i) {
    const Dims& dims = in[1 + i].dims();
    const size_t shared = i < op.states ? 1 : 2;
    check(leading.size() >= 2 && dims.size() >= shared &&
              std::equal(dims.begin(), dims.begin() + shared, leading.begin()),
          "{} and {} are not one batch of sequences", dims_text(dims), dims_text(leading));
  }
  if (leading[0] == 0 || leading[0] > kMaxSequenceLength)
    refuse(OPCERT_UNSUPPORTED, "a batch of {} is outside 1 to {}", leading[0], kMaxSequenceLength);
  if (!in.has(0)) return Dims(leading[0], leading[1]);
  in[0].expect_dims("sequence_lens", {leading[0]});
  return executor.read_integers(in[0]);
}

Tensor padded_with_rows(Executor& executor, const Tensor& rows, int64_t length) {
  const Dims none(rows.rank(), 0);
  Dims after = none;
  after[0] = length - rows.dim(0);
  return launch_pad(executor, rows, none, after, launch_zeros(executor, rows.type, {}));
}

}  // namespace

Values If::launch(Executor& executor, const Operands& in) const {
  return (executor.read_integer("cond", in[0]) != 0 ? then_branch : else_branch).call(executor, in, {});
}

std::string Loop::describe() const { return fmt::format("Loop[carried={}]", carried); }

Values Loop::launch(Executor& executor, const Operands& in) const {
  const int64_t trips = in.has(0) ? executor.read_integer("M", in[0]) : INT64_MAX;
  // The turn's number, the condition, then the carried values.
  Values state{Value{}, in.has(1) ? in[1] : executor.upload_scalar(OPCERT_BOOL, uint8_t{1})};
  for (size_t i = 0; i < carried; ++i) state.push_back(in.value(2 + i));
  const auto goes_on = [&] {
    return !in.has(1) || executor.read_integer("cond", std::get<Tensor>(state[1])) != 0;
  };

  std::vector<Tensors> turns(body.graph->outputs.size() - 1 - carried);
  for (int64_t turn = 0; goes_on() && turn < trips; ++turn) {
    state[0] = executor.upload_scalar(OPCERT_INT64, turn);
    Values values = body.call(executor, in, std::move(state));
    for (size_t i = 0; i < turns.size(); ++i) append_turn(turns[i], std::move(values[1 + carried + i]));
    values.resize(1 + carried);
    values.emplace(values.begin());
    state = std::move(values);
  }
  state.erase(state.begin(), state.begin() + 2);
  for (size_t i = 0; i < turns.size(); ++i)
    state.emplace_back(body.stack(executor, 1 + carried + i, turns[i], 0));
  return state;
}

std::string Scan::describe() const {
  return fmt::format("Scan[states={}, inputs={}, outputs={}]", states, inputs.size(), outputs.size());
}

Values Scan::launch(Executor& executor, const Operands& in) const {
  Tensors given;
  for (size_t i = 0; i < states + inputs.size(); ++i) given.push_back(in[i]);
  const Tensors results = run_scan(*this, executor, in, given);
  return {results.begin(), results.end()};
}

Values BatchedScan::launch(Executor& executor, const Operands& in) const {
  const Dims lengths = batch_lengths(scan, executor, in);
  const int64_t longest = in[1 + scan.states].dim(1);
  std::vector<Tensors> entries(scan.states + scan.outputs.size());
  for (int64_t entry = 0; entry < std::ssize(lengths); ++entry) {
    check(0 <= lengths[entry] && lengths[entry] <= longest, "input 'sequence_lens' has {}, outside 0 to {}",
          lengths[entry], longest);
    Tensors given;
    for (size_t i = 0; i < scan.states + scan.inputs.size(); ++i) {
      const Tensor own = entry_at(executor, in[1 + i], 0, entry);
      given.push_back(i < scan.states ? own : own.rows(0, lengths[entry]));
    }
    const Tensors results = run_scan(scan, executor, in, given);
    for (size_t i = 0; i < entries.size(); ++i)
      entries[i].push_back(i < scan.states ? results[i] : padded_with_rows(executor, results[i], longest));
  }
  Values outputs;
  for (const Tensors& parts : entries) outputs.emplace_back(launch_stack(executor, parts, 0));
  return outputs;
}

Values SequenceMap::launch(Executor& executor, const Operands& in) const {
  const size_t length = in.sequence(0).size();
  for (size_t i = 1; i < body.first_capture; ++i) {
    if (const auto* other = std::get_if<Sequence>(&in.value(i)))
      check(other->size() == length, "the sequences have the lengths {} and {}", length, other->size());
  }
  Values outputs(body.graph->outputs.size(), Sequence{});
  for (size_t position = 0; position < length; ++position) {
    Values arguments;
    for (size_t i = 0; i < body.first_capture; ++i) {
      const auto* items = std::get_if<Sequence>(&in.value(i));
      arguments.emplace_back(items != nullptr ? (*items)[position] : in[i]);
    }
    Values values = body.call(executor, in, std::move(arguments));
    for (size_t i = 0; i < outputs.size(); ++i)
      append_turn(std::get<Sequence>(outputs[i]), std::move(values[i]));
  }
  return outputs;
}

}  // namespace npu
