#pragma once

#include "device/kernels/host/matrix/matrix_view.h"

namespace npu {

// result = matrix * vector, for a matrix [rows, depth] of which one step is 1. It runs on the calling thread.
using VectorProduct = void (*)(const MatrixView& matrix, Cursor vector, Cursor result, int64_t rows,
                               int64_t depth);

// For float, double, and the 32- and 64-bit integers, which wrap.
VectorProduct vector_product_for(DataType type);

}  // namespace npu
