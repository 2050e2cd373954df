#include "conformance/cases/image/pixels.h"

#include <algorithm>

namespace opcert {
namespace {

// One pixel only, because every result near it is open.
void plant_special_value(Draft& draft, Tensor& pixels) {
  const Real value =
      draft.pick("special pixel", {kNaN, kNaN, kInfinity, -kInfinity, float_format(draft.type()).largest()});
  pixels.set_real(draft.between("special pixel at", 0, pixels.size() - 1), value);
}

// Isolated pixels show the weights themselves, and keep the bound of a long sum tight.
void thin_out(Draft& draft, Tensor& pixels, int64_t keep_one_in) {
  Random random = draft.random("pixels kept");
  const uint64_t sure = random.below(pixels.size());
  for (int64_t i = 0; i < pixels.size(); ++i) {
    if (random.below(keep_one_in) != 0 && i != static_cast<int64_t>(sure)) pixels.set_real(i, 0);
  }
}

}  // namespace

bool can_be_interpolated(ElementType type) {
  return type != ElementType::string && type != ElementType::boolean;
}

Tensor pixels_to_interpolate(Draft& draft, const Shape& shape, int64_t taps) {
  using enum Fill;
  const ElementType type = draft.type();
  const bool whole = is_integer(type);
  const Fill fill =
      draft.is(Theme::exact) ? draft.pick("pixels", {small_whole, small_whole, small_whole, ordinary})
      : draft.is(Theme::special)
          ? draft.pick("pixels", {ordinary, wide, whole ? special : tiny, whole ? wide : ordinary})
          : draft.pick("pixels", {ordinary, whole ? wide : ordinary});
  Tensor pixels = draft.filled("pixels", type, shape, fill);
  if (pixels.size() == 0) return pixels;
  const bool long_sum = is_float(type) && taps * float_format(type).epsilon() > 1.0L / 32;
  if (long_sum || draft.one_in("isolated pixels", 8))
    thin_out(draft, pixels, std::clamp<int64_t>(taps, 3, 24));
  if (draft.is(Theme::special) && is_float(type) && fill == ordinary && pixels.size() >= 64)
    plant_special_value(draft, pixels);
  return pixels;
}

}  // namespace opcert
