#include "reference/ops/indexing/scatter_reduction.h"

#include <algorithm>
#include <cmath>
#include <complex>

#include "reference/accuracy/number.h"
#include "reference/accuracy/sum.h"

namespace opcert {
namespace {

using enum ScatterReduction;

constexpr Rule kReduces{
    "A scatter with a reduction combines the element of the data with every update that names it, in any "
    "order."};
constexpr Rule kReducesBools{
    "By convention, add and max of bools are their disjunction, and mul and min their conjunction.",
    Standing::convention};

Bounded sum_in(const Arithmetic& arithmetic, const std::vector<Bounded>& terms) {
  Sum sum(arithmetic);
  for (const Bounded& term : terms) sum.add(term);
  return sum.total();
}

// The text stores each partial sum in the output, so a port need not use the accumulator that it declares.
Bounded sum_of(const Arithmetic& arithmetic, const std::vector<Bounded>& terms) {
  Bounded total = sum_in(arithmetic, terms);
  if (arithmetic.accumulator().epsilon() == arithmetic.format().epsilon()) return total;
  const Profile stepwise{.general = {.flush_to_zero = arithmetic.may_flush()}};
  total.include(sum_in(Arithmetic(stepwise, arithmetic.type()), terms));
  return total;
}

// Open if some order could overflow or underflow, and exact if none can round.
Bounded product_of(const Arithmetic& arithmetic, const std::vector<Bounded>& factors) {
  const FloatFormat& format = arithmetic.format();
  Bounded product = Bounded::exactly(1);
  Real largest_partial = 1;
  Real smallest_partial = 1;
  Real product_of_quanta = 1;
  bool finite = true;
  for (const Bounded& factor : factors) {
    if (!factor.has_numbers()) return factor;
    finite &= factor.is_finite();
    const auto [low, high] = std::minmax({product.low * factor.low, product.low * factor.high,
                                          product.high * factor.low, product.high * factor.high});
    product = {.value = product.value * factor.value, .low = low, .high = high};
    if (!finite || factor.magnitude() == 0) continue;
    largest_partial *= std::max<Real>(factor.magnitude(), 1);
    smallest_partial *=
        factor.includes(0) ? 0 : std::min<Real>({std::fabs(factor.low), std::fabs(factor.high), 1});
    product_of_quanta *= factor.is_point() ? quantum(factor.low) : 0;
  }
  const Real growth = std::expm1(static_cast<Real>(factors.size() - 1) * std::log1p(format.epsilon()));
  if (!finite || largest_partial * (1 + growth) > format.largest()) return Bounded::anything(product.value);
  if (smallest_partial * (1 - growth) < format.smallest_normal()) return Bounded::anything(product.value);
  if (product.magnitude() * format.epsilon() <= 2 * product_of_quanta) return product;
  product.low -= growth * std::fabs(product.low);
  product.high += growth * std::fabs(product.high);
  return product;
}

Bounded reduce_floats(const Arithmetic& arithmetic, ScatterReduction reduction, const Expected& operands) {
  // Two operands have only one order, and a tighter bound.
  if (operands.size() > 2 && reduction == add) return sum_of(arithmetic, operands.numbers());
  if (operands.size() > 2 && reduction == mul) return product_of(arithmetic, operands.numbers());
  const std::vector<Number> numbers = numbers_of(operands, arithmetic);
  if (reduction == add) return numbers[0] + numbers[1];
  if (reduction == mul) return numbers[0] * numbers[1];
  Number extreme = numbers[0];
  for (const Number& number : numbers)
    extreme = reduction == max ? opcert::max(extreme, number) : opcert::min(extreme, number);
  return extreme;
}

// Whether any order of adding or multiplying leaves the type's range.
bool may_overflow(ScatterReduction reduction, const Tensor& operands) {
  Real lowest = reduction == add ? 0 : 1;
  Real highest = lowest;
  for (const Real operand : operands.reals()) {
    const Real a = reduction == add ? lowest + operand : lowest * operand;
    const Real b = reduction == add ? highest + operand : highest * operand;
    lowest = std::min({lowest, a, b});
    highest = std::max({highest, a, b});
    if (lowest < lowest_of(operands.type()) || highest > highest_of(operands.type())) return true;
  }
  return false;
}

void reduce_integers(ScatterReduction reduction, const Expected& operands, Expected& result, int64_t target) {
  const Tensor& values = operands.nominal();
  Integer total = values.integer(0);
  for (int64_t i = 1; i < values.size(); ++i) {
    const Integer next = values.integer(i);
    if (reduction == add) total = static_cast<uint64_t>(total + next);
    if (reduction == mul) total = Integer{static_cast<uint64_t>(total) * static_cast<uint64_t>(next)};
    if (reduction == max) total = std::max(total, next);
    if (reduction == min) total = std::min(total, next);
  }
  Tensor wrapped(values.type(), {});
  wrapped.set_integer(0, total);
  result.set_raw(target, wrapped.raw(0));
  if (!operands.is_exact() || ((reduction == add || reduction == mul) && may_overflow(reduction, values)))
    result.leave_open(target);
}

// An element has no interval for each of its parts, so only whole numbers that no order rounds are judged.
void reduce_complex(ScatterReduction reduction, const Expected& operands, Expected& result, int64_t target) {
  const ElementType type = operands.type();
  std::complex<Real> total = reduction == add ? 0 : 1;
  Real size = total.real();
  bool whole = operands.is_exact();
  for (int64_t i = 0; i < operands.size(); ++i) {
    const auto [re, im] = complex_value(type, operands.nominal().raw(i));
    total = reduction == add ? total + std::complex(re, im) : total * std::complex(re, im);
    const Real own_size = std::max<Real>(std::fabs(re) + std::fabs(im), 1);
    size = reduction == add ? size + own_size : size * own_size;
    whole &= re == std::trunc(re) && im == std::trunc(im);
  }
  // The total with each sign that its zeros may have.
  const Real re = total.real();
  const Real im = total.imag();
  const Real other_re = re == 0 ? -re : re;
  const Real other_im = im == 0 ? -im : im;
  const ElementType part = type == ElementType::complex64 ? ElementType::float32 : ElementType::float64;
  const Expected forms = Tensor::unpack(
      type, {4}, Tensor::of(part, {8}, {re, im, other_re, im, re, other_im, other_re, other_im}).pack());
  result.copy(target, forms, 0);
  for (int64_t i = 1; i < forms.size() && (re == 0 || im == 0); ++i) result.also_accept(target, forms, i);
  if (!whole || size * float_format(type).epsilon() > 1) result.leave_open(target);
}

}  // namespace

void reduce_scattered(const Node& node, ScatterReduction reduction, const Expected& updates,
                      std::span<const int64_t> sources, Expected& result, int64_t target) {
  const ElementType type = result.type();
  Expected operands(type, {std::ssize(sources) + 1});
  operands.copy(0, result, target);
  for (int64_t i = 0; i < std::ssize(sources); ++i) operands.copy(i + 1, updates, sources[i]);

  result.set_rule(target, type == ElementType::boolean ? kReducesBools : kReduces);
  if (is_float(type)) {
    result.set(target, reduce_floats(node.arithmetic(type), reduction, operands));
  } else if (is_integer(type)) {
    reduce_integers(reduction, operands, result, target);
  } else if (type == ElementType::boolean) {
    reduce_integers(reduction == add || reduction == ScatterReduction::max ? ScatterReduction::max
                                                                           : ScatterReduction::min,
                    operands, result, target);
  } else if (type != ElementType::string && (reduction == add || reduction == mul)) {
    reduce_complex(reduction, operands, result, target);
  } else {
    node.mark_unfair("strings have no arithmetic, and complex numbers no order");
    result.leave_open(target);
  }
}

}  // namespace opcert
