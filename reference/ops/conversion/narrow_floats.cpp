#include "reference/ops/conversion/narrow_floats.h"

namespace opcert {

using enum ElementType;

void check_saturate_applies(const Node& node, ElementType type) {
  if (node.attr_or<int64_t>("saturate", 1) != 1 && !(is_float(type) && bits_of(type) == 8))
    node.allow_refusal("'saturate' is turned off, but applies only to the float8 types");
}

FloatNarrowing::FloatNarrowing(const Node& node, ElementType type)
    : type_(type),
      format_(&float_format(type)),
      saturates_(type == float4e2m1 || node.flag("saturate")),
      infinity_is_nan_(node.version() < 24 && (type == float8e4m3fnuz || type == float8e5m2fnuz)) {
  if (type == float8e8m0 && node.knows("round_mode"))
    round_mode_ = node.one_of("round_mode", {"up", "down", "nearest"});
}

Bounded FloatNarrowing::to_nearest(Real x) const {
  if (std::isnan(x)) return type_ == float4e2m1 ? Bounded::anything(0) : Bounded::exactly(x);
  if (std::isinf(x) && infinity_is_nan_) return Bounded::exactly(kNaN);
  const Real rounded = format_->round(x);
  if (std::isfinite(rounded)) return Bounded::exactly(rounded);
  if (saturates_) return Bounded::exactly(std::copysign(format_->largest(), x));
  return Bounded::exactly(type_ == float8e5m2 ? rounded : kNaN);
}

Bounded FloatNarrowing::to_power_of_two(Real x) const {
  if (std::isnan(x)) return Bounded::exactly(x);
  const Real size = std::clamp(std::fabs(x), format_->smallest_normal(), format_->largest());
  const Real below = format_->round(size, Rounding::down);
  const bool up = round_mode_ == "up" ? size > below : round_mode_ == "nearest" && size >= 1.5L * below;
  const Real rounded = up ? 2 * below : below;
  if (std::signbit(x)) return Bounded::anything(rounded);
  if (size == x || saturates_) return Bounded::exactly(rounded);
  Bounded result = Bounded::exactly(kNaN);
  // The table has only `nearest` without saturation. The other modes may round before they test the range.
  const bool rounds_into_range =
      round_mode_ == "up" ? x < size : round_mode_ == "down" && x < 2 * format_->largest();
  if (rounds_into_range) result.include(Bounded::exactly(rounded));
  return result;
}

Bounded FloatNarrowing::operator()(const Bounded& x) const {
  const auto convert = [&](Real value) {
    return type_ == float8e8m0 ? to_power_of_two(value) : to_nearest(value);
  };
  Bounded result = convert(x.value);
  if (x.is_point()) return result;
  if (x.may_be_nan) result.include(convert(kNaN));
  // The conversion is monotonic between the ends of the type's range.
  for (const Real edge :
       {x.low, x.high, format_->largest(), -format_->largest(), format_->smallest_normal()}) {
    if (x.includes(edge)) result.include(convert(edge));
  }
  return result;
}

}  // namespace opcert
