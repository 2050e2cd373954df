#include "device/kernels/elementwise/division.h"

#include <algorithm>

#include "device/runtime/refusal.h"

namespace npu {
namespace {

Dims padded_to(const Dims& dims, size_t rank) {
  Dims padded(rank - dims.size(), 1);
  padded.insert(padded.end(), dims.begin(), dims.end());
  return padded;
}

// Neighbouring axes that both operands walk alike become one loop, so that the inner one is long.
std::vector<BroadcastLoop> merged_loops(const Dims& a, const Dims& b, const Dims& output) {
  std::vector<BroadcastLoop> loops;
  int64_t a_span = 1;
  int64_t b_span = 1;
  for (size_t axis = output.size(); axis-- > 0;) {
    if (output[axis] == 1) continue;
    const BroadcastLoop loop{output[axis], a[axis] == 1 ? 0 : a_span, b[axis] == 1 ? 0 : b_span};
    const bool continues = !loops.empty() && loop.a_step == loops.back().a_step * loops.back().length &&
                           loop.b_step == loops.back().b_step * loops.back().length;
    if (continues) {
      loops.back().length *= loop.length;
    } else {
      loops.push_back(loop);
    }
    a_span *= a[axis];
    b_span *= b[axis];
  }
  if (loops.empty()) loops.push_back({1, 1, 1});
  return loops;
}

}  // namespace

Tensor Div::launch(Executor& executor, const Operands& in) const {
  const size_t rank = std::max(in[0].rank(), in[1].rank());
  const Dims a = padded_to(in[0].dims(), rank);
  const Dims b = padded_to(in[1].dims(), rank);
  Dims dims = a;
  for (size_t axis = 0; axis < rank; ++axis) {
    if (a[axis] == 1) dims[axis] = b[axis];
    check(b[axis] == 1 || b[axis] == dims[axis], "{} and {} do not broadcast", dims_text(in[0].dims()),
          dims_text(in[1].dims()));
  }
  Tensor output = executor.allocate(in[0].type, {dims});
  if (output.size() > 0) executor.queue(DivArguments{in[0], in[1], output, merged_loops(a, b, dims)});
  return output;
}

DataType promoted_type(DataType a, DataType b) { return element_bytes(a) >= element_bytes(b) ? a : b; }

std::string Divide::describe() const { return fmt::format("Divide[scale={}]", scale); }

Tensor Divide::launch(Executor& executor, const Operands& in) const {
  check(in[0].dims() == in[1].dims(), "{} and {} differ, and there is no broadcasting",
        dims_text(in[0].dims()), dims_text(in[1].dims()));
  check(in[0].rank() >= 1 && in[0].rank() <= 4, "rank {} is outside 1 to 4", in[0].rank());
  Tensor output = executor.allocate(promoted_type(in[0].type, in[1].type), in[0].original);
  if (output.size() > 0) executor.queue(DivideArguments{in[0], in[1], output, scale});
  return output;
}

}  // namespace npu
