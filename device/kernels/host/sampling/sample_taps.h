#pragma once

#include <span>
#include <vector>

#include "device/kernels/sampling/sampler.h"

namespace npu {

// The pixels that samples of an image are made of. They are worked out once, for a tile of locations, and
// then serve every channel.
class SampleTaps {
 public:
  static constexpr int64_t kTile = 256;

  struct Tap {
    int64_t offset = 0;
    double weight = 1;
  };

  // Unless the padding is zeros, the image must have a pixel.
  SampleTaps(const Sampler& sampler, Dims lengths);

  void clear();
  // One coordinate for each axis, in pixels. It may be anything, NaN too.
  void add(std::span<const double> location);

  // None has the weight 0 along an axis, or lies in a padding of zeros.
  std::span<const Tap> of(size_t sample) const {
    return {taps_.data() + bounds_[sample], taps_.data() + bounds_[sample + 1]};
  }
  size_t size() const { return bounds_.size() - 1; }

  // Writes each sample of one channel, whose pixels have `kParts` values of type T.
  template <class T, int64_t kParts = 1>
  void interpolate(const T* pixels, T* samples) const {
    for (size_t i = 0; i < size(); ++i) {
      for (int64_t part = 0; part < kParts; ++part) {
        double sum = 0;
        for (const Tap& tap : of(i)) sum += tap.weight * pixels[tap.offset * kParts + part];
        *samples++ = static_cast<T>(sum);
      }
    }
  }

 private:
  void filter_axis(double coordinate, int64_t length);
  void add_axis_tap(int64_t index, int64_t length, double weight);
  int64_t mirror_period(int64_t length) const;

  Sampler sampler_;
  Dims lengths_;
  std::vector<Tap> axis_taps_;
  std::vector<Tap> taps_;
  std::vector<size_t> bounds_{0};
};

}  // namespace npu
