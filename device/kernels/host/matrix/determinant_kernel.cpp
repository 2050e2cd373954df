#include <algorithm>
#include <cmath>

#include "device/kernels/host/host_kernel.h"
#include "device/kernels/matrix/determinant.h"

namespace npu {
namespace {

// Gaussian elimination with partial pivoting, which overwrites the matrix.
double eliminate(double* matrix, int64_t order) {
  // The exponent is kept apart, so that only the whole product can overflow.
  double fraction = 1;
  int64_t exponent = 0;
  for (int64_t step = 0; step < order; ++step) {
    double* top = matrix + step * order;
    double* largest = top;
    for (int64_t row = step + 1; row < order; ++row) {
      if (std::abs(matrix[row * order + step]) > std::abs(largest[step])) largest = matrix + row * order;
    }
    if (largest[step] == 0) return 0;
    if (largest != top) {
      std::swap_ranges(top + step, top + order, largest + step);
      fraction = -fraction;
    }
    int pivot_exponent = 0;
    int carried = 0;
    fraction = std::frexp(fraction * std::frexp(top[step], &pivot_exponent), &carried);
    exponent += int64_t{pivot_exponent} + carried;
    for (int64_t row = step + 1; row < order; ++row) {
      double* below = matrix + row * order;
      const double factor = below[step] / top[step];
      for (int64_t column = step + 1; column < order; ++column) below[column] -= factor * top[column];
    }
  }
  return std::scalbln(fraction, exponent);
}

void determinants(const DeterminantArguments& args, Threads& threads) {
  const int64_t order = args.matrices.dim(-1);
  const int64_t area = order * order;
  threads.for_ranges(args.output.size(), area * order, [&](int64_t begin, int64_t end) {
    std::vector<double> matrix(area);
    for (int64_t i = begin; i < end; ++i) {
      std::copy_n(elements<double>(args.matrices) + i * area, area, matrix.begin());
      elements<double>(args.output)[i] = eliminate(matrix.data(), order);
    }
  });
}

const RegisterHostKernel<determinants> kDeterminantKernel;

}  // namespace
}  // namespace npu
