#include "reference/ops/common/elementwise.h"
#include "reference/ops/common/interval_order.h"

namespace opcert {
namespace {

using Choice = Bounded (PortOrder::*)(const Bounded&, const Bounded&) const;

Expected extreme(const Node& node, const Inputs& in, Choice choice) {
  Expected result(in.tensor(0).type(), variadic_result_shape(node, in));
  const PortOrder order(node, result.type());
  for_each_index(result.shape(), [&](const Index& index, int64_t offset) {
    const auto operand = [&](size_t i) {
      return in.tensor(i).number(broadcast_offset(index, in.tensor(i).shape()));
    };
    // The first meets itself, so that a lone NaN or subnormal number is treated like any other.
    Bounded best = operand(0);
    for (size_t i = 0; i < in.size(); ++i) best = (order.*choice)(best, operand(i));
    result.set(offset, best);
  });
  return result;
}

// The text makes an omitted limit the last finite number. Skipping it, and so keeping an infinity, is as
// common.
Bounded omitted_limit(const Node& node, ElementType type, Real side) {
  if (!is_float(type))
    return Bounded::exactly(static_cast<Real>(side < 0 ? lowest_of(type) : highest_of(type)));
  Real largest = float_format(type).largest();
  // The attribute's default is the largest float, for doubles too.
  if (node.knows("max")) largest = std::min(largest, float_format(ElementType::float32).largest());
  const Bounded upper{.value = largest, .low = largest, .high = kInfinity};
  return side < 0 ? upper.negated() : upper;
}

Bounded limit(const Node& node, const Inputs& in, size_t input, std::string_view name, Real side) {
  const ElementType type = in.tensor(0).type();
  if (node.has(name)) return between_neighbours(float_format(type), node.attr<float>(name));
  if (!in.has(input)) return omitted_limit(node, type, side);
  require(in.tensor(input).rank() == 0, "input '{}' must be a scalar, not {}", name,
          to_text(in.tensor(input).shape()));
  return in.tensor(input).number(0);
}

Outputs clip(const Node& node, const Inputs& in) {
  const Expected& x = in.tensor(0);
  const Bounded lower = limit(node, in, 1, "min", -1);
  const Bounded upper = limit(node, in, 2, "max", 1);
  const bool undefined = node.version() < 13 && lower.value > upper.value;
  const PortOrder order(node, x.type());
  return {map_each(x, x.type(), [&](const Bounded& element) {
    const Bounded clipped = order.smaller(order.larger(element, lower), upper);
    return undefined ? Bounded::anything(clipped.value) : clipped;
  })};
}

const DefineOperators kMaxMinClip({
    {.name = "Max",
     .versions = {6, 8, 12, 13},
     .evaluate = [](const Node& node, const Inputs& in) -> Outputs {
       return {extreme(node, in, &PortOrder::larger)};
     },
     .shape_rule = kLikeTheBroadcastOperands,
     .value_rule = {"Max gives exactly the largest of the broadcast operands."}},
    {.name = "Min",
     .versions = {6, 8, 12, 13},
     .evaluate = [](const Node& node, const Inputs& in) -> Outputs {
       return {extreme(node, in, &PortOrder::smaller)};
     },
     .shape_rule = kLikeTheBroadcastOperands,
     .value_rule = {"Min gives exactly the smallest of the broadcast operands."}},
    {.name = "Clip",
     .versions = {6, 11, 12, 13},
     .evaluate = clip,
     .shape_rule = kLikeTheInput,
     .value_rule =
         {"Clip gives exactly Min(max, Max(input, min)); an omitted limit changes no finite number."}},
});

}  // namespace
}  // namespace opcert
