#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <ranges>
#include <span>
#include <vector>

#include "device/kernels/image/roi_align.h"

namespace npu {

// Where boxes sample the image along one axis. Built once, and used for every channel.
template <class Work>
class AxisSamples {
 public:
  struct Sample {
    // Offsets in pixels, and their weights.
    int64_t low, high;
    Work low_weight, high_weight;
  };

  // Those of one box. They leave out the samples outside the image, which `per_bin` counts too.
  struct Bins {
    const Sample* samples;
    const size_t* starts;
    int64_t count;
    int64_t per_bin;

    std::span<const Sample> operator[](int64_t bin) const {
      return {samples + starts[bin], samples + starts[bin + 1]};
    }
    int64_t sample_count() const { return static_cast<int64_t>(starts[count] - starts[0]); }
  };

  // `stride` is the distance between neighbours along the axis, in pixels.
  AxisSamples(int64_t bins, int64_t length, int64_t stride) : bins_(bins), length_(length), stride_(stride) {}

  void add_box(const ROIAlign& op, Work from, Work to) {
    const Work scale = op.spatial_scale;
    const Work shift = op.roi_end_mode >= 2 ? 0.5 : 0;
    const Work start = from * scale - shift;
    const Work size = to * scale + (op.roi_end_mode == 1 ? scale : 0) - shift - start;
    const Work bin = (op.roi_end_mode >= 2 ? size : std::max<Work>(size, 1)) / static_cast<Work>(bins_);
    const Work wanted = op.sample_num > 0 ? static_cast<Work>(op.sample_num) : std::ceil(bin);
    per_bin_.push_back(
        wanted >= 1 && std::isfinite(start + bin) ? static_cast<int64_t>(std::min<Work>(wanted, 0x1p31)) : 0);
    for (int64_t j = 0; j < bins_; ++j) add_bin(start + static_cast<Work>(j) * bin, bin, per_bin_.back());
  }

  Bins of_box(int64_t box) const {
    return {samples_.data(), &bin_starts_[box * bins_], bins_, per_bin_[box]};
  }
  std::span<const Sample> all() const { return samples_; }
  size_t bytes() const { return samples_.size() * sizeof(Sample) + bin_starts_.size() * sizeof(size_t); }

 private:
  void add_bin(Work start, Work size, int64_t count) {
    const auto position = [&](int64_t k) {
      return start + (static_cast<Work>(k) + Work{0.5}) * size / static_cast<Work>(count);
    };
    // A box may be vastly larger than the image, so the samples before the image are not walked through.
    const auto before_image = [&](int64_t k) { return size > 0 && position(k) < -1; };
    const auto every = std::views::iota(int64_t{0}, count);
    for (int64_t k = std::ranges::partition_point(every, before_image) - every.begin(); k < count; ++k) {
      const Work x = position(k);
      if (x >= -1 && x <= static_cast<Work>(length_)) {
        add_sample(std::max<Work>(x, 0));
      } else if (size > 0) {
        break;
      }
    }
    bin_starts_.push_back(samples_.size());
  }

  void add_sample(Work x) {
    const int64_t low = std::min(static_cast<int64_t>(x), length_ - 1);
    const int64_t high = std::min(low + 1, length_ - 1);
    const Work weight = low == high ? 0 : x - static_cast<Work>(low);
    samples_.push_back({low * stride_, high * stride_, 1 - weight, weight});
  }

  int64_t bins_;
  int64_t length_;
  int64_t stride_;
  std::vector<Sample> samples_;
  std::vector<size_t> bin_starts_{0};
  std::vector<int64_t> per_bin_;
};

}  // namespace npu
