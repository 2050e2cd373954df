#pragma once

#include "device/runtime/data_type.h"

namespace npu {

// Steps are in elements.
struct MatrixView {
  const void* first = nullptr;
  int64_t row_step = 0;
  int64_t column_step = 1;
};

// c += a * b, where a is [rows, depth] and b is [depth, columns].
struct GemmBlock {
  MatrixView a;
  MatrixView b;
  void* c = nullptr;
  int64_t c_row_step = 0;
  int64_t rows = 0;
  int64_t depth = 0;
  int64_t columns = 0;
};

// How much of c to give one call: enough to pay for packing b, and little enough to share among threads.
inline constexpr int64_t kGemmBlockRows = 128;
inline constexpr int64_t kGemmBlockColumns = 128;

// For float, double, and the 32- and 64-bit integers, which wrap. It runs on the calling thread.
using GemmFunction = void (*)(const GemmBlock& block);
GemmFunction gemm_for(DataType type);

}  // namespace npu
