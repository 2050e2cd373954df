#include <algorithm>
#include <cmath>

#include "conformance/cases/common/broadcasting.h"
#include "conformance/cases/common/elementwise_operands.h"
#include "conformance/cases/common/strategies.h"

// Add, Sub, Mul, Pow, Sum, Mean, Max, Min and Clip.
namespace opcert {
namespace {

Generator arithmetic(std::string_view name, const std::function<Real(Real, Real)>& operation) {
  const auto generate = [operation](Draft& draft) {
    const auto [a_shape, b_shape] = broadcast_pair(draft);
    Tensor a = draft.numbers("A", a_shape);
    Tensor b = draft.numbers("B", b_shape);
    if (is_integer(draft.type())) keep_results_in_range(a, b, operation);
    draft.input(a);
    // One buffer as both operands finds a port that works in place.
    if (is_float(draft.type()) && draft.one_in("same operand twice", 12)) {
      draft.node().inputs.push_back(std::string(draft.node().inputs[0]));
    } else {
      draft.input(b);
    }
  };
  return {.name = name,
          .themes = {Theme::empty, Theme::tails, Theme::special, Theme::typical, Theme::large},
          .weight = 2,
          .generate = generate};
}

// Whole and never negative. The highest still leaves room for a base of 2.
Tensor integer_exponents(Draft& draft, ElementType type, const Shape& shape) {
  const int highest = draft.pick("highest exponent", {3, 7, bits_of(draft.type()) - 2});
  Tensor exponents = uniform(draft, "Y", ElementType::int32, shape, 0, highest + 1);
  return Tensor::of(type, shape, exponents.reals());
}

bool power_fits(Integer base, int64_t exponent, ElementType type) {
  Real product = 1;
  for (int64_t i = 0; i < exponent; ++i) product *= static_cast<Real>(base);
  return std::fabs(product) <= static_cast<Real>(highest_of(type));
}

// As large as the highest exponent allows, so that results need every bit of the type.
Tensor integer_bases(Draft& draft, const Shape& shape, const Tensor& exponents) {
  int64_t highest = 0;
  for (const Real exponent : exponents.reals()) highest = std::max(highest, static_cast<int64_t>(exponent));
  Tensor bases = draft.numbers("X", shape);
  for (int64_t i = 0; i < bases.size(); ++i) {
    Integer base = bases.integer(i);
    while (!power_fits(base, highest, draft.type())) base /= 2;
    bases.set_integer(i, base);
  }
  return bases;
}

Tensor float_exponents(Draft& draft, ElementType type, const Shape& shape, bool whole) {
  const Real lowest = is_float(type) || is_signed_integer(type) ? -1 : 0;
  // The bound grows with the exponent.
  const Real reach = draft.type() == ElementType::bfloat16  ? 2
                     : draft.type() == ElementType::float16 ? 4
                                                            : 12;
  Tensor exponents = uniform(draft, "Y", type, shape, lowest * reach, reach + 1);
  // Ports have a kernel for each of the common ones.
  const Real common = whole ? draft.pick<Real>("common whole", {2, 3, 1, 0, lowest, 2 * lowest})
                            : draft.pick<Real>("common", {0.5, -0.5, 1.5});
  const bool use_common = exponents.size() == 1 && !draft.one_in("uncommon", 4);
  for (int64_t i = 0; i < exponents.size() && (whole || use_common); ++i)
    exponents.set_real(i, use_common ? common : std::floor(exponents.real(i)));
  return exponents;
}

void pow(Draft& draft) {
  const auto [x_shape, y_shape] = broadcast_pair(draft);
  // Version 13 has bfloat16 for the base alone.
  const bool must_mix = draft.version() == 13 && draft.type() == ElementType::bfloat16;
  const bool mixed = must_mix || (draft.version() >= 12 && draft.one_in("mixed types", 2));
  const ElementType y_type = mixed ? draft.type_for("T1") : draft.type();
  if (is_integer(draft.type())) {
    const Tensor exponents = integer_exponents(draft, y_type, y_shape);
    draft.input(integer_bases(draft, x_shape, exponents));
    draft.setting(exponents);
    return;
  }
  const bool whole = !is_float(y_type) || draft.one_in("whole exponents", 2);
  const bool special = draft.is(Theme::special);
  draft.input(special ? draft.numbers("X", x_shape)
                      : uniform(draft, "X", draft.type(), x_shape, whole ? -4 : -0.25, 4));
  draft.setting(special && !draft.one_in("ordinary exponents", 3)
                    ? draft.filled("Y", y_type, y_shape, Fill::special)
                    : float_exponents(draft, y_type, y_shape, whole));
}

void sum_or_mean(Draft& draft) {
  for (const Shape& shape : variadic_operand_shapes(draft)) {
    // Two terms near the largest number leave a sum open.
    const bool sparse = draft.is(Theme::special) && !draft.one_in("all extreme", 3);
    draft.input(sparse ? draft.filled("term", draft.type(), shape, Fill::few_special)
                       : draft.numbers("term", shape));
  }
}

void max_or_min(Draft& draft) {
  for (const Tensor& operand : close_operands(draft, variadic_operand_shapes(draft))) draft.input(operand);
}

void clip_by_attributes(Draft& draft) {
  const float lower = draft.optional_attribute<float>("min", {0, -1, -0.1F, 0.7F, -1e5F});
  const float upper = draft.optional_attribute<float>("max", {6, 1, 0.7F, 2.3F, 1e5F});
  draft.input(function_arguments(draft, {.landmarks = {std::max(lower, -1e5F), std::min(upper, 1e5F)}}));
}

void clip_by_inputs(Draft& draft) {
  std::vector<Tensor> operands = close_operands(draft, {draft.shape(0, 4), {}, {}});
  Tensor& lower = operands[1];
  Tensor& upper = operands[2];
  // Optimisers look for the limits of ReLU6, and a NaN limit would leave everything open.
  const bool relu6 = draft.one_in("limits 0 and 6", 6);
  if (relu6 || std::isnan(lower.real(0))) lower.set_real(0, 0);
  if (relu6 || std::isnan(upper.real(0))) upper.set_real(0, 6);
  const bool crossed = draft.version() >= 13 && draft.one_in("min above max", 4);
  if ((lower.real(0) > upper.real(0)) != crossed) std::swap(lower, upper);
  draft.input(operands[0]);
  for (const auto& [name, limit] : {std::pair("min", &lower), std::pair("max", &upper)}) {
    if (draft.one_in(std::string(name) + " is omitted", 3)) {
      draft.omit_input();
    } else {
      draft.setting(*limit);
    }
  }
  trim_omitted_inputs(draft);
}

void clip(Draft& draft) { (draft.knows("min") ? clip_by_attributes : clip_by_inputs)(draft); }

const DefineGenerators kSeveralOperandsGenerators({
    arithmetic("Add", std::plus<>()),
    arithmetic("Sub", std::minus<>()),
    arithmetic("Mul", std::multiplies<>()),
    {.name = "Pow", .themes = kCoreThemes, .weight = 4, .generate = pow},
    {.name = "Sum",
     .themes = {Theme::empty, Theme::tails, Theme::special, Theme::exact, Theme::large},
     .weight = 2,
     .generate = sum_or_mean},
    {.name = "Mean",
     .themes = {Theme::empty, Theme::tails, Theme::special, Theme::exact, Theme::large},
     .weight = 2,
     .generate = sum_or_mean},
    {.name = "Max", .themes = kCoreThemes, .weight = 2, .generate = max_or_min},
    {.name = "Min", .themes = kCoreThemes, .weight = 2, .generate = max_or_min},
    {.name = "Clip", .themes = kCoreThemes, .weight = 2, .generate = clip},
});

}  // namespace
}  // namespace opcert
