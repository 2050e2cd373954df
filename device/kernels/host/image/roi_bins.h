#pragma once

#include "device/kernels/host/image/roi_samples.h"

namespace npu {

// The channels of a block of NC1HWC0.
inline constexpr int64_t kBlockChannels = 16;

// Neighbouring bins of one box, counted row by row.
template <class Work>
struct BinRun {
  typename AxisSamples<Work>::Bins rows;
  typename AxisSamples<Work>::Bins columns;
  int64_t first;
  int64_t count;
  bool pool_max;
};

// `pixels` is [H, W, channels] and `pooled` is [run.count, channels], with kBlockChannels channels or one.
void pool_bins(const BinRun<float>& run, int64_t channels, const float* pixels, float* pooled);
void pool_bins(const BinRun<double>& run, int64_t channels, const double* pixels, double* pooled);

}  // namespace npu
