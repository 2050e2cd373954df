#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

// The loops of resampling, for float and double.
namespace npu {

template <class T>
struct WeightedRow {
  // Null for no row.
  const T* pixels = nullptr;
  T weight = 0;
};

// A TapTable for rows of `length` elements.
template <class T>
struct ColumnTaps {
  const int32_t* starts = nullptr;
  const T* weights = nullptr;
  int64_t count = 0;
  int64_t width = 0;
  int64_t step = 0;
  int64_t length = 0;
  // For each vector of outputs, the start of a vector of inputs that holds all their first taps, or -1.
  std::vector<int32_t> windows;
};

template <class T>
struct RowFilters {
  // Adds one or two rows to `before`, which may be `sums`, or null for zeros.
  void (*add_rows)(WeightedRow<T> first, WeightedRow<T> second, const T* before, T* sums, int64_t count);
  std::vector<int32_t> (*find_windows)(const ColumnTaps<T>& taps);
  // It reads from the cache alone, so it has `upcoming` fetched from memory meanwhile.
  void (*blend_columns)(const ColumnTaps<T>& taps, const T* row, T* sums,
                        std::span<const std::byte> upcoming);
  // To the nearest whole numbers.
  void (*round)(T* row, int64_t count);
};

RowFilters<float> row_filters(float);
RowFilters<double> row_filters(double);

}  // namespace npu
