#include "reference/accuracy/interpolation.h"

#include <algorithm>

#include "reference/accuracy/error_terms.h"

namespace opcert {

void MeanOfSamples::add(const Sample& sample) {
  total_.value += sample.value;
  total_.taps += sample.taps;
  total_.largest += sample.largest;
  total_.drift += sample.drift;
  total_.weight_quantum = std::min(total_.weight_quantum, sample.weight_quantum);
  total_.pixel_quantum = std::min(total_.pixel_quantum, sample.pixel_quantum);
}

// Every partial result is then a small whole multiple of one power of two, so no step rounds. The factor
// of two is for the differences in a + t * (b - a).
bool MeanOfSamples::is_exact_by_construction(Real count) const {
  if (total_.drift != 0 || total_.weight_quantum == 0 || !is_power_of_two(count)) return false;
  const Real step = total_.weight_quantum * total_.pixel_quantum;
  const auto fits = [&](const FloatFormat* format) {
    return total_.largest * format->epsilon() <= step && 2 * total_.largest <= format->largest() &&
           std::min(step, total_.weight_quantum) / count >= format->smallest_normal();
  };
  return fits(&arithmetic_.format()) && fits(&arithmetic_.accumulator()) &&
         fits(&arithmetic_.multiplier_inputs());
}

Bounded MeanOfSamples::over(int64_t count) const {
  const auto divisor = static_cast<Real>(count);
  const Real mean = total_.value / divisor;
  if (total_.taps == 0 || is_exact_by_construction(divisor)) return Bounded::exactly(mean);

  const FloatFormat& accumulator = arithmetic_.accumulator();
  const FloatFormat& multiplier = arithmetic_.multiplier_inputs();
  const double roundings = total_.taps + 4;
  Real growth = std::expm1(roundings * std::log1p(static_cast<double>(accumulator.epsilon())));
  if (multiplier.epsilon() > accumulator.epsilon()) growth += 2 * multiplier.epsilon();
  const Real size = total_.largest / divisor;
  if ((1 + growth) * std::max(total_.largest, 2 * size) > accumulator.largest() ||
      size > multiplier.largest()) {
    return Bounded::anything(mean);
  }

  const Real underflow = roundings * lost_to_underflow(arithmetic_, accumulator) +
                         std::max(lost_to_underflow(arithmetic_, arithmetic_.format()),
                                  lost_to_underflow(arithmetic_, multiplier));
  const Real error = growth * size + total_.drift / divisor + underflow;
  if (!std::isfinite(error)) return Bounded::anything(mean);
  Bounded result = Bounded::around(mean, error + arithmetic_.format().ulp(mean));
  result.term_size = static_cast<double>(size);
  return arithmetic_.finish(result);
}

}  // namespace opcert
