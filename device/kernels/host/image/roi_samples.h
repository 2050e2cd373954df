#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <ranges>
#include <span>
#include <vector>

#include "device/kernels/image/roi_align.h"

namespace npu {

// Where one box samples the image along one axis. Built once a box, and used for every channel.
template <class Work>
class AxisSamples {
 public:
  struct Sample {
    // Offsets in elements, and their weights.
    int64_t low, high;
    Work low_weight, high_weight;
  };

  // `stride` is the distance between neighbouring pixels along the axis, in elements.
  void place(const ROIAlign& op, Work from, Work to, int32_t bins, int64_t length, int64_t stride) {
    const Work scale = op.spatial_scale;
    const Work shift = op.roi_end_mode >= 2 ? 0.5 : 0;
    const Work start = from * scale - shift;
    const Work size = to * scale + (op.roi_end_mode == 1 ? scale : 0) - shift - start;
    const Work bin = (op.roi_end_mode >= 2 ? size : std::max<Work>(size, 1)) / static_cast<Work>(bins);
    const Work wanted = op.sample_num > 0 ? static_cast<Work>(op.sample_num) : std::ceil(bin);
    per_bin_ =
        wanted >= 1 && std::isfinite(start + bin) ? static_cast<int64_t>(std::min<Work>(wanted, 0x1p31)) : 0;

    samples_.clear();
    bin_ends_.assign(1, 0);
    for (int32_t j = 0; j < bins; ++j) {
      const Work bin_start = start + static_cast<Work>(j) * bin;
      const auto position = [&](int64_t k) {
        return bin_start + (static_cast<Work>(k) + Work{0.5}) * bin / static_cast<Work>(per_bin_);
      };
      // A box may be vastly larger than the image, so the samples before the image are not walked through.
      const auto before_image = [&](int64_t k) { return bin > 0 && position(k) < -1; };
      const auto all = std::views::iota(int64_t{0}, per_bin_);
      for (int64_t k = std::ranges::partition_point(all, before_image) - all.begin(); k < per_bin_; ++k) {
        const Work x = position(k);
        if (x >= -1 && x <= static_cast<Work>(length)) {
          add(x, length, stride);
        } else if (bin > 0) {
          break;
        }
      }
      bin_ends_.push_back(samples_.size());
    }
  }

  // With those outside the image, which in_bin() leaves out.
  int64_t per_bin() const { return per_bin_; }
  std::span<const Sample> in_bin(int32_t bin) const {
    return std::span(samples_).subspan(bin_ends_[bin], bin_ends_[bin + 1] - bin_ends_[bin]);
  }

 private:
  void add(Work x, int64_t length, int64_t stride) {
    const int64_t low = std::min(static_cast<int64_t>(std::max<Work>(x, 0)), length - 1);
    const int64_t high = std::min(low + 1, length - 1);
    const Work weight = low == high ? 0 : std::max<Work>(x, 0) - static_cast<Work>(low);
    samples_.push_back({low * stride, high * stride, 1 - weight, weight});
  }

  int64_t per_bin_ = 0;
  std::vector<Sample> samples_;
  std::vector<size_t> bin_ends_;
};

}  // namespace npu
