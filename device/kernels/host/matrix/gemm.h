#pragma once

#include <algorithm>

#include "device/kernels/host/matrix/gemm_block.h"

// The one matrix product behind MatMul and Conv. How a sum is grouped depends on its length alone, so results
// do not change with the number of threads or with a layout.
namespace npu {

// It is read where it lies. Its terms are the channels of one tap, then those of the next, and so on: that of
// a row is at rows[row] + taps[tap] + channel * channel_step. A plain matrix has one tap.
struct LeftFactor {
  Cursor first;
  std::span<const int64_t> rows;
  std::span<const int64_t> taps;
  int64_t channel_step = 1;
  // As for GemmBlock.
  bool is_depthwise = false;
};

// The dense matrices that make up a tensor.
struct FactorShape {
  int64_t depth = 0;
  int64_t columns = 0;
  // They are stored as [columns, depth].
  bool transposed = false;
  // The depth is stored as [channels, taps].
  int64_t taps = 1;
};

// Right factors are multiplied in panels. A constant is packed into those once, by the first of these that is
// made of it.
class RightFactors {
 public:
  RightFactors(const Tensor& tensor, const FactorShape& shape, Threads& threads);

  // How many columns to multiply at a time, if the caller has so many other parts to share among threads.
  int64_t block_columns(int64_t other_parts, const Threads& threads) const;

 private:
  friend class BlockProduct;

  int64_t padded(int64_t columns) const { return round_up(columns, kernels_.panel_width); }
  int64_t depth_from(int64_t term) const { return std::min(block_depth_, depth_ - term); }
  void pack(int64_t matrix, int64_t term, int64_t first_column, int64_t columns, Cursor panels) const;
  // In a packed constant, all the panels of a block of terms come before those of the next.
  Cursor packed_from(int64_t matrix, int64_t term, int64_t column) const;
  void pack_once(const Tensor& constant, Threads& threads);

  DataType type_;
  GemmKernels kernels_;
  MatrixView first_;
  int64_t depth_;
  int64_t columns_;
  int64_t taps_;
  int64_t block_depth_;
  Cursor packed_;
};

// One thread's products, of at most `most_columns` columns each.
class BlockProduct {
 public:
  BlockProduct(const RightFactors& right, int64_t most_columns);

  // The first column is the first of a panel, and is where the target starts. All calls have the same taps
  // and channel step.
  void multiply(const LeftFactor& left, int64_t matrix, int64_t first_column, int64_t columns,
                const GemmTarget& target);

 private:
  void find_offsets(const LeftFactor& left, int64_t first_term);
  Cursor panels(int64_t matrix, int64_t term, int64_t first_column, int64_t columns) const;
  std::span<const std::byte> block_after(int64_t matrix, int64_t term, int64_t first_column,
                                         int64_t columns) const;

  const RightFactors& right_;
  // Of the block of terms that starts at `offsets_from_`.
  Dims offsets_;
  int64_t offsets_from_ = -1;
  bool has_dense_runs_ = false;
  Memory scratch_;
};

// The length of the fewest equal parts, of at most `most` each, that cover `length`.
inline int64_t even_part(int64_t length, int64_t most) {
  return length <= most ? length : divide_up(length, divide_up(length, most));
}

}  // namespace npu
