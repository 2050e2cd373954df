#include <algorithm>
#include <cmath>

#include "device/kernels/host/host_kernel.h"
#include "device/kernels/pooling/max_roi_pool.h"
#include "device/kernels/pooling/window.h"

namespace npu {
namespace {

// The pixels of each bin along one axis of a box.
void place_bins(double from, double to, double scale, int64_t length, std::vector<WindowRange>& bins) {
  const double first = std::round(from * scale);
  const double size = std::max(std::round(to * scale) - first + 1, 1.0);
  const auto count = static_cast<double>(bins.size());
  const auto clipped = [&](double edge) {
    return edge > 0 ? static_cast<int64_t>(std::min(edge, static_cast<double>(length))) : 0;
  };
  double i = 0;
  for (WindowRange& bin : bins) {
    bin.begin = clipped(first + std::floor(i * size / count));
    bin.end = std::max(bin.begin, clipped(first + std::ceil(++i * size / count)));
  }
}

template <class T>
T largest_in_bin(const T* image, int64_t width, WindowRange rows, WindowRange columns) {
  if (rows.size() == 0 || columns.size() == 0) return 0;
  T largest = image[rows.begin * width + columns.begin];
  for (int64_t y = rows.begin; y < rows.end; ++y) {
    for (int64_t x = columns.begin; x < columns.end; ++x) largest = std::max(largest, image[y * width + x]);
  }
  return largest;
}

template <class T>
void max_pool_boxes(const MaxRoiPoolArguments& args, int64_t begin, int64_t end) {
  const Tensor& features = args.features;
  const int64_t channels = features.dim(1);
  const int64_t width = features.dim(3);
  const int64_t pixels = features.dim(2) * width;
  std::vector<WindowRange> rows(args.output.dim(2));
  std::vector<WindowRange> columns(args.output.dim(3));
  T* out = elements<T>(args.output) + begin * volume(args.output.dims(), 1, 4);
  for (int64_t k = begin; k < end; ++k) {
    const double* box = elements<double>(args.rois) + 5 * k;
    check(box[0] > -1 && box[0] < static_cast<double>(features.dim(0)) && features.dim(0) > 0,
          "input 'rois' names image {} of {}", box[0], features.dim(0));
    place_bins(box[2], box[4], args.spatial_scale, features.dim(2), rows);
    place_bins(box[1], box[3], args.spatial_scale, width, columns);
    const T* image = elements<T>(features) + static_cast<int64_t>(box[0]) * channels * pixels;
    for (int64_t c = 0; c < channels; ++c, image += pixels) {
      for (const WindowRange& row : rows) {
        for (const WindowRange& column : columns) *out++ = largest_in_bin(image, width, row, column);
      }
    }
  }
}

void max_roi_pool(const MaxRoiPoolArguments& args, Threads& threads) {
  constexpr int64_t kTypicalBin = 16;
  const auto pool = args.output.type == OPCERT_DOUBLE ? max_pool_boxes<double> : max_pool_boxes<float>;
  const int64_t boxes = args.rois.dim(0);
  threads.for_ranges(boxes, args.output.size() / boxes * kTypicalBin,
                     [&](int64_t begin, int64_t end) { pool(args, begin, end); });
}

const RegisterHostKernel<max_roi_pool> kMaxRoiPool;

}  // namespace
}  // namespace npu
