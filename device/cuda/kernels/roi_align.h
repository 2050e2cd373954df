#pragma once

#include <cmath>

#include "device/cuda/kernels/divisor.h"
#include "device/cuda/kernels/numbers.h"

namespace npu::cuda {

// The lanes of NC1HWC0 for every type that ROIAlign takes.
inline constexpr int kChannelsPerBlock = 16;
// So that a position in the image, however it is rounded, fits an int32_t.
inline constexpr int64_t kLongestImageAxis = int64_t{1} << 30;

// How a box's corners become cells of the image.
struct BoxRules {
  float scale;
  float shift;
  float end_growth;
  bool has_minimum_size;
  // 0 is adaptive.
  int32_t samples;
};

// The two pixels beside a sample along one axis, and the weight of the second.
template <class Work>
struct Neighbours {
  int32_t low, high;
  Work weight;
};

// The samples of one bin along one axis.
template <class Work>
class BinSamples {
 public:
  NPU_ANYWHERE BinSamples(const BoxRules& rules, Work from, Work to, int64_t bins, int64_t bin,
                          int32_t length)
      : length_(length) {
    const Work start = from * rules.scale - rules.shift;
    const Work size = to * rules.scale + rules.end_growth - rules.shift - start;
    size_ = (rules.has_minimum_size ? greater<Work>(size, 1) : size) / static_cast<Work>(bins);
    start_ = start + static_cast<Work>(bin) * size_;
    const Work wanted = rules.samples > 0 ? static_cast<Work>(rules.samples) : std::ceil(size_);
    if (wanted >= 1 && std::isfinite(start + size_))
      count_ = static_cast<uint32_t>(lesser<Work>(wanted, 0x1p31));
  }

  // With those outside the image.
  NPU_ANYWHERE uint32_t count() const { return count_; }

  // Calls `visit` with the Neighbours of each sample that is inside the image.
  template <class Visit>
  NPU_ANYWHERE void for_each(const Visit& visit) const {
    for (uint32_t k = skippable(); k < count_; ++k) {
      const Work x = position(k);
      if (x >= -1 && x <= static_cast<Work>(length_)) {
        const Work inside = greater<Work>(x, 0);
        const int32_t low = lesser(static_cast<int32_t>(inside), length_ - 1);
        const int32_t high = lesser(low + 1, length_ - 1);
        visit(Neighbours<Work>{low, high, low == high ? 0 : inside - static_cast<Work>(low)});
      } else if (size_ > 0 && !(x < -1)) {
        return;
      }
    }
  }

 private:
  NPU_ANYWHERE Work position(uint32_t k) const {
    return start_ + (static_cast<Work>(k) + Work{0.5}) * size_ / static_cast<Work>(count_);
  }

