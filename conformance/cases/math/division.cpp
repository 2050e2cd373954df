#include <algorithm>
#include <cmath>

#include "conformance/cases/common/broadcasting.h"

namespace opcert {
namespace {

void replace_zeros(Tensor& operand) {
  for (int64_t i = 0; i < operand.size(); ++i) {
    if (operand.real(i) == 0) operand.set_real(i, 3);
  }
}

// The lowest integer over -1 overflows, and traps on some hardware. Each still meets every other operand.
void avoid_overflow(Draft& draft, Tensor& dividends, Tensor& divisors) {
  const bool keep_lowest = draft.one_in("keep lowest", 2);
  Tensor& changed = keep_lowest ? divisors : dividends;
  const Integer unwanted = keep_lowest ? -1 : lowest_of(draft.type());
  for (int64_t i = 0; i < changed.size(); ++i) {
    if (changed.integer(i) == unwanted) changed.set_integer(i, keep_lowest ? -2 : unwanted + 1);
  }
}

// Just at and beside a multiple of the divisor is where a quotient taken in floating point goes wrong.
void move_near_multiples(Tensor& dividends, const Tensor& divisors) {
  for (int64_t i = 0; i < dividends.size() && divisors.size() > 0; ++i) {
    const Integer divisor = divisors.integer(i % divisors.size());
    const Integer near = dividends.integer(i) / divisor * divisor + i % 3 - 1;
    dividends.set_integer(i, std::clamp(near, lowest_of(dividends.type()), highest_of(dividends.type())));
  }
}

std::pair<Tensor, Tensor> dividends_and_divisors(Draft& draft) {
  const auto [a_shape, b_shape] = broadcast_pair(draft);
  Tensor a = draft.numbers("A", draft.type(), a_shape);
  Tensor b = draft.numbers("B", draft.type(), b_shape);
  if (is_integer(draft.type())) {
    replace_zeros(b);
    if (draft.is(Theme::typical) || draft.one_in("near multiples", 3)) move_near_multiples(a, b);
    if (is_signed_integer(draft.type())) avoid_overflow(draft, a, b);
  }
  return {a, b};
}

void div(Draft& draft) {
  const auto [a, b] = dividends_and_divisors(draft);
  draft.input(a);
  draft.input(b);
}

// As move_near_multiples: rounding the product leaves it just beside a multiple, or on one.
void round_to_multiples(Tensor& dividends, const Tensor& divisors) {
  for (int64_t i = 0; i < dividends.size() && divisors.size() > 0; ++i)
    dividends.set_real(i, std::rint(8 * dividends.real(i)) * divisors.real(i % divisors.size()));
}

void mod(Draft& draft) {
  auto [a, b] = dividends_and_divisors(draft);
  if (is_integer(draft.type())) {
    draft.optional_flag("fmod");
  } else {
    draft.attribute("fmod", int64_t{1});
    if (draft.one_in("wide dividends", 4)) a = draft.filled("wide A", draft.type(), a.shape(), Fill::wide);
    if (draft.one_in("near multiples", 4)) round_to_multiples(a, b);
  }
  // Version 10 leaves a zero dividend open.
  if (draft.version() < 13) replace_zeros(a);
  draft.input(a);
  draft.input(b);
}

const DefineGenerator kDiv({
    .name = "Div",
    .themes = {Theme::empty, Theme::tails, Theme::special, Theme::typical, Theme::large},
    .weight = 6,
    .generate = div,
});

const DefineGenerator kMod({
    .name = "Mod",
    .themes = {Theme::empty, Theme::tails, Theme::special, Theme::exact, Theme::large},
    .weight = 2,
    .generate = mod,
});

}  // namespace
}  // namespace opcert
