// Lets a loop's body be written once, for whole vectors and for the part of one that ends a row.
// Highway includes this once for each instruction set, so the guard toggles.
#if defined(NPU_ROW_WALK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NPU_ROW_WALK_INL_H
#undef NPU_ROW_WALK_INL_H
#else
#define NPU_ROW_WALK_INL_H
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// The same `count` elements of any row.
template <class D, bool kWhole>
struct RowStep {
  using T = hn::TFromD<D>;

  size_t first;
  size_t count;

  HWY_INLINE hn::Vec<D> load(const T* row) const {
    return kWhole ? hn::LoadU(D(), row + first) : hn::LoadN(D(), row + first, count);
  }
  HWY_INLINE void store(hn::Vec<D> values, T* row) const {
    kWhole ? hn::StoreU(values, D(), row + first) : hn::StoreN(values, D(), row + first, count);
  }
  // With zeros in the lanes beyond the row.
  HWY_INLINE hn::Vec<D> within_row(hn::Vec<D> values) const {
    return kWhole ? values : hn::IfThenElseZero(hn::FirstN(D(), count), values);
  }
};

// Calls `body` with each RowStep of a row.
template <class D, class Body>
HWY_INLINE void walk_row(D d, size_t length, const Body& body) {
  const size_t lanes = hn::Lanes(d);
  size_t first = 0;
  for (; first + lanes <= length; first += lanes) body(RowStep<D, true>{first, lanes});
  if (first < length) body(RowStep<D, false>{first, length - first});
}

}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
