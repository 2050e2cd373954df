#include "reference/ops/common/interval_order.h"
#include "reference/ops/vision/definition.h"

namespace opcert::vision {
namespace {

using enum ElementType;

constexpr Rule kAnyOtherIsTrue{"ConvertTo gives true for every number but zero.", Standing::convention};

std::vector<ElementType> convertible_types() {
  return {uint8, int8, uint16, int16, uint32, int32, uint64, int64, float16, float32, float64, boolean};
}

Bounded as_float(const Arithmetic& arithmetic, Bounded x) {
  if (!x.has_numbers()) return x;
  x.low = between_neighbours(arithmetic.format(), x.low).low;
  x.high = between_neighbours(arithmetic.format(), x.high).high;
  return arithmetic.finish(x);
}

// map_each() leaves it open if a neighbour is out of range.
Bounded as_integer(const Bounded& x) {
  return {.value = std::trunc(x.value),
          .low = std::floor(x.low),
          .high = std::ceil(x.high),
          .may_be_nan = x.may_be_nan};
}

Bounded as_bool(const Bounded& x) {
  return truth_value(x.value != 0, x.may_be_nan || x.low != 0 || x.high != 0, x.includes(0));
}

Expected convert_to(const Node& node, const Inputs& in) {
  const Expected& x = in.tensor(0);
  const ElementType type = node.type_attr("to");
  require(std::ranges::count(convertible_types(), type) > 0, "there is no conversion to {}", type);
  require(type != x.type(), "attribute 'to' must differ from the input's type, {}", type);
  const PortOrder order(node, x.type());
  const std::optional<Arithmetic> target =
      is_float(type) ? std::optional(node.arithmetic(type)) : std::nullopt;
  Expected result = map_each(x, type, [&](const Bounded& element) {
    const Bounded read = order.as_compared(element);
    return target ? as_float(*target, read) : type == boolean ? as_bool(read) : as_integer(read);
  });
  for (int64_t i = 0; i < x.size() && type == boolean; ++i) {
    const Bounded element = x.number(i);
    if (!element.is_point() || (element.value != 0 && element.value != 1))
      result.set_rule(i, kAnyOtherIsTrue);
  }
  return result;
}

const Define kConvertTo({Definition{
    .name = "ConvertTo",
    .signature = {{{"src", "T1"}},
                  {{"dst", "T2"}},
                  {tensors_of("T1", convertible_types()), tensors_of("T2", convertible_types())}},
    .attributes = {required("to", AttributeType::integer)},
    .evaluate = elementwise(convert_to),
    .shape_rule = {"ConvertTo gives the type that `to` names, in the shape of its input."},
    .value_rule =
        {"ConvertTo keeps a value that the target type holds, and rounds any other to a neighbour."},
}});

}  // namespace
}  // namespace opcert::vision
