#include "conformance/cases/common/reduction_operands.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace opcert::reduction {
namespace {

Tensor tensor_of(ElementType type, const Shape& shape, const std::function<Real()>& next) {
  Tensor tensor(type, shape);
  for (int64_t i = 0; i < tensor.size(); ++i) tensor.set_real(i, next());
  return tensor;
}

Real with_any_sign(Real size, ElementType type, Random& random) {
  return (is_float(type) || is_signed_integer(type)) && random.below(2) == 1 ? -size : size;
}

// Every whole number below 2 to this power is exact in the type.
int64_t whole_bits(ElementType type) {
  return is_float(type) ? float_format(type).fraction_bits() + 1
                        : bits_of(type) - (is_signed_integer(type) ? 1 : 0);
}

Real whole_below(int64_t bits, Random& random) { return std::max<uint64_t>(random.next() >> (64 - bits), 1); }

// None is zero while the type has room for that, so that any lost term shows.
Tensor whole_addends(Draft& draft, std::string_view label, const Shape& shape, Terms terms,
                     int64_t most_bits) {
  const ElementType type = draft.type();
  const auto count = static_cast<uint64_t>(std::max<int64_t>(terms.count, 1));
  const int64_t room = whole_bits(type) - static_cast<int64_t>(std::bit_width(count - 1));
  const int64_t bits = std::clamp<int64_t>(room / terms.degree, 1, most_bits);
  const uint64_t one_in = room >= 0 ? 1 : uint64_t{2} << ((-room + terms.degree - 1) / terms.degree);
  Random random = draft.random(label);
  return tensor_of(type, shape, [&] {
    return random.below(one_in) == 0 ? with_any_sign(whole_below(bits, random), type, random) : 0;
  });
}

// Far from 1, yet not so far that a sum of products leaves the type's range.
void move_exponents(Draft& draft, std::string_view label, Tensor& tensor, Terms terms) {
  const int reach =
      (std::ilogb(float_format(tensor.type()).largest()) - 11) / static_cast<int>(terms.degree) * 3 / 4;
  const Real scale = power_of_two(draft.pick(std::string(label) + " exponent", {reach, -reach}));
  for (int64_t i = 0; i < tensor.size(); ++i) tensor.set_real(i, tensor.real(i) * scale);
}

Tensor neighbours(Draft& draft, const Shape& shape) {
  const ElementType type = draft.type();
  Random random = draft.random("data");
  if (is_float(type)) {
    const Real start = with_any_sign(1.5L, type, random);
    return tensor_of(type, shape, [&] { return start + random.below(8) * float_format(type).epsilon(); });
  }
  // Around the middle of an unsigned type, where a signed comparison turns over.
  const Real start = with_any_sign(power_of_two(static_cast<int>(whole_bits(type)) - 1), type, random) - 4;
  return tensor_of(type, shape, [&] { return start + random.below(8); });
}

// Mostly one end of the type, which a kernel may use as its starting value.
Tensor mostly_extreme(Draft& draft, const Shape& shape, int64_t count) {
  const ElementType type = draft.type();
  const Real end = is_float(type) ? draft.pick("end", {-kInfinity, kInfinity})
                                  : static_cast<Real>(draft.pick("end", {lowest_of(type), highest_of(type)}));
  Tensor tensor = draft.filled("data", type, shape, Fill::ordinary);
  Random random = draft.random("ends");
  for (int64_t i = 0; i < tensor.size(); ++i) {
    if (random.below(count + 1) != 0) tensor.set_real(i, end);
  }
  return tensor;
}

Tensor special_contestants(Draft& draft, const Shape& shape, int64_t count) {
  Tensor tensor = draft.filled("data", draft.type(), shape, Fill::special);
  Random random = draft.random("NaNs");
  // A NaN leaves its whole group open.
  for (int64_t i = 0; i < tensor.size(); ++i) {
    if (std::isnan(tensor.real(i)) && random.below(count + 1) != 0) tensor.set_real(i, -2);
  }
  return tensor;
}

}  // namespace

bool is_short_sum(ElementType type, int64_t terms) {
  // The bound grows with the square of the count, and a random sum only with its root.
  const Real spread = (terms + 2.0L) * float_format(type).epsilon() * 12;
  return terms <= 256 && spread * spread * terms <= 1;
}

