#include "device/kernels/host/sampling/sample_taps.h"

#include <algorithm>
#include <cmath>

#include "device/kernels/image/cubic_weight.h"

namespace npu {
namespace {

constexpr double kGridCubicCoefficient = -0.75;

}  // namespace

SampleTaps::SampleTaps(const Sampler& sampler, Dims lengths)
    : sampler_(sampler), lengths_(std::move(lengths)) {}

void SampleTaps::clear() {
  taps_.clear();
  bounds_.resize(1);
}

void SampleTaps::add(std::span<const double> location) {
  const size_t first = taps_.size();
  taps_.emplace_back();
  for (size_t axis = 0; axis < lengths_.size(); ++axis) {
    const int64_t length = lengths_[axis];
    filter_axis(location[axis], length);
    // Each tap so far makes way for one with each tap of this axis. From the back, that can be done in place.
    const size_t count = taps_.size() - first;
    taps_.resize(first + count * axis_taps_.size());
    size_t at = taps_.size();
    for (size_t i = count; at > first;) {
      const Tap outer = taps_[first + --i];
      for (const Tap& inner : axis_taps_)
        taps_[--at] = {outer.offset * length + inner.offset, outer.weight * inner.weight};
    }
  }
  bounds_.push_back(taps_.size());
}

void SampleTaps::filter_axis(double coordinate, int64_t length) {
  // No filter reaches the image from further away than this.
  constexpr double kReach = 3;
  if (sampler_.padding == SamplePadding::reflection) {
    coordinate = std::fmod(coordinate, static_cast<double>(mirror_period(length)));
  } else {
    coordinate = std::clamp(coordinate, -kReach, static_cast<double>(length) + kReach);
  }
  if (std::isnan(coordinate)) coordinate = -kReach;

  axis_taps_.clear();
  if (sampler_.filter == SampleFilter::nearest) return add_axis_tap(std::llrint(coordinate), length, 1);
  const double below = std::floor(coordinate);
  const double fraction = coordinate - below;
  const auto index = static_cast<int64_t>(below);
  if (sampler_.filter == SampleFilter::linear) {
    add_axis_tap(index, length, 1 - fraction);
    add_axis_tap(index + 1, length, fraction);
  } else {
    for (int step = -1; step <= 2; ++step)
      add_axis_tap(index + step, length, cubic_weight(kGridCubicCoefficient, std::abs(step - fraction)));
  }
}

// Taps on the same pixel are merged, so that a sample never has more taps than the image has pixels.
void SampleTaps::add_axis_tap(int64_t index, int64_t length, double weight) {
  if (weight == 0) return;
  if (index < 0 || index >= length) {
    if (sampler_.padding == SamplePadding::zeros) return;
    if (sampler_.padding == SamplePadding::reflection) {
      const int64_t period = mirror_period(length);
      index = (index % period + period) % period;
      if (index >= length) index = period - index - (sampler_.align_corners ? 0 : 1);
    }
    index = std::clamp<int64_t>(index, 0, length - 1);
  }
  for (Tap& tap : axis_taps_) {
    if (tap.offset != index) continue;
    tap.weight += weight;
    return;
  }
  axis_taps_.push_back({index, weight});
}

int64_t SampleTaps::mirror_period(int64_t length) const {
  return 2 * (sampler_.align_corners && length > 1 ? length - 1 : length);
}

}  // namespace npu
