#include "device/kernels/conversion/range.h"

#include <cmath>
#include <limits>

namespace npu {
namespace {

int64_t integer_range_length(Executor& executor, const Operands& in) {
  const int64_t start = executor.read_integer("start", in[0]);
  const int64_t limit = executor.read_integer("limit", in[1]);
  const int64_t delta = executor.read_integer("delta", in[2]);
  check(delta != 0, "input 'delta' is 0");
  if (delta > 0 ? limit <= start : limit >= start) return 0;
  // Unsigned, because the distance may be above the largest int64.
  const auto forward = [&](uint64_t difference) { return delta > 0 ? difference : 0 - difference; };
  const uint64_t steps =
      (forward(static_cast<uint64_t>(limit) - static_cast<uint64_t>(start)) - 1) / forward(delta);
  check(steps < uint64_t{std::numeric_limits<int64_t>::max()}, "input 'limit' is too far from 'start'");
  return static_cast<int64_t>(steps) + 1;
}

int64_t real_range_length(Executor& executor, const Operands& in) {
  const double start = executor.read_real("start", in[0]);
  const double limit = executor.read_real("limit", in[1]);
  const double delta = executor.read_real("delta", in[2]);
  check(delta != 0, "input 'delta' is 0");
  const double length = std::ceil((limit - start) / delta);
  check(length < 0x1p62, "inputs 'start', 'limit' and 'delta' give a length of {}", length);
  return length > 0 ? static_cast<int64_t>(length) : 0;
}

}  // namespace

Tensor Range::launch(Executor& executor, const Operands& in) const {
  const DataType type = in[0].type;
  const int64_t length =
      type == OPCERT_INT64 ? integer_range_length(executor, in) : real_range_length(executor, in);
  Tensor output = executor.allocate(type, {{length}});
  if (length > 0) executor.queue(RangeArguments{in[0], in[2], output});
  return output;
}

Tensor launch_iota(Executor& executor, int64_t first, int64_t count) {
  Tensor output = executor.allocate(OPCERT_INT64, {{count}});
  const auto scalar = [&](int64_t value) { return executor.upload_scalar(OPCERT_INT64, value); };
  if (count > 0) executor.queue(RangeArguments{scalar(first), scalar(1), output});
  return output;
}

}  // namespace npu
