#pragma once

#include "device/kernels/reduction/fold.h"

namespace npu {

// The vectorised inner loops of one fold.
template <class T>
struct FoldLoops {
  // Gives `total` with all the terms folded into it.
  T (*along)(T total, const T* terms, int64_t count);
  // Folds each term into its own total.
  void (*across)(T* totals, const T* terms, int64_t count);
};

// For float, double, int64_t and uint64_t.
template <class T>
FoldLoops<T> fold_loops(Fold fold);

}  // namespace npu
