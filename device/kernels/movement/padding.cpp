#include "device/kernels/movement/padding.h"

#include <algorithm>
#include <array>

#include "device/kernels/movement/strided_copy.h"

namespace npu {
namespace {

// An output that holds the kept part of the input, and whose borders are then written axis by axis.
class PaddedOutput {
 public:
  PaddedOutput(Executor& executor, const Tensor& input, const Dims& before, const Dims& after)
      : executor_(executor), written_{executor.allocate(input.type, {padded_dims(input, before, after)})} {
    if (tensor().size() == 0) return;
    written_.steps = dense_steps(tensor().dims());
    Strided kept = whole_of(input);
    for (int64_t axis = 0; axis < input.rank(); ++axis) {
      const int64_t skipped = -std::clamp<int64_t>(before[axis], -input.dim(axis), 0);
      leading_.push_back(std::clamp<int64_t>(before[axis], 0, tensor().dim(axis)));
      box_.push_back(std::min(input.dim(axis) - skipped, tensor().dim(axis) - leading_[axis]));
      if (box_[axis] > 0) kept.offset += skipped * kept.steps[axis];
      written_.offset += leading_[axis] * written_.steps[axis];
    }
    launch_strided_copy(executor, box_, kept, written_);
  }

  const Tensor& tensor() const { return written_.tensor; }

  // The last axis goes first, so that the borders of the others are whole rows. Only `constant` reads `fill`.
  void write_borders(PadMode mode, const Tensor& fill) {
    if (tensor().size() == 0) return;
    check(mode == PadMode::constant || volume(box_) > 0, "input 'pads' leaves no element to pad with");
    for (int64_t axis = tensor().rank(); axis-- > 0;) {
      const int64_t kept = box_[axis];
      const int64_t trailing = tensor().dim(axis) - leading_[axis] - kept;
      for (const Border& border : {Border{axis, -1, -1, leading_[axis]}, Border{axis, kept, 1, trailing}}) {
        if (border.length == 0) continue;
        mode == PadMode::constant ? fill_border(border, fill) : continue_into(border, mode);
      }
      written_.offset -= leading_[axis] * written_.steps[axis];
      box_[axis] = tensor().dim(axis);
    }
  }

 private:
  // It runs outward from `start`, which counts from the first kept element of the axis.
  struct Border {
    int64_t axis;
    int64_t start;
    int64_t direction;
    int64_t length;

    Border beyond(int64_t count) const {
      return {axis, start + direction * count, direction, length - count};
    }
  };

  static Dims padded_dims(const Tensor& input, const Dims& before, const Dims& after) {
    Dims dims = input.dims();
    for (size_t axis = 0; axis < dims.size(); ++axis) {
      int64_t growth = 0;
      const bool overflows = __builtin_add_overflow(before.at(axis), after.at(axis), &growth) ||
                             __builtin_add_overflow(dims[axis], growth, &dims[axis]);
      check(!overflows && dims[axis] >= 0, "the pads {} and {} do not suit axis {}, of length {}",
            before[axis], after[axis], axis, input.dims()[axis]);
    }
    return dims;
  }

  Strided place(int64_t axis, int64_t start, int64_t direction) const {
    Strided at = written_;
    at.offset += start * at.steps[axis];
    at.steps[axis] *= direction;
    return at;
  }

  // Writes `times` runs of `count` entries at the start of the border, each a copy of `source`.
  void write_runs(const Border& border, int64_t times, int64_t count, Strided source) {
    Dims box = box_;
    box[border.axis] = count;
    Strided target = place(border.axis, border.start, border.direction);
    box.push_back(times);
    source.steps.push_back(0);
    target.steps.push_back(count * target.steps[border.axis]);
    launch_strided_copy(executor_, box, source, target);
  }

  void fill_border(const Border& border, const Tensor& fill) {
    write_runs(border, 1, border.length, {fill, 0, Dims(box_.size())});
  }

  // Every mode repeats with some period: `reflect` does so after one mirror image.
  void continue_into(Border border, PadMode mode) {
    const int64_t kept = box_[border.axis];
    int64_t period = mode == PadMode::wrap ? kept : 1;
    if (mode == PadMode::reflect && kept > 1) {
      const int64_t mirrored = std::min(border.length, kept - 1);
      write_runs(border, 1, mirrored, place(border.axis, border.beyond(-2).start, -border.direction));
      border = border.beyond(mirrored);
      period = 2 * (kept - 1);
    }
    const Strided last_period = place(border.axis, border.beyond(-period).start, border.direction);
    const int64_t rest = border.length % period;
    write_runs(border, border.length / period, period, last_period);
    write_runs(border.beyond(border.length - rest), 1, rest, last_period);
  }

  Executor& executor_;
  // What has been written so far is `box_` at `written_`.
  Strided written_;
  Dims box_;
  Dims leading_;
};

Tensor launch_pad_in_mode(Executor& executor, PadMode mode, const Tensor& input, const Dims& before,
                          const Dims& after, const Tensor& fill) {
  const Dims none(input.rank());
  if (before == none && after == none) return input;
  PaddedOutput output(executor, input, before, after);
  output.write_borders(mode, fill);
  return output.tensor();
}

}  // namespace

Tensor launch_pad(Executor& executor, const Tensor& input, const Dims& before, const Dims& after,
                  const Tensor& fill) {
  return launch_pad_in_mode(executor, PadMode::constant, input, before, after, fill);
}

std::string Pad::describe() const {
  constexpr std::array<std::string_view, 4> kModeNames{"constant", "reflect", "edge", "wrap"};
  return fmt::format("Pad[mode={}]", kModeNames.at(static_cast<size_t>(mode)));
}

Tensor Pad::launch(Executor& executor, const Operands& in) const {
  const Tensor& data = in[0];
  const Dims axes = in.has(3) ? resolve_axes("axes", executor.read_list("axes", in[3]), data.rank())
                              : axis_range(0, data.rank());
  in[1].expect_dims("pads", {2 * std::ssize(axes)});
  const Dims pads = executor.read_integers(in[1]);
  Dims before(data.rank());
  Dims after(data.rank());
  for (size_t i = 0; i < axes.size(); ++i) {
    before[axes[i]] = pads[i];
    after[axes[i]] = pads[axes.size() + i];
  }
  if (mode != PadMode::constant) return launch_pad_in_mode(executor, mode, data, before, after, {});
  const Tensor fill = in.has(2) ? in[2] : launch_zeros(executor, data.type, {});
  check(fill.size() == 1, "input 'constant_value' has {} elements, but must be one value", fill.size());
  return launch_pad(executor, data, before, after, fill);
}

}  // namespace npu
