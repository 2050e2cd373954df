#include <algorithm>

#include "reference/ops/vision/definition.h"

namespace opcert::vision {
namespace {

using enum ElementType;

constexpr Rule kFloors{
    "Divide on uint8 floors (src1 * scale) / src2, directly or after rounding it to float16, "
    "and saturates."};

Real saturated_floor(Real value) { return std::clamp<Real>(std::floor(value), 0, 255); }

Expected divide_bytes(const Node& node, const Expected& a, const Expected& b, Real scale) {
  const FloatFormat& single = float_format(float32);
  const FloatFormat& half = float_format(float16);
  return broadcast(a, b, uint8, [&](Expected& result, int64_t offset, int64_t i, int64_t j) {
    result.set_rule(offset, kFloors);
    const Real x = a.nominal().real(i);
    const Real y = b.nominal().real(j);
    if (y == 0 || !a.is_exact(i) || !b.is_exact(j)) {
      if (y == 0) node.mark_unfair("a zero divisor is forbidden");
      result.set(offset, Bounded::anything(y != 0 ? saturated_floor(x * scale / y) : x != 0 ? 255 : 0));
      return;
    }
    const Real exact = x * scale / y;
    const Real in_single = single.round(single.round(x * scale) / y);
    const Real nominal = saturated_floor(half.round(in_single));
    result.set(offset, Bounded::exactly(nominal));
    // The float result may be a few ULPs off, which matters only where float16 rounds at that very point.
    const Real slack = 4 * single.epsilon() * exact;
    for (const Real other : {exact, in_single, half.round(exact - slack), half.round(exact + slack)}) {
      if (saturated_floor(other) != nominal)
        result.also_accept(offset, Bounded::exactly(saturated_floor(other)));
    }
  });
}

Expected divide_floats(const Node& node, const Expected& a, const Expected& b, Real scale) {
  const ElementType type = promoted(a.type(), b.type());
  const Arithmetic output = node.arithmetic(type);
  const bool steps_in_half = type == float16 && a.type() == float16;
  const Arithmetic step = node.arithmetic(steps_in_half ? float16 : float32);
  const bool scale_over_divisor =
      (a.type() == uint8 && b.type() == float16) || (a.type() == float16 && b.type() == float32);
  const Bounded factor = step.convert(Bounded::exactly(scale)).stored_in(step.format());

  // As the device's kernel evaluates it, one rounded step after another.
  const auto stepwise = [&](const Bounded& x, const Bounded& y) {
    if (!scale_over_divisor)
      return step.divide(scale == 1 ? x : step.multiply(x, factor).stored_in(step.format()), y);
    const Bounded product = step.multiply(x, step.divide(factor, y).stored_in(step.format()));
    return type == float32 ? product : output.convert(product.stored_in(step.format()));
  };
  // The definition itself. It differs where a step overflows or underflows and the result does not.
  const auto direct = [&](Bounded x, const Bounded& y) {
    x.value *= scale;
    if (x.has_numbers()) std::tie(x.low, x.high) = std::minmax({x.low * scale, x.high * scale});
    if (std::isnan(x.value)) x = Bounded::exactly(x.value);
    return output.divide(x, y);
  };
  Expected result = map_floats(node, a, b, type, stepwise, direct);
  for (int64_t i = 0; i < b.size(); ++i) {
    if (b.number(i).includes(0)) result.leave_open(i);
  }
  return result;
}

Expected divide(const Node& node, const Inputs& in) {
  const Expected& a = in.tensor(0);
  const Expected& b = in.tensor(1);
  const float scale = node.attr<float>("scale");
  return promoted(a.type(), b.type()) == uint8 ? divide_bytes(node, a, b, scale)
                                               : divide_floats(node, a, b, scale);
}

const Define kDivide({Definition{
    .name = "Divide",
    .signature = mixed_inputs(),
    .attributes = {optional_scale()},
    .evaluate = elementwise(divide),
    .shape_rule = {"Divide keeps the shape and gives the higher of its input types: uint8, float16, float."},
    .value_rule = {"Divide gives (src1 * scale) / src2, to the accuracy of the port's grade at each step."},
}});

}  // namespace
}  // namespace opcert::vision
