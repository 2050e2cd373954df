#include <algorithm>

#include "device/kernels/elementwise/division.h"
#include "device/kernels/host/host_kernel.h"
#include "device/runtime/refusal.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/kernels/host/elementwise/div_simd.cpp"
#include <hwy/foreach_target.h>

#include "device/kernels/host/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {
namespace {

// Divides output elements `begin` to `end`, which may start and stop anywhere in a row.
template <class T>
void divide_range(const DivArguments& args, int64_t begin, int64_t end) {
  const hn::ScalableTag<Working<T>> d;
  const BroadcastLoop& row = args.loops[0];
  for (int64_t at = begin; at < end;) {
    int64_t a = 0;
    int64_t b = 0;
    int64_t rest = at;
    for (const BroadcastLoop& loop : args.loops) {
      a += rest % loop.length * loop.a_step;
      b += rest % loop.length * loop.b_step;
      rest /= loop.length;
    }
    const int64_t count = std::min(row.length - at % row.length, end - at);
    transform(d, elements<T>(args.a) + a, row.a_step, elements<T>(args.b) + b, row.b_step,
              elements<T>(args.output) + at, count, [](auto x, auto y) HWY_ATTR { return hn::Div(x, y); });
    at += count;
  }
}

using DivideRange = void (*)(const DivArguments&, int64_t, int64_t);

DivideRange divider_for(DataType type) {
  switch (type) {
    case OPCERT_FLOAT:
      return divide_range<float>;
    case OPCERT_DOUBLE:
      return divide_range<double>;
    case OPCERT_FLOAT16:
      return divide_range<hwy::float16_t>;
    case OPCERT_BFLOAT16:
      return divide_range<hwy::bfloat16_t>;
    case OPCERT_INT8:
      return divide_range<int8_t>;
    case OPCERT_INT16:
      return divide_range<int16_t>;
    case OPCERT_INT32:
      return divide_range<int32_t>;
    case OPCERT_INT64:
      return divide_range<int64_t>;
    case OPCERT_UINT8:
      return divide_range<uint8_t>;
    case OPCERT_UINT16:
      return divide_range<uint16_t>;
    case OPCERT_UINT32:
      return divide_range<uint32_t>;
    case OPCERT_UINT64:
      return divide_range<uint64_t>;
    default:
      return nullptr;
  }
}

}  // namespace
}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace npu {
namespace {

HWY_EXPORT(divider_for);

void div_kernel(const DivArguments& args, Threads& threads) {
  const auto divide = HWY_DYNAMIC_DISPATCH(divider_for)(args.output.type);
  if (divide == nullptr) refuse(OPCERT_UNSUPPORTED, "it does not take {}", type_name(args.output.type));
  threads.for_ranges(args.output.size(), 1, [&](int64_t begin, int64_t end) { divide(args, begin, end); });
}

const RegisterHostKernel<div_kernel> kRegistration;

}  // namespace
}  // namespace npu
#endif
