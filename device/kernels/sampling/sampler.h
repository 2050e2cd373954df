#pragma once

#include "device/runtime/refusal.h"
#include "device/runtime/tensor.h"

// How an image is read between and beyond its pixels.
namespace npu {

enum class SampleFilter { linear, nearest, cubic };

// What lies outside the image.
enum class SamplePadding { zeros, border, reflection };

struct Sampler {
  SampleFilter filter = SampleFilter::linear;
  SamplePadding padding = SamplePadding::zeros;
  // Whether the image ends at the centres of its outermost pixels, and not at their outer edges.
  bool align_corners = false;
};

// Refuses an input 'X' that is not [N, C, D1, ..., Dr], or whose samples would have too many taps.
inline void expect_sampled_image(const Tensor& image, SampleFilter filter) {
  constexpr int64_t kMostInterpolatedAxes = 8;
  check(image.rank() >= 3, "input 'X' is {}, which has no spatial axis", dims_text(image.dims()));
  if (filter != SampleFilter::nearest && image.rank() - 2 > kMostInterpolatedAxes)
    refuse(OPCERT_UNSUPPORTED, "interpolation along more than {} axes", kMostInterpolatedAxes);
}

}  // namespace npu
