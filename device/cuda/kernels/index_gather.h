#pragma once

#include "device/cuda/kernels/walk.h"

namespace npu::cuda {

// A walk whose axes may look their index up. A negative entry, or start, lies outside the input.
struct TableWalk {
  struct Axis {
    Divisor length;
    int64_t step;
    // Null where the index stays as it is.
    const int32_t* table;

    NPU_ANYWHERE int64_t look_up(int64_t index) const {
      return table != nullptr ? load(table + index) : index;
    }
  };

  // Innermost first. The first has step 1.
  Axis axes[kMaxAxes];
  int rank;

  NPU_ANYWHERE const Divisor& width() const { return axes[0].length; }
  NPU_ANYWHERE int64_t start(int64_t row) const {
    int64_t offset = 0;
    NPU_KEEP_LOOP
    for (int i = 1; i < rank; ++i) {
      const auto [outer, position] = axes[i].length.divide(row);
      const int64_t index = axes[i].look_up(position);
      if (index < 0) return -1;
      offset += index * axes[i].step;
      row = outer;
    }
    return offset;
  }
};

// A thread makes one pack of the output. T is a word of one or several elements.
template <class T>
struct IndexGatherKernel {
  static constexpr int kLanes = kLanesOf<T>;

  const T* input;
  T* output;
  int64_t words;
  T fill;
  TableWalk walk;

  NPU_ANYWHERE void operator()(Thread thread) const {
    const Share share = share_of<T>(thread.in_grid(), words);
    if (share.count == 0) return;
    const Cursor<TableWalk> cursor(walk, share.first);
    const bool is_plain = cursor.row_start() >= 0 && cursor.row_has(kLanes);
    store_lanes(output + share.first, is_plain ? within_row(cursor) : one_by_one(cursor, share.count),
                share.count);
  }

  NPU_ANYWHERE Pack<T> within_row(const Cursor<TableWalk>& cursor) const {
    const T* row = input + cursor.row_start();
    const int32_t* table = walk.axes[0].table;
    if (table == nullptr) return load_lanes<kLanes>(row + cursor.column());
    const auto columns = load_lanes<kLanes>(table + cursor.column());
    Pack<T> pack;
    NPU_UNROLL
    for (int i = 0; i < kLanes; ++i) pack.at[i] = columns.at[i] >= 0 ? load(row + columns.at[i]) : fill;
    return pack;
  }

  NPU_ANYWHERE Pack<T> one_by_one(Cursor<TableWalk> cursor, int count) const {
    Pack<T> pack{};
    NPU_UNROLL
    for (int i = 0; i < kLanes; ++i) {
      if (i >= count) continue;
      if (i > 0) cursor.advance();
      const int64_t column = walk.axes[0].look_up(cursor.column());
      pack.at[i] = cursor.row_start() >= 0 && column >= 0 ? load(input + cursor.row_start() + column) : fill;
    }
    return pack;
  }
};

}  // namespace npu::cuda
