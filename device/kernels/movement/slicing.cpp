#include "device/kernels/movement/slicing.h"

#include <algorithm>

#include "device/kernels/movement/strided_copy.h"

namespace npu {
namespace {

struct SlicedAxis {
  int64_t first = 0;
  int64_t count = 0;
};

SlicedAxis slice_axis(int64_t length, int64_t start, int64_t end, int64_t step) {
  check(step != 0, "input 'steps' has a 0");
  if (length == 0) return {};
  const bool forward = step > 0;
  const int64_t highest = forward ? length : length - 1;
  start = std::clamp<int64_t>(start < 0 ? start + length : start, 0, highest);
  end = std::clamp<int64_t>(end < 0 ? end + length : end, forward ? 0 : -1, highest);
  if (forward ? end <= start : end >= start) return {};
  return {start, 1 + (end - start + (forward ? -1 : 1)) / step};
}

Dims listed_part_lengths(Executor& executor, const Tensor& split, int64_t length) {
  Dims lengths = executor.read_list("split", split);
  int64_t left = length;
  for (const int64_t part : lengths) {
    check(part >= 0 && part <= left, "'split' has the entry {} with {} of {} left", part, left, length);
    left -= part;
  }
  check(left == 0, "'split' leaves {} of {} over", left, length);
  return lengths;
}

Dims equal_part_lengths(const Split& op, int64_t length) {
  const int64_t each = divide_up(length, op.parts);
  const int64_t last = length - each * (op.parts - 1);
  check(op.last_may_be_shorter ? last >= 0 : last == each,
        "without 'split', an axis of length {} does not make {} outputs", length, op.parts);
  Dims lengths(op.parts, each);
  lengths.back() = last;
  return lengths;
}

Dims chunk_lengths(int64_t chunk, int64_t length) {
  check(chunk >= 1, "input 'split' is {}, but must be positive", chunk);
  if (length / chunk > kMaxSequenceLength)
    refuse(OPCERT_UNSUPPORTED, "more than {} parts", kMaxSequenceLength);
  Dims lengths(length / chunk, chunk);
  if (length % chunk != 0) lengths.push_back(length % chunk);
  return lengths;
}

// Neighbouring parts of one length are views of one copy, which stacks them along a new first axis.
void launch_equal_parts(Executor& executor, const Tensor& data, int64_t axis, int64_t first, int64_t length,
                        int64_t count, Sequence& parts) {
  Dims dims = data.dims();
  dims[axis] = length;
  Strided source = whole_of(data);
  source.offset = first * source.steps[axis];
  source.steps.insert(source.steps.begin(), length * source.steps[axis]);
  const Tensor stack = launch_view_or_copy(executor, with_axis(dims, 0, count), source);
  for (int64_t i = 0; i < count; ++i) parts.push_back(stack.rows(i, 1).reshaped(dims));
}

Sequence launch_parts(Executor& executor, const Tensor& data, int64_t axis, const Dims& lengths) {
  Sequence parts;
  parts.reserve(lengths.size());
  int64_t first = 0;
  for (auto part = lengths.begin(); part != lengths.end();) {
    const int64_t length = *part;
    // Empty parts go one by one: their stack could have too large a shape.
    const auto end = length == 0
                         ? part + 1
                         : std::find_if(part, lengths.end(), [&](int64_t other) { return other != length; });
    launch_equal_parts(executor, data, axis, first, length, end - part, parts);
    first += length * (end - part);
    part = end;
  }
  return parts;
}

}  // namespace

Tensor Slice::launch(Executor& executor, const Operands& in) const {
  const Tensor& data = in[0];
  const Dims starts = executor.read_list("starts", in[1]);
  const auto one_for_each_start = [&](std::string_view name, size_t input) {
    in[input].expect_dims(name, in[1].dims());
    return executor.read_integers(in[input]);
  };
  const Dims ends = one_for_each_start("ends", 2);
  const Dims axes = in.has(3) ? resolve_axes("axes", one_for_each_start("axes", 3), data.rank())
                              : resolve_axes("starts", axis_range(0, std::ssize(starts)), data.rank());
  const Dims steps = in.has(4) ? one_for_each_start("steps", 4) : Dims(starts.size(), 1);

  Dims box = data.dims();
  Strided source = whole_of(data);
  for (size_t i = 0; i < axes.size(); ++i) {
    const auto [first, count] = slice_axis(box[axes[i]], starts[i], ends[i], steps[i]);
    box[axes[i]] = count;
    source.offset += first * source.steps[axes[i]];
    // A step that is never taken may be large enough to overflow.
    if (count > 1) source.steps[axes[i]] *= steps[i];
  }
  return launch_view_or_copy(executor, box, source);
}

std::string Split::describe() const { return fmt::format("Split[axis={}, parts={}]", axis, parts); }

Values Split::launch(Executor& executor, const Operands& in) const {
  const Tensor& data = in[0];
  const int64_t cut = resolve_axis("axis", axis, data.rank());
  if (in.has(1)) in[1].expect_dims("split", {parts});
  const Dims lengths = in.has(1) ? listed_part_lengths(executor, in[1], data.dim(cut))
                                 : equal_part_lengths(*this, data.dim(cut));
  const Sequence outputs = launch_parts(executor, data, cut, lengths);
  return {outputs.begin(), outputs.end()};
}

std::string SplitToSequence::describe() const {
  return fmt::format("SplitToSequence[axis={}, keep_dims={}]", axis, keep_dims);
}

Sequence SplitToSequence::launch(Executor& executor, const Operands& in) const {
  const Tensor& data = in[0];
  const int64_t cut = resolve_axis("axis", axis, data.rank());
  const Dims lengths =
      in.has(1) && in[1].rank() > 0
          ? listed_part_lengths(executor, in[1], data.dim(cut))
          : chunk_lengths(in.has(1) ? executor.read_integer("split", in[1]) : 1, data.dim(cut));
  Sequence parts = launch_parts(executor, data, cut, lengths);
  if (keep_dims) return parts;
  const Dims dims = without_axis(data.dims(), cut);
  for (Tensor& part : parts) part = part.reshaped(dims);
  return parts;
}

std::string Concat::describe() const { return fmt::format("Concat[axis={}]", axis); }

Tensor Concat::launch(Executor& executor, const Operands& in) const {
  return launch_concat(executor, in.tensors(), resolve_axis("axis", axis, in[0].rank()));
}

}  // namespace npu
