#include "reference/ops/image/filter.h"

#include <algorithm>
#include <array>

#include "reference/accuracy/interpolation.h"

namespace opcert {
namespace {

using Trouble = Blend::Trouble;

// With a position in more doubt than this, in pixels, nearly any result would pass.
constexpr Real kMaxDoubt = 4;
constexpr Real kSmallestTotalWeight = 0x1p-10L;

int64_t mirror_period(int64_t length, Border border) {
  return border == Border::mirror_at_edges ? 2 * length : std::max<int64_t>(2 * length - 2, 1);
}

bool mirrors(Border border) {
  return border == Border::mirror_at_centres || border == Border::mirror_at_edges;
}

// The weights of one pixel: at the true position, and at both ends of its doubt.
struct Candidate {
  int64_t pixel;
  Real distance;
  std::array<Real, 3> weights;
};

std::vector<Candidate> candidates_around(const Spot& spot, const FilterKernel& kernel, int64_t length,
                                         Border border) {
  const auto first = static_cast<int64_t>(std::floor(spot.low - kernel.reach()));
  const auto last = static_cast<int64_t>(std::ceil(spot.high + kernel.reach()));
  std::vector<Candidate> candidates;
  candidates.reserve(last - first + 1);
  for (int64_t i = first; i <= last; ++i) {
    const int64_t pixel = pixel_at(i, length, border);
    if (pixel == kNoPixel && border == Border::exclude) continue;
    candidates.push_back(
        {pixel,
         std::max({spot.low - i, i - spot.high, Real{0}}),
         {kernel.weight(spot.x - i), kernel.weight(spot.low - i), kernel.weight(spot.high - i)}});
  }
  return candidates;
}

// Makes each set of weights add up to one. Returns the sum that was smallest.
Real normalize(std::vector<Candidate>& candidates) {
  Real smallest = kInfinity;
  for (size_t set = 0; set < 3; ++set) {
    Real total = 0;
    for (const Candidate& candidate : candidates) total += candidate.weights[set];
    smallest = std::min(smallest, total);
    if (total == 0) continue;
    for (Candidate& candidate : candidates) candidate.weights[set] /= total;
  }
  return smallest;
}

// Summation by parts: the result moves by at most this times the largest step between neighbours.
Real weight_moved(const std::vector<Candidate>& candidates, size_t set) {
  Real carried = 0;
  Real moved = 0;
  for (const Candidate& candidate : candidates) {
    carried += candidate.weights[set] - candidate.weights[0];
    moved += std::fabs(carried);
  }
  return moved;
}

// A power of two that divides every step in working out the weights; 0 if one of them may round.
Real quantum_of_weights(const Spot& spot, const FilterKernel& kernel, Real total, const FloatFormat& format) {
  if (spot.low != spot.high || !is_power_of_two(kernel.stretch) || !is_power_of_two(total)) return 0;
  Real step = std::min<Real>(quantum(spot.x), 1) / kernel.stretch;
  // The terms of the cubic reach 32 times its coefficient.
  if (kernel.cubic) step *= step * step * std::min<Real>(quantum(kernel.cubic_a), 1) / 32;
  const Real largest = std::max({Real{1}, total, kernel.cubic ? std::fabs(kernel.cubic_a) : 0});
  return step >= format.epsilon() * largest ? step / std::max<Real>(total, 1) : 0;
}

// In epsilons. The terms of the cubic are several times larger than their sum.
Real error_of_a_weight(const FilterKernel& kernel) {
  return kernel.cubic ? 16 * std::max<Real>(std::fabs(kernel.cubic_a), 1) : 4;
}

// A port may move a position outside the axis onto its edge, and read the pixels around that.
void watch_the_edge(Filter& filter, Real x, Real reach, int64_t length) {
  if (0 <= x && x <= length - 1) return;
  for (int64_t i = 0; i <= reach && i < length; ++i)
    filter.taps.push_back({x < 0 ? i : length - 1 - i, 0, false, false});
}

}  // namespace

int64_t pixel_at(int64_t i, int64_t length, Border border) {
  if (0 <= i && i < length) return i;
  if (border == Border::replicate) return i < 0 ? 0 : length - 1;
  if (!mirrors(border)) return kNoPixel;
  const int64_t period = mirror_period(length, border);
  const int64_t phase = (i % period + period) % period;
  return phase < length ? phase : period - phase - (border == Border::mirror_at_edges ? 1 : 0);
}

Spot near_the_axis(Real x, Real doubt, Real reach, int64_t length, Border border) {
  if (mirrors(border)) {
    // Two periods, so that even pixels stay even.
    x = std::fmod(x, 2 * mirror_period(length, border));
    return {x, x - doubt, x + doubt};
  }
  // Not whole: a port spreads rounded weights even over copies of one pixel.
  const Real margin = std::ceil(reach) + 1.4L;
  const auto near = [&](Real position) { return std::clamp<Real>(position, -margin, length - 1 + margin); };
  return {near(x), near(x - doubt), near(x + doubt)};
}

Real FilterKernel::weight(Real distance) const {
  const Real s = std::fabs(distance) / stretch;
  if (!cubic) return std::max<Real>(1 - s, 0);
  // Equation 4 of Keys' paper, factored so that its zeros are exact.
  if (s < 1) return (1 - s) * (1 + s - (cubic_a + 2) * s * s);
  return s < 2 ? cubic_a * (s - 1) * (s - 2) * (s - 2) : 0;
}

void Blender::add(const Tap& tap, const Blend& pixel) {
  if (tap.weight != 0) sum_.value += tap.weight * pixel.value;
  if (pixel.trouble != Trouble::none) {
    sum_.trouble = std::max(sum_.trouble, tap.surely_counts ? pixel.trouble : Trouble::open);
    return;
  }
  if (!tap.counts) return;
  const auto weight = static_cast<double>(std::fabs(tap.weight));
  sum_.size += weight * pixel.size;
  sum_.drift += weight * pixel.drift;
  sum_.peak = std::max(sum_.peak, pixel.peak);
  sum_.terms = std::max(sum_.terms, pixel.terms);
  sum_.pixel_quantum = std::min(sum_.pixel_quantum, pixel.pixel_quantum);
  sum_.weight_quantum = std::min(sum_.weight_quantum, pixel.weight_quantum);
  largest_size_ = std::max(largest_size_, pixel.size);
  largest_drift_ = std::max(largest_drift_, pixel.drift);
  total_size_ += pixel.size + pixel.drift;
  if (started_) slope_ = std::max(slope_, static_cast<double>(std::fabs(pixel.value - previous_)));
  started_ = true;
  previous_ = pixel.value;
}

Blend Blender::result() const {
  Blend blend = sum_;
  if (filter_.is_lerp) blend.size = largest_size_;
  blend.drift += filter_.shift * (slope_ + 2 * largest_drift_) + filter_.weight_error * total_size_;
  blend.terms *= filter_.terms;
  // A port may give half the weight to each of two copies of the last pixel.
  blend.weight_quantum *= std::min(filter_.quantum, 0.5);
  if (filter_.undetermined) blend.trouble = Trouble::open;
  return blend;
}

Interpolation::Interpolation(const Expected& data, const Arithmetic& arithmetic)
    : arithmetic_(arithmetic), pixels_(data.size()) {
  for (int64_t i = 0; i < data.size(); ++i) {
    const Bounded number = data.number(i);
    Blend& pixel = pixels_[i];
    pixel.value = number.value;
    const Real radius = number.radius();
    // A difference of two larger ones may overflow.
    if (const Real size = std::fabs(number.value) + radius; size <= arithmetic.format().largest() / 2) {
      pixel.size = pixel.peak = static_cast<double>(size);
      pixel.drift = static_cast<double>(radius);
      pixel.pixel_quantum = static_cast<double>(quantum(number.value));
    } else {
      pixel.trouble = number.has_numbers() ? Trouble::open : Trouble::nan;
      has_trouble_ = true;
    }
  }
}

// That of the coordinates, but a port that sums in float has no use for finer weights.
const FloatFormat& Interpolation::weight_format() const {
  const FloatFormat& single = float_format(ElementType::float32);
  const bool too_fine =
      coordinates().epsilon() < single.epsilon() && arithmetic_.accumulator().epsilon() >= single.epsilon();
  return too_fine ? single : coordinates();
}

Filter Interpolation::filter(const FilterKernel& kernel, Real x, Real doubt, int64_t length,
                             Border border) const {
  Spot spot = near_the_axis(x, doubt, kernel.reach(), length, border);
  Filter filter{.is_lerp = !kernel.cubic && kernel.stretch == 1,
                .undetermined = !(spot.high - spot.low <= 2 * kMaxDoubt)};
  if (filter.undetermined) spot.low = spot.high = spot.x;
  std::vector<Candidate> candidates = candidates_around(spot, kernel, length, border);
  const Real total = normalize(candidates);
  filter.undetermined |= total < kSmallestTotalWeight;
  filter.shift = static_cast<double>(std::max(weight_moved(candidates, 1), weight_moved(candidates, 2)));
  filter.quantum = static_cast<double>(quantum_of_weights(spot, kernel, total, weight_format()));
  if (filter.quantum == 0) {
    filter.weight_error = static_cast<double>(error_of_a_weight(kernel) * weight_format().epsilon() /
                                              std::clamp<Real>(total, kSmallestTotalWeight, 1));
  }

  filter.taps.reserve(candidates.size());
  for (const auto& [pixel, distance, weights] : candidates) {
    const auto [least, most] = std::ranges::minmax(weights);
    const bool has_weight = least != 0 || most != 0 || distance == 0;
    // A rounded polynomial misses its zeros.
    const bool counts = has_weight || (filter.quantum == 0 && distance <= kernel.reach());
    filter.terms += has_weight ? 1 : 0;
    if (counts || has_trouble_) {
      filter.taps.push_back(
          {pixel, weights[0], counts, least > filter.weight_error || most < -filter.weight_error});
    }
  }
  if (has_trouble_ && !mirrors(border)) watch_the_edge(filter, spot.x, kernel.reach(), length);
  if (filter.terms == 1 && filter.quantum != 0) filter.quantum = 1;
  return filter;
}

Bounded Interpolation::bound(const Blend& blend) const {
  if (blend.trouble == Trouble::nan) return Bounded::exactly(kNaN);
  // A port may add up its terms before it divides by the sum of the weights.
  if (blend.trouble == Trouble::open ||
      Real{blend.peak} * blend.terms > arithmetic_.accumulator().largest()) {
    return Bounded::anything(blend.value);
  }
  Real drift = blend.drift;
  // The products of the axes' weights may round in the coordinate type, and underflow in the tensor's.
  if (blend.weight_quantum < weight_format().epsilon()) drift += 4 * weight_format().epsilon() * blend.size;
  const Real normal =
      std::max(arithmetic_.format().smallest_normal(), arithmetic_.multiplier_inputs().smallest_normal());
  if (blend.weight_quantum < normal) drift += blend.terms * normal * blend.peak;

  MeanOfSamples one(arithmetic_);
  one.add({.value = blend.value,
           .taps = static_cast<int>(std::clamp(blend.terms, 1.0, 0x1p30)),
           .largest = blend.size,
           .drift = drift,
           .weight_quantum = blend.weight_quantum,
           .pixel_quantum = blend.pixel_quantum});
  return one.over(1);
}

Bounded as_whole_number(const Bounded& real) {
  if (!real.is_finite()) return Bounded::anything(0);
  return {.value = std::trunc(real.value),
          .low = std::floor(real.low),
          .high = std::max(std::trunc(real.high), std::floor(real.high + 0.5L))};
}

bool fits_integer_type(const Bounded& whole, ElementType type) {
  // An error that leaves the result above -1 is truncated to 0, so it does not overflow.
  const Real slack = is_signed_integer(type) || whole.value < 0 ? 0 : 1;
  return whole.low + slack >= lowest_of(type) && whole.high <= highest_of(type);
}

}  // namespace opcert
