#include "conformance/cases/common/elementwise_operands.h"

#include <algorithm>
#include <cmath>

#include "conformance/cases/common/strategies.h"
#include "reference/ops/common/axes.h"

namespace opcert {
namespace {

// The value of the type that lies `steps` places from `value`.
Real stepped(ElementType type, Real value, int64_t steps) {
  if (!is_float(type))
    return std::clamp(std::trunc(value) + steps, static_cast<Real>(lowest_of(type)),
                      static_cast<Real>(highest_of(type)));
  const FloatFormat& format = float_format(type);
  value = format.round(value);
  for (int64_t i = 0; i < std::abs(steps) && std::isfinite(value); ++i) {
    const Real nudge = format.ulp(value) / 4;
    value =
        steps > 0 ? format.round(value + nudge, Rounding::up) : format.round(value - nudge, Rounding::down);
  }
  return value;
}

Real near_landmark(ElementType type, const FunctionDomain& domain, Random& random) {
  const Real size = domain.landmarks[random.below(domain.landmarks.size())];
  const Real landmark = size * random.sign();
  return stepped(type, landmark, random.below(2) == 0 ? 0 : random.between(-2, 2));
}

Real any_argument(ElementType type, const FunctionDomain& domain, Random& random) {
  const uint64_t kind = random.below(8);
  if (kind <= 1 && !domain.landmarks.empty()) return near_landmark(type, domain, random);
  const Real unit = random.unit();
  if (kind != 2 && kind != 3) return domain.lowest + unit * (domain.highest - domain.lowest);
  const Real size =
      kind == 2 ? unit * domain.reach : (1 + unit) * power_of_two(static_cast<int>(random.between(-14, -1)));
  return domain.lowest < 0 ? size * random.sign() : domain.lowest + size;
}

// Two of three elements become extreme: enough for a few cases to meet every special value.
void add_extremes(Draft& draft, Tensor& tensor) {
  const Tensor special = draft.filled("special", tensor.type(), tensor.shape(), Fill::special);
  const Fill other_fill = draft.pick("other extremes", {Fill::wide, Fill::wide, Fill::tiny});
  const Tensor other = draft.filled("extremes", tensor.type(), tensor.shape(), other_fill);
  Random random = draft.random("places");
  for (int64_t i = 0; i < tensor.size(); ++i) {
    const uint64_t kind = random.below(6);
    if (kind < 4) tensor.set_raw(i, (kind < 3 ? special : other).raw(i));
  }
}

std::string similar_string(std::string text, Random& random) {
  const uint64_t change = random.below(6);
  if (change == 0) return text + ' ';
  // Only in ASCII, so that the text stays UTF-8.
  if (change == 1 && !text.empty() && text.back() >= 'a' && text.back() <= 'z') text.back() += 'A' - 'a';
  return text;
}

void set_close_to(Tensor& tensor, int64_t i, const Tensor& pool, Random& random) {
  const auto j = static_cast<int64_t>(random.below(pool.size()));
  const ElementType type = tensor.type();
  if (type == ElementType::string) {
    tensor.set_raw(i, similar_string(std::string(pool.raw(j)), random));
  } else if (random.below(6) != 0) {
    tensor.set_real(i, stepped(type, pool.real(j), random.below(2) == 0 ? 0 : random.between(-1, 1)));
  } else if (is_float(type)) {
    tensor.set_real(i, -pool.real(j));
  } else {
    // The same in the lower half, which is all that a narrowing port sees.
    tensor.set_integer(i,
                       pool.integer(j) ^ Integer{1} << random.between(bits_of(type) / 2, bits_of(type) - 1));
  }
}

}  // namespace

Tensor function_arguments(Draft& draft, const FunctionDomain& domain) {
  const ElementType type = draft.type();
  const Shape shape = draft.is(Theme::special) ? Shape{draft.between("length", 1, 160)} : draft.shape(0, 4);
  if (draft.is(Theme::sweep)) return draft.numbers("X", shape);
  Tensor tensor = is_float(type) ? Tensor(type, shape) : draft.numbers("X", shape);
  Random random = draft.random("arguments");
  for (int64_t i = 0; i < tensor.size(); ++i) {
    if (is_float(type)) {
      tensor.set_real(i, any_argument(type, domain, random));
    } else if (!domain.landmarks.empty() && random.below(3) == 0) {
      tensor.set_real(i, near_landmark(type, domain, random));
    }
  }
  if (draft.is(Theme::special) && is_float(type)) add_extremes(draft, tensor);
  return tensor;
}

std::vector<Tensor> close_operands(Draft& draft, const std::vector<Shape>& shapes) {
  const bool close = draft.type() != ElementType::boolean && !draft.one_in("unrelated", 3);
  const Tensor pool = draft.numbers("pool", {draft.is(Theme::special) ? 4 : 2});
  Random random = draft.random("neighbours");
  std::vector<Tensor> operands;
  for (const Shape& shape : shapes) {
    Tensor& operand = operands.emplace_back(draft.numbers("operand", shape));
    for (int64_t i = 0; close && i < operand.size(); ++i) {
      if (random.below(4) != 0) set_close_to(operand, i, pool, random);
    }
  }
  return operands;
}

void keep_results_in_range(Tensor& a, Tensor& b, const std::function<Real(Real, Real)>& operation) {
  const auto lowest = static_cast<Real>(lowest_of(a.type()));
  const auto highest = static_cast<Real>(highest_of(a.type()));
  const auto fits = [&](Real result) { return lowest <= result && result <= highest; };
  for_each_index(broadcast_shape(a.shape(), b.shape()), [&](const Index& index, int64_t) {
    const int64_t i = broadcast_offset(index, a.shape());
    const int64_t j = broadcast_offset(index, b.shape());
    Real x = a.real(i);
    Real y = b.real(j);
    if (fits(operation(x, y))) return;
    while (!fits(operation(x, y))) (std::fabs(x) > std::fabs(y) ? x : y) /= 2;
    a.set_real(i, std::trunc(x));
    b.set_real(j, std::trunc(y));
  });
}

std::vector<Shape> variadic_operand_shapes(Draft& draft) {
  const Shape full = draft.shape(0, 4);
  const int count = draft.is(Theme::large) ? 3 : draft.pick("operands", {2, 1, 3, 3, 4, 9});
  // One NaN among many leaves an element open, and a long sum in bfloat16 has no digits left.
  const int most = draft.is(Theme::special) ? 3 : draft.type() == ElementType::bfloat16 ? 4 : count;
  std::vector<Shape> shapes(std::min(count, most), full);
  if (draft.version() < 8) return shapes;
  for (Shape& shape : shapes) shape = shape_broadcastable_to(draft, full);
  return shapes;
}

}  // namespace opcert
