#include "device/kernels/movement/slicing.h"

#include <algorithm>

#include "device/runtime/refusal.h"

namespace npu {
namespace {

int64_t rows_before(const Tensor& tensor, int64_t axis) {
  return volume(std::span(tensor.dims()).first(axis));
}

Dims part_lengths(Executor& executor, const Operands& in, int64_t length) {
  check(!in.has(1) || in[1].rank() <= 1, "input 'split' must be a scalar or a list");
  Dims lengths = in.has(1) ? executor.read_integers(in[1]) : Dims{1};
  if (in.has(1) && in[1].rank() == 1) {
    int64_t left = length;
    for (const int64_t part : lengths) {
      check(part >= 0 && part <= left, "input 'split' has the entry {} with {} of {} left", part, left,
            length);
      left -= part;
    }
    check(left == 0, "input 'split' leaves {} of {} over", left, length);
    return lengths;
  }
  const int64_t step = lengths[0];
  check(step >= 1, "input 'split' is {}, but must be positive", step);
  if (length / step > kMaxSequenceLength)
    refuse(OPCERT_UNSUPPORTED, "more than {} parts", kMaxSequenceLength);
  lengths.assign(length / step, step);
  if (length % step != 0) lengths.push_back(length % step);
  return lengths;
}

}  // namespace

std::string SplitToSequence::describe() const {
  return fmt::format("SplitToSequence[axis={}, keep_dims={}]", axis, keep_dims);
}

Sequence SplitToSequence::launch(Executor& executor, const Operands& in) const {
  const Tensor& data = in[0];
  const int64_t cut = resolve_axis("axis", axis, data.rank());
  Sequence parts;
  for (const int64_t length : part_lengths(executor, in, data.dims()[cut])) {
    Dims dims = data.dims();
    dims[cut] = length;
    if (!keep_dims) dims.erase(dims.begin() + cut);
    parts.push_back(executor.allocate(data.type, {dims}));
  }
  if (data.size() > 0) executor.queue(RowPartsArguments{data, parts, rows_before(data, cut), true});
  return parts;
}

std::string Concat::describe() const { return fmt::format("Concat[axis={}]", axis); }

Tensor Concat::launch(Executor& executor, const Operands& in) const {
  const int64_t joint = resolve_axis("axis", axis, in[0].rank());
  Dims dims = in[0].dims();
  dims[joint] = 0;
  std::vector<Tensor> parts;
  for (size_t i = 0; i < in.size(); ++i) {
    Dims others = in[i].dims();
    if (others.size() == dims.size()) others[joint] = dims[joint];
    check(others == dims && in[i].type == in[0].type, "{} and {} cannot be joined along axis {}",
          dims_text(in[0].dims()), dims_text(in[i].dims()), joint);
    dims[joint] += in[i].dims()[joint];
    parts.push_back(in[i]);
  }
  Tensor whole = executor.allocate(in[0].type, {dims});
  if (whole.size() > 0) executor.queue(RowPartsArguments{whole, parts, rows_before(whole, joint), false});
  return whole;
}

}  // namespace npu
