#include "reference/accuracy/tolerance.h"

#include <algorithm>

namespace opcert {
namespace {

// A stored float, and how far a right result may lie from it.
struct Spread {
  Real size;
  Real radius;
};

// False if no tolerance can say what is acceptable.
bool collect(const Expected& stored, const Expected& other, std::vector<Spread>& spreads) {
  if (other.has_free_shape() || other.type() != stored.type() || other.shape() != stored.shape())
    return false;
  for (int64_t i = 0; i < stored.size(); ++i) {
    const bool same =
        other.is_exact(i) && same_element(stored.type(), stored.nominal().raw(i), other.nominal().raw(i));
    if (!is_float(stored.type())) {
      if (!same) return false;
      continue;
    }
    const Real value = stored.nominal().real(i);
    const Bounded range = other.number(i);
    if (std::isfinite(value) && range.is_finite()) {
      spreads.push_back({std::fabs(value), std::max(value - range.low, range.high - value)});
    } else if (!same) {
      return false;
    }
  }
  return true;
}

bool collect(const ExpectedValues& stored, const ExpectedValues& other, std::vector<Spread>& spreads) {
  return std::ranges::equal(stored, other, [&](const ExpectedValue& a, const ExpectedValue& b) {
    return a.kind == b.kind && (a.kind == ValueKind::tensor ? collect(a.tensor, b.tensor, spreads)
                                                            : collect(a.items, b.items, spreads));
  });
}

}  // namespace

std::optional<Criterion> covering_tolerance(const std::vector<const ExpectedValues*>& expectations) {
  std::vector<Spread> spreads;
  for (const ExpectedValues* expectation : expectations) {
    if (!collect(*expectations[0], *expectation, spreads)) return std::nullopt;
  }
  std::vector<Real> sizes;
  for (const Spread& spread : spreads) {
    if (spread.size > 0) sizes.push_back(spread.size);
  }
  // Outputs that are all zero have no size of their own to be compared with.
  if (sizes.empty()) sizes.push_back(0x1p-7L);
  const auto median = sizes.begin() + std::ssize(sizes) / 2;
  std::ranges::nth_element(sizes, median);

  std::optional<Criterion> best;
  Real tightest = *median / 8;
  for (int exponent = -54; exponent <= -4; exponent += 2) {
    const Real rtol = exponent == -54 ? 0 : power_of_two(exponent);
    Real atol = 0;
    for (const Spread& spread : spreads) atol = std::max(atol, spread.radius - rtol * spread.size);
    if (atol + rtol * *median >= tightest) continue;
    tightest = atol + rtol * *median;
    // Rounded up, so that a runner's own arithmetic cannot land just outside.
    best = {Criterion::Kind::tolerance, static_cast<double>(rtol),
            atol == 0 ? 0 : std::nextafter(static_cast<double>(atol * 1.0625L), 1e300)};
  }
  return best;
}

}  // namespace opcert
