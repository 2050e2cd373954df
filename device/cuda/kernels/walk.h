#pragma once

#include "device/cuda/kernels/access.h"
#include "device/cuda/kernels/divisor.h"

// A walk says where the elements of a box lie in memory, when they are counted row by row. It has a row's
// width(), the step() along a row, and each row's start(). Offsets and steps are in elements.
namespace npu::cuda {

// Rows of neighbours, at equal distances.
struct RowWalk {
  Divisor row_length;
  int64_t pitch;

  NPU_ANYWHERE const Divisor& width() const { return row_length; }
  NPU_ANYWHERE int64_t step() const { return 1; }
  NPU_ANYWHERE int64_t start(int64_t row) const { return row * pitch; }
};

inline constexpr int kMaxAxes = 16;

struct StridedWalk {
  struct Axis {
    Divisor length;
    int64_t step;
  };

  // Innermost first. There is at least one.
  Axis axes[kMaxAxes];
  int rank;

  NPU_ANYWHERE const Divisor& width() const { return axes[0].length; }
  NPU_ANYWHERE int64_t step() const { return axes[0].step; }
  NPU_ANYWHERE int64_t start(int64_t row) const {
    int64_t offset = 0;
    NPU_KEEP_LOOP
    for (int i = 1; i < rank; ++i) {
      const auto [outer, index] = axes[i].length.divide(row);
      offset += index * axes[i].step;
      row = outer;
    }
    return offset;
  }
};

// Goes through a walk element by element. It divides only when it enters a row.
template <class Walk>
class Cursor {
 public:
  NPU_ANYWHERE Cursor(const Walk& walk, int64_t element) : walk_(walk) {
    const auto [row, column] = walk.width().divide(element);
    row_ = row;
    column_ = column;
    start_ = walk.start(row);
  }

  NPU_ANYWHERE int64_t column() const { return column_; }
  NPU_ANYWHERE int64_t row_start() const { return start_; }
  NPU_ANYWHERE int64_t offset() const { return start_ + column_ * walk_.step(); }
  NPU_ANYWHERE bool row_has(int count) const { return column_ + count <= walk_.width().value; }

  // There must be a next element.
  NPU_ANYWHERE void advance() {
    if (++column_ < walk_.width().value) return;
    column_ = 0;
    start_ = walk_.start(++row_);
  }

 private:
  const Walk& walk_;
  int64_t row_;
  int64_t column_;
  int64_t start_;
};

// The share is not empty. Lanes past it are undefined.
template <class T, class Walk>
NPU_ANYWHERE Pack<T> load_share(const T* tensor, const Walk& walk, Share share) {
  Cursor<Walk> cursor(walk, share.first);
  Pack<T> pack{};
  if (cursor.row_has(share.count)) {
    const T* first = tensor + cursor.offset();
    if (walk.step() == 1) return load_lanes<kLanesOf<T>>(first, share.count);
    pack.at[0] = load(first);
    NPU_UNROLL
    for (int i = 1; i < kLanesOf<T>; ++i)
      pack.at[i] = walk.step() != 0 && i < share.count ? load(first + i * walk.step()) : pack.at[0];
    return pack;
  }
  NPU_UNROLL
  for (int i = 0; i < kLanesOf<T>; ++i) {
    if (i >= share.count) continue;
    if (i > 0) cursor.advance();
    pack.at[i] = load(tensor + cursor.offset());
  }
  return pack;
}

template <class T, class Walk>
NPU_ANYWHERE void store_share(T* tensor, const Walk& walk, Share share, const Pack<T>& pack) {
  Cursor<Walk> cursor(walk, share.first);
  if (walk.step() == 1 && cursor.row_has(share.count))
    return store_lanes(tensor + cursor.offset(), pack, share.count);
  NPU_UNROLL
  for (int i = 0; i < kLanesOf<T>; ++i) {
    if (i >= share.count) continue;
    if (i > 0) cursor.advance();
    store(tensor + cursor.offset(), pack.at[i]);
  }
}

}  // namespace npu::cuda
