#include "device/kernels/control/containers.h"

#include "device/kernels/movement/strided_copy.h"

namespace npu {
namespace {

// From the front. `last` is the highest that may be named, and is meant if none is.
int64_t position_in(Executor& executor, const Operands& in, int64_t last) {
  const int64_t length = std::ssize(in.sequence(0));
  const int64_t position = in.has(1) ? executor.read_integer("position", in[1]) : last;
  check(-length <= position && position <= last, "position {} is outside a sequence of {}", position, length);
  return position < 0 ? position + length : position;
}

}  // namespace

Sequence SequenceSplice::launch(Executor& executor, const Operands& in) const {
  Sequence items = in.sequence(0);
  if (!in.has(2)) {
    items.erase(items.begin() + position_in(executor, in, std::ssize(items) - 1));
    return items;
  }
  if (std::ssize(items) >= kMaxSequenceLength)
    refuse(OPCERT_UNSUPPORTED, "a sequence has more than {} tensors", kMaxSequenceLength);
  items.insert(items.begin() + position_in(executor, in, std::ssize(items)), in[2]);
  return items;
}

Tensor SequenceAt::launch(Executor& executor, const Operands& in) const {
  return in.sequence(0)[position_in(executor, in, std::ssize(in.sequence(0)) - 1)];
}

Tensor SequenceLength::launch(Executor& executor, const Operands& in) const {
  return executor.upload_scalar(OPCERT_INT64, std::ssize(in.sequence(0)));
}

std::string ConcatFromSequence::describe() const {
  return fmt::format("ConcatFromSequence[axis={}, is_new_axis={}]", axis, is_new_axis);
}

Tensor ConcatFromSequence::launch(Executor& executor, const Operands& in) const {
  const Sequence& parts = in.sequence(0);
  check(!parts.empty(), "the sequence is empty");
  if (is_new_axis) return launch_stack(executor, parts, resolve_axis("axis", axis, parts[0].rank() + 1));
  return launch_concat(executor, parts, resolve_axis("axis", axis, parts[0].rank()));
}

Tensor HasValue::launch(Executor& executor, const Operands& in) const {
  return executor.upload_scalar(OPCERT_BOOL, static_cast<uint8_t>(in.has(0)));
}

std::string Forward::describe() const { return fmt::format("Forward[refuses_empty={}]", refuses_empty); }

Value Forward::launch(Executor&, const Operands& in) const {
  check(in.has(0) || !refuses_empty, "the optional is empty");
  return in.value(0);
}

}  // namespace npu
