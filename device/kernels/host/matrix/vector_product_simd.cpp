#include <algorithm>

#include "device/kernels/host/matrix/vector_product.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/kernels/host/matrix/vector_product_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

template <class T>
T dot(const T* a, const T* b, int64_t depth) {
  const hn::ScalableTag<T> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  auto sum0 = hn::Zero(d), sum1 = sum0, sum2 = sum0, sum3 = sum0;
  int64_t k = 0;
  const auto add = [&](auto& sum, int64_t at)
                       HWY_ATTR { sum = hn::MulAdd(hn::LoadU(d, a + at), hn::LoadU(d, b + at), sum); };
  for (; k + 4 * lanes <= depth; k += 4 * lanes) {
    add(sum0, k);
    add(sum1, k + lanes);
    add(sum2, k + 2 * lanes);
    add(sum3, k + 3 * lanes);
  }
  for (; k + lanes <= depth; k += lanes) add(sum0, k);
  T sum = hn::ReduceSum(d, hn::Add(hn::Add(sum0, sum1), hn::Add(sum2, sum3)));
  for (; k < depth; ++k) sum += a[k] * b[k];
  return sum;
}

// Adds multiples of some dense columns. A sum is rounded alike wherever it lies, so threads may cut anywhere.
template <int64_t kColumns, class T>
void add_columns(const T* first, int64_t step, const T* HWY_RESTRICT factors, T* HWY_RESTRICT sums,
                 int64_t rows) {
  const auto add_from = [&](int64_t row, auto d) HWY_ATTR {
    for (const auto lanes = static_cast<int64_t>(hn::Lanes(d)); row + lanes <= rows; row += lanes) {
      auto sum = hn::LoadU(d, sums + row);
#pragma GCC unroll 4
      for (int64_t k = 0; k < kColumns; ++k)
        sum = hn::MulAdd(hn::LoadU(d, first + k * step + row), hn::Set(d, factors[k]), sum);
      hn::StoreU(sum, d, sums + row);
    }
    return row;
  };
  add_from(add_from(0, hn::ScalableTag<T>()), hn::CappedTag<T, 1>());
}

template <class T>
void multiply_vector(const MatrixView& matrix, Cursor vector, Cursor result, int64_t rows, int64_t depth) {
  const T* first = matrix.first.as<T>();
  const T* factors = vector.as<T>();
  T* sums = result.as<T>();
  const int64_t step = matrix.column_step;
  if (step == 1) {
    for (int64_t row = 0; row < rows; ++row) sums[row] = dot(first + row * matrix.row_step, factors, depth);
    return;
  }
  std::fill_n(sums, rows, T{});
  int64_t k = 0;
  for (; k + 4 <= depth; k += 4) add_columns<4>(first + k * step, step, factors + k, sums, rows);
  for (; k < depth; ++k) add_columns<1>(first + k * step, step, factors + k, sums, rows);
}

VectorProduct choose_vector_product(DataType type) {
  return with_product_type(type, [](auto zero) -> VectorProduct { return multiply_vector<decltype(zero)>; });
}

}  // namespace
}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace npu {

HWY_EXPORT(choose_vector_product);

VectorProduct vector_product_for(DataType type) { return HWY_DYNAMIC_DISPATCH(choose_vector_product)(type); }

}  // namespace npu
#endif
