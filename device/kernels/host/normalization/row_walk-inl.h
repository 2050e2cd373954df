// Lets a loop's body be written once: for several vectors, for one, and for the part of one that ends a row.
// Highway includes this once for each instruction set, so the guard toggles.
#if defined(NPU_ROW_WALK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NPU_ROW_WALK_INL_H
#undef NPU_ROW_WALK_INL_H
#else
#define NPU_ROW_WALK_INL_H
#endif

#include <hwy/highway.h>

// For the lambdas that make up a step. A call among them would put every vector through memory.
#undef NPU_STEP
#define NPU_STEP HWY_ATTR __attribute__((always_inline))

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// The same `count` elements of any row: kCount whole vectors, or a part of one. `k` picks a vector.
template <class D, size_t kCount, bool kWhole>
struct RowStep {
  using T = hn::TFromD<D>;
  using V = hn::Vec<D>;
  static constexpr size_t kVectors = kCount;

  size_t first;
  size_t count;

  HWY_INLINE V load(const T* row, size_t k) const {
    return kWhole ? hn::LoadU(D(), row + first + k * hn::Lanes(D())) : hn::LoadN(D(), row + first, count);
  }
  HWY_INLINE void store(V values, T* row, size_t k) const {
    kWhole ? hn::StoreU(values, D(), row + first + k * hn::Lanes(D()))
           : hn::StoreN(values, D(), row + first, count);
  }

  // Stores `value(k)` for each vector.
  template <class Value>
  HWY_INLINE void store_each(T* row, const Value& value) const {
    HWY_UNROLL(4)
    for (size_t k = 0; k < kVectors; ++k) store(value(k), row, k);
  }

  // These join `term(k)` of each vector before they touch `total`, so that steps hardly wait for each other.
  template <class Term>
  HWY_INLINE V add_to(V total, const Term& term) const {
    V sum = term(0);
    HWY_UNROLL(4)
    for (size_t k = 1; k < kVectors; ++k) sum = hn::Add(sum, term(k));
    return hn::Add(total, kWhole ? sum : hn::IfThenElseZero(hn::FirstN(D(), count), sum));
  }
  template <class Term>
  HWY_INLINE V max_with(V total, const Term& term) const {
    V largest = term(0);
    HWY_UNROLL(4)
    for (size_t k = 1; k < kVectors; ++k) largest = hn::Max(largest, term(k));
    return hn::Max(total, kWhole ? largest : hn::IfThenElse(hn::FirstN(D(), count), largest, total));
  }
};

// Calls `body` with each RowStep of a row.
template <class D, class Body>
HWY_INLINE void walk_row(D d, size_t length, const Body& body) {
  const size_t lanes = hn::Lanes(d);
  size_t first = 0;
  for (; first + 4 * lanes <= length; first += 4 * lanes) body(RowStep<D, 4, true>{first, 4 * lanes});
  for (; first + lanes <= length; first += lanes) body(RowStep<D, 1, true>{first, lanes});
  if (first < length) body(RowStep<D, 1, false>{first, length - first});
}

}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
