#include "device/kernels/conversion/range.h"
#include "device/kernels/host/host_kernel.h"

namespace npu {
namespace {

template <class T>
void fill_range(const RangeArguments& args) {
  const T start = *elements<T>(args.start);
  const T delta = *elements<T>(args.delta);
  T* out = elements<T>(args.output);
  const int64_t count = args.output.size();
  for (int64_t i = 0; i < count; ++i) out[i] = start + static_cast<T>(i) * delta;
}

void write_range(const RangeArguments& args, Threads&) {
  // Unsigned, because the product may overflow where the sum does not.
  if (args.output.type == OPCERT_INT64) return fill_range<uint64_t>(args);
  with_real_type(args.output.type, [&]<class Real>(Real) { fill_range<Real>(args); });
}

const RegisterHostKernel<write_range> kRangeKernel;

}  // namespace
}  // namespace npu
