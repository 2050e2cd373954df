#include "conformance/cases/conversion/ties.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace opcert {

Real float_or_tie(ElementType type, Real limit, Random& random) {
  const FloatFormat& format = float_format(type);
  const Real largest = format.round(std::min(format.largest(), limit), Rounding::down);
  const int highest = std::ilogb(largest);
  // Half are spread over all exponents, and half lie where every source type has digits to spare.
  const int lowest = random.below(2) == 0 ? std::ilogb(format.smallest_subnormal())
                                          : std::max(-2, std::ilogb(format.smallest_subnormal()));
  const auto exponent = static_cast<int>(random.between(lowest, highest));
  Real size = std::min(largest, format.round((1 + random.unit()) * power_of_two(exponent), Rounding::down));
  if (random.below(6) == 0)
    size = std::array{largest, largest, Real{0}, format.smallest_subnormal()}[random.below(4)];
  if (random.below(4) != 0) size += format.ulp(size) / 2;
  if (random.below(12) == 0 && 2 * largest < limit) size = largest * (1 + random.unit() / 4);
  return size * random.sign();
}

}  // namespace opcert
