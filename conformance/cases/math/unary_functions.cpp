#include <cmath>
#include <numbers>

#include "conformance/cases/common/elementwise_operands.h"

namespace opcert {
namespace {

constexpr Real kPi = std::numbers::pi_v<Real>;
constexpr Real kLn2 = std::numbers::ln2_v<Real>;

using DomainOf = FunctionDomain (*)(ElementType);

FunctionDomain around_zero(ElementType) { return {.landmarks = {0, 1}}; }
FunctionDomain positive(ElementType) { return {.lowest = 0, .reach = 1000, .landmarks = {1, 2, 4}}; }
FunctionDomain from_one(ElementType) { return {.lowest = 1, .reach = 1000, .landmarks = {1, 2}}; }
FunctionDomain within_one(ElementType) {
  return {.lowest = -1, .highest = 1, .reach = 1, .landmarks = {0, 0.5, 1}};
}
FunctionDomain saturating(ElementType) { return {.reach = 20, .landmarks = {0, 4, 9, 18}}; }

// The bound of a sine grows with the argument, and 16 bits have few digits to spare.
FunctionDomain periodic(ElementType type) {
  if (type == ElementType::bfloat16) return {.lowest = -1.25, .highest = 1.25, .reach = 4};
  return {.reach = type == ElementType::float16 ? 20.0L : 1000.0L,
          .landmarks = {0, kPi / 4, kPi / 2, kPi, 2 * kPi}};
}

FunctionDomain periodic_from_its_peak(ElementType type) {
  return type == ElementType::bfloat16 ? FunctionDomain{.lowest = -0.75, .highest = 0.75, .reach = 4}
                                       : periodic(type);
}

// To where the exponential overflows, and its reciprocal vanishes.
FunctionDomain exponential(ElementType type) {
  const Real overflow = (std::ilogb(float_format(type).largest()) + 1) * kLn2;
  return {.reach = overflow * 1.2L, .landmarks = {0, 1, overflow - 2 * kLn2, overflow, overflow + kLn2 / 2}};
}

// Halves, the last numbers that have a fraction, and the limits of the integers that a port may round
// through.
FunctionDomain near_whole_numbers(ElementType type) {
  const Real whole_from = 1 / float_format(type).epsilon();
  return {.landmarks = {0, 0.5, 1, 1.5, 2.5, 3, 4.5, whole_from - 1.5L, whole_from + 1, 0x1p31L, 0x1p64L}};
}

Generator unary(std::string_view name, DomainOf domain, int weight = 1) {
  return {
      .name = name,
      .themes = {Theme::empty, Theme::tails, Theme::special, Theme::large, Theme::sweep},
      .weight = weight,
      .generate = [domain](Draft& draft) { draft.input(function_arguments(draft, domain(draft.type()))); }};
}

const DefineGenerators kFunctions({
    unary("Abs", around_zero),
    unary("Neg", around_zero),
    unary("Sign", around_zero),
    unary("Ceil", near_whole_numbers),
    unary("Floor", near_whole_numbers),
    unary("Round", near_whole_numbers, 2),
    unary("Reciprocal", around_zero),
    unary("Sqrt", positive),
    unary("Exp", exponential),
    unary("Log", positive),
    unary("Erf", saturating),
    unary("Tanh", saturating),
    unary("Sigmoid", exponential),
    unary("Softplus", exponential),
    unary("Sin", periodic),
    unary("Cos", periodic_from_its_peak),
    unary("Tan", periodic),
    unary("Asin", within_one),
    unary("Acos", within_one),
    unary("Atan", around_zero),
    unary("Sinh", exponential),
    unary("Cosh", exponential),
    unary("Asinh", around_zero),
    unary("Acosh", from_one),
    unary("Atanh", within_one),
});

}  // namespace
}  // namespace opcert
