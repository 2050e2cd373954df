#pragma once

#include <array>

#include "reference/values/tensor.h"

namespace opcert {

// A box of NonMaxSuppression, along both of its axes.
struct OverlapBox {
  std::array<Real, 2> low;
  std::array<Real, 2> high;
  // How far a port's own corners may stray, and a power of two that divides all of them.
  Real doubt;
  Real quantum;
};

// Box `index` of a tensor whose last axis has length 4. Throws NoExpectation for one without a meaning.
OverlapBox overlap_box(const Tensor& boxes, int64_t index, bool by_centre);

// Whether a value passes a threshold: truly, and as a port may find.
struct Excess {
  bool truly = false;
  bool possibly = false;
  bool surely = false;
};

// Of intersection over union, for a port that computes in float.
Excess overlap_excess(const OverlapBox& a, const OverlapBox& b, Real threshold);

}  // namespace opcert
