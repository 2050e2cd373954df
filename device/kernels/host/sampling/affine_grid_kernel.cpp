#include "device/kernels/host/host_kernel.h"
#include "device/kernels/sampling/affine_grid.h"

namespace npu {
namespace {

// Of each pixel's centre, from -1 to 1. A single pixel is in the middle.
template <class T>
std::vector<T> pixel_positions(int64_t length, bool align_corners) {
  const auto span = static_cast<double>(align_corners && length > 1 ? length - 1 : length);
  std::vector<T> positions(length);
  for (int64_t i = 0; i < length; ++i)
    positions[i] = static_cast<T>(static_cast<double>(2 * i + 1 - length) / span);
  return positions;
}

template <class T>
void transform_positions(const AffineGridArguments& args, Threads& threads) {
  const Tensor& grid = args.grid;
  const int64_t rank = grid.dim(-1);
  const std::vector<T> xs = pixel_positions<T>(grid.dim(-2), args.align_corners);
  const std::vector<T> ys = pixel_positions<T>(grid.dim(-3), args.align_corners);
  const std::vector<T> zs = pixel_positions<T>(rank == 3 ? grid.dim(1) : 1, args.align_corners);
  const int64_t row_size = std::ssize(xs) * rank;
  threads.for_ranges(grid.size() / row_size, row_size, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      const int64_t slice = row / std::ssize(ys);
      for (int64_t axis = 0; axis < rank; ++axis) {
        const T* theta = elements<T>(args.theta) + (slice / std::ssize(zs) * rank + axis) * (rank + 1);
        T rest = theta[1] * ys[row % ys.size()] + theta[rank];
        if (rank == 3) rest += theta[2] * zs[slice % zs.size()];
        const T slope = theta[0];
        T* out = elements<T>(grid) + row * row_size + axis;
        for (int64_t x = 0; x < std::ssize(xs); ++x) out[x * rank] = slope * xs[x] + rest;
      }
    }
  });
}

void affine_grid(const AffineGridArguments& args, Threads& threads) {
  with_real_type(args.grid.type, [&]<class T>(T) { transform_positions<T>(args, threads); });
}

const RegisterHostKernel<affine_grid> kAffineGrid;

}  // namespace
}  // namespace npu