void sprinkle_specials(Draft& draft, std::string_view label, Tensor& tensor, int64_t count) {
  if (!draft.is(Theme::special) || !is_float(tensor.type())) return;
  const Tensor specials =
      draft.filled(std::string(label) + " specials", tensor.type(), tensor.shape(), Fill::special);
  Random random = draft.random(std::string(label) + " places");
  for (int64_t i = 0; i < tensor.size(); ++i) {
    if (random.below(2 * count + 1) == 0) tensor.set_raw(i, specials.raw(i));
  }
}

Tensor addends(Draft& draft, std::string_view label, const Shape& shape, Terms terms) {
  const ElementType type = draft.type();
  if (!is_float(type)) {
    const bool wide = draft.is(Theme::special) || draft.one_in("wide integers", 2);
    return whole_addends(draft, label, shape, terms, wide ? 64 : 4);
  }
  const bool ordinary = !draft.is(Theme::exact) && is_short_sum(type, terms.count + 2 * (terms.degree - 1));
  Tensor tensor = ordinary ? draft.filled(label, type, shape, Fill::ordinary)
                           : whole_addends(draft, label, shape, terms, 3);
  if (draft.is(Theme::special) && draft.one_in(std::string(label) + " is scaled", 3)) {
    move_exponents(draft, label, tensor, terms);
  } else {
    sprinkle_specials(draft, label, tensor, terms.count * terms.degree);
  }
  return tensor;
}

Tensor few_addends(Draft& draft, const Shape& shape, Terms terms) {
  const ElementType type = draft.type();
  if (!is_float(type) || is_short_sum(type, terms.count)) return addends(draft, "data", shape, terms);
  const auto most = static_cast<uint64_t>(std::min<Real>(1 / (24 * float_format(type).epsilon()), 1024));
  Random random = draft.random("data");
  // Of one sign, since the bound follows the terms and not their sum.
  const Real sign = with_any_sign(1, type, random);
  Tensor tensor = tensor_of(
      type, shape, [&] { return random.below(terms.count) < most ? sign * (1 + 3 * random.unit()) : 0; });
  sprinkle_specials(draft, "data", tensor, terms.count);
  return tensor;
}

Tensor factors(Draft& draft, const Shape& shape, int64_t count) {
  const ElementType type = draft.type();
  count = std::max<int64_t>(count, 1);
  Random random = draft.random("data");
  const bool whole = !is_float(type) || draft.is(Theme::exact) || !is_short_sum(type, count / 2);
  const int64_t bits = whole_bits(type) / count;
  const auto size = [&]() -> Real {
    if (random.below(16 * count) == 0) return 0;
    if (!whole) return (1 + random.unit()) * (random.below(2) == 0 ? 1 : 0.5L);
    if (bits >= 2) return whole_below(bits, random);
    constexpr std::array<Real, 4> kSizes{2, 3, 2, 0.5};
    return random.below(count) < 4 ? kSizes[random.below(is_float(type) ? 4 : 2)] : 1;
  };
  Tensor tensor = tensor_of(type, shape, [&] { return with_any_sign(size(), type, random); });
  sprinkle_specials(draft, "data", tensor, count);
  return tensor;
}

Tensor contestants(Draft& draft, const Shape& shape, int64_t count) {
  const ElementType type = draft.type();
  if (type == ElementType::boolean) {
    const bool usual = draft.one_in("mostly true", 2);
    Random random = draft.random("data");
    return tensor_of(type, shape, [&] { return (random.below(count + 1) == 0) != usual ? 1 : 0; });
  }
  if (draft.is(Theme::special))
    return draft.one_in("mostly extreme", 3) ? mostly_extreme(draft, shape, count)
                                             : special_contestants(draft, shape, count);
  enum Kind { ordinary, ties, close, wide, negative };
  switch (draft.pick("data", {ordinary, ties, close, wide, negative})) {
    case ties: {
      Random random = draft.random("data");
      return tensor_of(type, shape, [&] { return random.below(3); });
    }
    case close:
      return neighbours(draft, shape);
    case wide:
      return draft.filled("data", type, shape, Fill::wide);
    case negative:
      if (is_float(type) || is_signed_integer(type)) return uniform(draft, "data", type, shape, -100, -1);
      [[fallthrough]];
    default:
      return draft.filled("data", type, shape, Fill::ordinary);
  }
}

}  // namespace opcert::reduction
