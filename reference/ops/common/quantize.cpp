#include "reference/ops/common/quantize.h"

namespace opcert {

Bounded quantized(const Bounded& real, Integer zero_point, ElementType type) {
  const auto stored = [&](Real x) {
    return std::clamp<Real>(std::rint(x) + static_cast<Real>(zero_point), lowest_of(type), highest_of(type));
  };
  if (real.may_be_nan) return Bounded::anything(std::isnan(real.value) ? 0 : stored(real.value));
  // A port may add the zero point in float before it rounds, which errs by an ULP of that sum.
  const Real slack = real.low == real.high ? 0 : 0x1p-23L * std::fabs(static_cast<Real>(zero_point));
  return {.value = stored(real.value), .low = stored(real.low - slack), .high = stored(real.high + slack)};
}

Number rescaled(Integer sum, const Number& first_scale, const Number& second_scale,
                const Number& output_scale) {
  const Number total(first_scale.arithmetic(), static_cast<Real>(sum));
  const Number product = first_scale * second_scale;
  return either(total * (product / output_scale), total * product / output_scale);
}

}  // namespace opcert
