#include <algorithm>
#include <array>
#include <cmath>

#include "conformance/cases/draft.h"

namespace opcert {
namespace {

// Start, limit and delta.
using RangeOperands = std::array<Real, 3>;

// Negative if the limit lies behind the start.
int64_t step_count(Draft& draft) {
  if (draft.is(Theme::empty)) return -draft.between("steps back", 0, 3);
  return draft.is(Theme::tails) ? draft.tail_length() : draft.between("steps", 1, 12);
}

RangeOperands whole_range(Draft& draft, int64_t count) {
  int64_t size = draft.between("delta", 1, 7);
  if (draft.is(Theme::special) && draft.one_in("long steps", 3)) size <<= bits_of(draft.type()) - 9;
  const bool stops_between = count > 0 && size > 1 && draft.one_in("limit between steps", 2);
  const int64_t span = count * size - (stops_between ? size / 2 : 0);
  const Real anchor =
      draft.is(Theme::empty) ? draft.between("start", -9, 9) : draft.numbers("start", {}).real(0);
  // An extreme anchor is the start or the limit, and the other lies toward zero.
  const Real inward = anchor > 0 ? -1 : 1;
  if (draft.one_in("ends at the anchor", 2)) return {anchor + inward * span, anchor, -inward * size};
  return {anchor, anchor + inward * span, inward * size};
}

RangeOperands real_range(Draft& draft, int64_t count) {
  const Real direction = draft.one_in("descends", 2) ? -1 : 1;
  // Adding 1 to this start changes nothing, unless it is done in a wider type.
  if (draft.is(Theme::special)) {
    const Real start = direction * 2 / float_format(draft.type()).epsilon();
    return {start, start + direction * 2 * count, direction};
  }
  // The limit is then met exactly, and must be left out.
  if (draft.is(Theme::exact) || count == 0) {
    const Real start = draft.between("start", -16, 16) / Real{4};
    const Real delta = direction * draft.between("delta", 1, 8) / 4;
    return {start, start + count * delta, delta};
  }
  const Real start = draft.one_in("starts at 0", 3) ? 0 : 8 * Real{draft.fraction("start")} - 4;
  const Real delta = direction * (Real{0.125} + 2 * draft.fraction("delta"));
  return {start, start + (count - draft.pick<Real>("shortfall", {0.25L, 0.75L})) * delta, delta};
}

void progression(Draft& draft) {
  if (draft.knows("stash_type")) {
    // For the other types it has no effect, so even float16 must change nothing.
    const bool applies = is_float(draft.type()) && bits_of(draft.type()) == 16;
    std::vector<int64_t> types{static_cast<int64_t>(ElementType::float32)};
    if (!applies) types.push_back(static_cast<int64_t>(ElementType::float16));
    draft.optional_attribute("stash_type", types);
  }
  const int64_t count = step_count(draft);
  for (const Real operand : is_float(draft.type()) ? real_range(draft, count) : whole_range(draft, count))
    draft.setting(Tensor::scalar(draft.type(), operand));
}

const DefineGenerator kRange({
    .name = "Range",
    .themes = {Theme::empty, Theme::tails, Theme::special, Theme::exact},
    .weight = 2,
    .generate = progression,
});

}  // namespace
}  // namespace opcert
