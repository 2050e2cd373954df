#include "reference/ops/normalization/standardization.h"

#include <utility>

namespace opcert {
namespace {

// Of the root, the quotient and the subtraction of the mean, in epsilons.
constexpr Real kLaterRoundings = 8;

bool is_surely_nan(const Bounded& x) { return x.may_be_nan && !x.has_numbers(); }

// The relative error of a mean of `count` terms, each of which takes a few steps of its own.
Real growth(size_t count, const Arithmetic& steps, const FloatFormat& accumulator) {
  const auto per_rounding = [](const FloatFormat& format) {
    return std::log1p(static_cast<double>(format.epsilon()));
  };
  return std::expm1(static_cast<double>(count) * per_rounding(accumulator) +
                    4 * per_rounding(steps.format()));
}

// The mean and the variance about it, or about zero.
std::pair<Bounded, Bounded> statistics(std::span<const Bounded> x, bool centered, const Arithmetic& steps,
                                       const FloatFormat& accumulator) {
  const auto mean_of = [&](const auto& term) {
    Real sum = 0;
    for (const Bounded& number : x) sum += term(number);
    return sum / x.size();
  };
  const auto squared = [](Real number) { return number * number; };
  const Real mean = centered ? mean_of([](const Bounded& n) { return n.value; }) : 0;
  const Real variance = mean_of([&](const Bounded& n) { return squared(n.value - mean); });
  if (std::ranges::any_of(x, is_surely_nan)) return {Bounded::exactly(mean), Bounded::exactly(kNaN)};

  const Real g = growth(x.size(), steps, accumulator);
  const Real underflow = std::max(steps.format().smallest_normal(), accumulator.smallest_normal());
  const Real size = mean_of([](const Bounded& n) { return n.magnitude(); });
  const Real squares = mean_of([&](const Bounded& n) { return squared(n.magnitude()); });
  // Neither the mean nor the standard deviation moves further than this when the numbers are in doubt.
  const Real shift = std::sqrt(mean_of([&](const Bounded& n) { return squared(n.radius()); }));
  const auto square_fits = [&](const Bounded& n) {
    return (1 + g) * squared(std::max(n.magnitude(), std::fabs(n.value - mean))) <= steps.format().largest();
  };
  const Bounded mean_range =
      centered ? Bounded::around(mean, g * size + shift + 2 * underflow) : Bounded::exactly(0);
  if (std::isfinite(shift) && (1 + g) * squares * x.size() <= accumulator.largest() &&
      std::ranges::all_of(x, square_fits)) {
    const Real error =
        (centered ? 3 : 1) * g * squares + shift * (2 * std::sqrt(variance) + shift) + 2 * underflow;
    return {mean_range, Bounded::around(variance, error)};
  }
  const bool mean_fits =
      std::isfinite(shift) &&
      2 * (1 + g) * size * x.size() <= std::min(accumulator.largest(), steps.format().largest());
  return {mean_fits ? mean_range : Bounded::anything(mean), Bounded::anything(variance)};
}

}  // namespace

Standardization Standardization::of(std::span<const Bounded> x, Real epsilon, const Arithmetic& steps,
                                    const FloatFormat& accumulator) {
  const auto [mean, variance] = statistics(x, true, steps, accumulator);
  Standardization result(mean, variance, epsilon, steps);
  // The bound of a computed mean already has room for folding it.
  result.mean_error_ = mean.radius();
  return result;
}

Standardization Standardization::about_zero(std::span<const Bounded> x, Real epsilon,
                                            const Arithmetic& steps) {
  const auto [mean, variance] = statistics(x, false, steps, steps.accumulator());
  return {mean, variance, epsilon, steps};
}

Standardization::Standardization(const Bounded& mean, const Bounded& variance, Real epsilon,
                                 const Arithmetic& steps)
    : steps_(&steps), mean_(mean), variance_(variance), inverse_(1 / std::sqrt(variance.value + epsilon)) {
  const FloatFormat& format = steps.format();
  // The folded form rounds three numbers of the size of the mean.
  mean_error_ = mean.radius() + 3 * format.epsilon() * std::fabs(mean.value) + format.smallest_normal();
  const Real size = variance.magnitude() + std::fabs(epsilon);
  const Real least = variance.low + epsilon - format.epsilon() * size - 2 * format.smallest_normal();
  const bool is_bounded = variance.is_finite() && mean.is_finite() && least > 0 && size < format.largest() &&
                          mean.magnitude() < format.largest();
  largest_inverse_ = is_bounded ? (1 + kLaterRoundings * format.epsilon()) / std::sqrt(least) : kInfinity;
}

Bounded Standardization::inverse_deviation() const {
  if (is_surely_nan(variance_)) return variance_;
  if (largest_inverse_ == kInfinity) return Bounded::anything(inverse_);
  return Bounded::around(inverse_, largest_inverse_ - inverse_ + steps_->format().ulp(inverse_));
}

Bounded Standardization::apply(const Arithmetic& output, const Bounded& x, const Bounded& scale,
                               const Bounded& bias) const {
  const Real deviation = x.value - mean_.value;
  const Real value = deviation * inverse_ * scale.value + bias.value;
  if (is_surely_nan(x) || is_surely_nan(mean_) || is_surely_nan(variance_) || is_surely_nan(scale) ||
      is_surely_nan(bias))
    return Bounded::exactly(kNaN);
  if (largest_inverse_ == kInfinity || !scale.is_finite() || !bias.is_finite())
    return Bounded::anything(value);

  const FloatFormat& steps = steps_->format();
  const FloatFormat& format = output.format();
  const Real largest_scale = std::fabs(scale.value) + scale.radius();
  const Real factor = largest_inverse_ * largest_scale;
  const auto fits_steps = [&](Real size) {
    return 2 * std::max({size, factor * size, factor}) + bias.magnitude() <= steps.largest();
  };
  if (!x.is_finite()) {
    const bool keeps_sign =
        scale.is_point() && std::fabs(scale.value) * std::min<Real>(inverse_ / 2, 1) >=
                                std::max(steps.smallest_normal(), format.smallest_normal());
    return x.is_point() && keeps_sign && fits_steps(mean_.magnitude()) ? Bounded::exactly(value)
                                                                       : Bounded::anything(value);
  }

  const Real operands = x.magnitude() + mean_.magnitude();
  const Real largest_z =
      (std::fabs(deviation) + x.radius() + mean_error_) * largest_inverse_ * (1 + 2 * format.epsilon());
  if (!fits_steps(operands) || largest_z * std::max<Real>(largest_scale, 1) > format.largest())
    return Bounded::anything(value);
  // The standardised value, the folded factor, the scale beside the deviation, or a product may underflow.
  const Real underflow = format.smallest_normal() * (largest_scale + 1) +
                         steps.smallest_normal() * (operands + largest_z + largest_inverse_);
  const Real scaled = std::fabs(deviation * inverse_ * scale.value);
  const Real error = largest_z * largest_scale - scaled +
                     2 * std::max(format.epsilon(), steps.epsilon()) * bias.magnitude() + bias.radius() +
                     underflow;
  Bounded result = Bounded::around(value, error + format.ulp(value));
  result.term_size = static_cast<double>(factor * operands + bias.magnitude());
  return output.finish(result);
}

}  // namespace opcert
