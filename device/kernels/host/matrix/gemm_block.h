#pragma once

#include <span>

#include "device/kernels/host/matrix/matrix_view.h"

namespace npu {

// Where the sums of a product go, and what is done to them on the way: max(bias + sum + addend, 0).
// The columns of both matrices are adjacent.
struct GemmTarget {
  MatrixView matrix;
  // Either may be null. The bias has a value for each column.
  Cursor bias;
  MatrixView addend;
  // A NaN stays.
  bool rectifies = false;

  GemmTarget from(int64_t row, int64_t column) const {
    return {matrix.from(row, column), bias + column, addend.from(row, column), rectifies};
  }
};

// The innermost loop takes so many terms at a time.
inline constexpr int64_t kTermsPerRun = 4;

// A part of a product whose right factor fits the second-level cache.
struct GemmBlock {
  // Element (i, k) of the left factor is at rows[i] + terms[k].
  Cursor left;
  std::span<const int64_t> rows;
  std::span<const int64_t> terms;
  // The terms of each run are adjacent.
  bool has_dense_runs = false;
  // Each column j has a left factor of its own, j elements further on. Those of a whole panel are read.
  bool is_depthwise = false;
  // The right factor, packed.
  Cursor panels;
  int64_t columns = 0;
  GemmTarget target;
  // The target holds the sums of earlier terms, which take the place of the bias.
  bool continues = false;
  // To be fetched into the cache meanwhile.
  std::span<const std::byte> upcoming;
};

struct GemmKernels {
  // A panel is so many columns of the right factor, dense and row-major, and filled up with zeros.
  int64_t panel_width;
  // Fills `depth` rows of each panel.
  void (*pack)(const MatrixView& right, int64_t depth, int64_t columns, Cursor panels, int64_t panel_depth);
  void (*multiply)(const GemmBlock& block);
};

// For float, double, and the 32- and 64-bit integers, which wrap and cannot be rectified.
GemmKernels gemm_kernels_for(DataType type);

}  // namespace npu
