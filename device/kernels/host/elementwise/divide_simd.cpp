#include "device/kernels/elementwise/division.h"
#include "device/kernels/host/host_kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/kernels/host/elementwise/divide_simd.cpp"
#include <hwy/foreach_target.h>

#include "device/kernels/host/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {
namespace {

using Half = hwy::float16_t;
using Floats = hn::Vec<hn::ScalableTag<float>>;

HWY_INLINE Floats round_to_half(Floats value) {
  const hn::ScalableTag<float> d;
  return widen(d, narrow<Half>(d, value));
}

// The order and the precision of the steps are part of the op's definition.
template <class A, class B>
HWY_INLINE Floats scaled_quotient(Floats a, Floats b, Floats scale) {
  if constexpr (sizeof(A) == 1 && sizeof(B) == 1) {
    return round_to_half(hn::Div(hn::Mul(a, scale), b));
  } else if constexpr (sizeof(A) == 2 && sizeof(B) <= 2) {
    return hn::Div(round_to_half(hn::Mul(a, round_to_half(scale))), b);
  } else if constexpr (sizeof(B) == 2 * sizeof(A)) {
    return hn::Mul(a, hn::Div(scale, b));
  } else {
    return hn::Div(hn::Mul(a, scale), b);
  }
}

template <class A, class B>
void divide_range(const DivideArguments& args, int64_t begin, int64_t end) {
  using Out = hwy::If<(sizeof(A) > sizeof(B)), A, B>;
  const hn::ScalableTag<float> d;
  const float scale = args.scale;
  transform(d, elements<A>(args.a) + begin, 1, elements<B>(args.b) + begin, 1,
            elements<Out>(args.output) + begin, end - begin,
            [=](Floats a, Floats b) HWY_ATTR { return scaled_quotient<A, B>(a, b, hn::Set(d, scale)); });
}

template <class A>
void divide_by_any(const DivideArguments& args, int64_t begin, int64_t end) {
  const DataType type = args.b.type;
  (type == OPCERT_UINT8   ? divide_range<A, uint8_t>
   : type == OPCERT_FLOAT ? divide_range<A, float>
                          : divide_range<A, Half>)(args, begin, end);
}

void divide_any(const DivideArguments& args, int64_t begin, int64_t end) {
  const DataType type = args.a.type;
  (type == OPCERT_UINT8   ? divide_by_any<uint8_t>
   : type == OPCERT_FLOAT ? divide_by_any<float>
                          : divide_by_any<Half>)(args, begin, end);
}

}  // namespace
}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace npu {
namespace {

HWY_EXPORT(divide_any);

void divide(const DivideArguments& args, Threads& threads) {
  threads.for_ranges(args.output.size(), 1,
                     [&](int64_t begin, int64_t end) { HWY_DYNAMIC_DISPATCH(divide_any)(args, begin, end); });
}

const RegisterHostKernel<divide> kRegistration;

}  // namespace
}  // namespace npu
#endif
