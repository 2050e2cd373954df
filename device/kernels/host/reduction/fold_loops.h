#pragma once

#include "device/kernels/reduction/fold.h"

namespace npu {

// The vectorised inner loops of one fold. Both read from four distant places at once, since one stream of
// reads leaves much of the memory's bandwidth unused.
template <class T>
struct FoldLoops {
  // Sets a total for each of `rows` adjoining rows. It does not depend on the other rows, or on their number.
  void (*along)(T* totals, const T* terms, int64_t rows, int64_t length, T identity);
  // Folds each column of `rows` rows, which begin `step` apart, into its own total.
  void (*across)(T* totals, const T* terms, int64_t rows, int64_t width, int64_t step);
};

inline constexpr int64_t kFoldStreams = 4;

// For float, double, int64_t and uint64_t.
template <class T>
FoldLoops<T> fold_loops(Fold fold);

}  // namespace npu