  // A box may be vastly larger than the image, so nearly all samples before the image are skipped by
  // bisection.
  NPU_ANYWHERE uint32_t skippable() const {
    constexpr uint32_t kWorthWalking = 8;
    uint32_t low = 0;
    for (uint32_t high = start_ < -1 && size_ > 0 ? count_ : 0; high - low > kWorthWalking;) {
      const uint32_t middle = low + (high - low) / 2;
      if (position(middle) < -1) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  int32_t length_;
  Work start_;
  Work size_;
  uint32_t count_ = 0;
};

// A thread pools one bin for one pack of channels. Neighbouring threads take the packs of one pixel and then
// the next bin, so a warp reads whole pixels of NC1HWC0 and writes runs of NCHW.
template <class T>
struct RoiAlignKernel {
  using Work = Working<T>;
  static constexpr int kLanes = kLanesOf<T>;
  static constexpr int kPacksPerPixel = kChannelsPerBlock / kLanes;
  using Values = Lanes<Work, kLanes>;

  const T* features;
  const Work* boxes;
  T* output;
  int64_t threads;
  int64_t images, channels;
  int32_t height, width;
  Divisor channel_blocks, pooled_height, pooled_width;
  BoxRules rules;
  bool takes_maximum;

  NPU_ANYWHERE void operator()(Thread thread) const {
    const int64_t index = thread.in_grid();
    if (index >= threads) return;
    const auto [rows, column] = pooled_width.divide(index / kPacksPerPixel);
    const auto [planes, row] = pooled_height.divide(rows);
    const auto [box, block] = channel_blocks.divide(planes);
    const int lane = static_cast<int>(thread.in_block % kPacksPerPixel) * kLanes;
    const int64_t channel = block * kChannelsPerBlock + lane;
    if (channel >= channels) return;

    const Values pooled = pool_box(boxes + 5 * box, block, lane, row, column);
    const int64_t bins = pooled_height.value * pooled_width.value;
    T* bin = output + (box * channels + channel) * bins + row * pooled_width.value + column;
    NPU_UNROLL
    for (int i = 0; i < kLanes; ++i) {
      if (channel + i < channels) store(bin + i * bins, narrow<T>(pooled.at[i]));
    }
  }

  NPU_ANYWHERE Values pool_box(const Work* box, int64_t block, int lane, int64_t row, int64_t column) const {
    const Work image = load(box);
    const BinSamples<Work> xs(rules, load(box + 1), load(box + 3), pooled_width.value, column, width);
    const BinSamples<Work> ys(rules, load(box + 2), load(box + 4), pooled_height.value, row, height);
    if (!(image > -1 && image < static_cast<Work>(images))) return {};
    const int64_t plane = static_cast<int64_t>(image) * channel_blocks.value + block;
    return pool_bin(features + plane * height * width * kChannelsPerBlock + lane, ys, xs);
  }

  NPU_ANYWHERE Values pool_bin(const T* plane, const BinSamples<Work>& ys, const BinSamples<Work>& xs) const {
    Values pooled{};
    uint64_t taken = 0;
    ys.for_each([&](const Neighbours<Work>& y) {
      const T* upper = plane + int64_t{y.low} * width * kChannelsPerBlock;
      const T* lower = plane + int64_t{y.high} * width * kChannelsPerBlock;
      xs.for_each([&](const Neighbours<Work>& x) {
        add(pooled, blend(along_row(upper, x), along_row(lower, x), y.weight), taken++ == 0);
      });
    });
    if (taken == 0) return pooled;
    // A sample outside the image is worth 0, and counts.
    const uint64_t count = uint64_t{ys.count()} * xs.count();
    if (takes_maximum) {
      if (taken < count) add(pooled, {}, false);
      return pooled;
    }
    NPU_UNROLL
    for (int i = 0; i < kLanes; ++i) pooled.at[i] /= static_cast<Work>(count);
    return pooled;
  }

  NPU_ANYWHERE void add(Values& pooled, const Values& sample, bool is_first) const {
    NPU_UNROLL
    for (int i = 0; i < kLanes; ++i) {
      const Work value = sample.at[i];
      if (!takes_maximum) {
        pooled.at[i] += value;
      } else if (is_first || value > pooled.at[i] || std::isnan(value)) {
        pooled.at[i] = value;
      }
    }
  }

  static NPU_ANYWHERE Values along_row(const T* row, const Neighbours<Work>& x) {
    return blend(pixel(row, x.low), pixel(row, x.high), x.weight);
  }

  // The launcher allocates the features, so every pack of them is aligned.
  static NPU_ANYWHERE Values pixel(const T* row, int32_t column) {
    const Pack<T> stored = load_words<kPackBytes, kLanes>(row + int64_t{column} * kChannelsPerBlock);
    Values values;
    NPU_UNROLL
    for (int i = 0; i < kLanes; ++i) values.at[i] = widen(stored.at[i]);
    return values;
  }

  static NPU_ANYWHERE Values blend(const Values& low, const Values& high, Work weight) {
    Values values;
    NPU_UNROLL
    for (int i = 0; i < kLanes; ++i) values.at[i] = std::fma(low.at[i], 1 - weight, high.at[i] * weight);
    return values;
  }
};

}  // namespace npu::cuda
