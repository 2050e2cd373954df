#include "reference/engine/operator.h"
#include "reference/values/text.h"

// Optionals, and Identity, which takes every kind of value.
namespace opcert {
namespace {

Outputs optional(const Node& node, const Inputs& in) {
  if (in.has(0)) {
    if (node.has("type") && to_text(node.attr<ValueType>("type")) != to_text(type_of(in.value(0))))
      node.mark_unfair("'type' contradicts the input");
    return {ExpectedValue(ValueKind::optional, in.value(0).element_type, {in.value(0)})};
  }
  require(node.has("type"), "it needs an input or the attribute 'type'");
  const auto& type = node.attr<ValueType>("type");
  require(!type.optional, "an optional cannot hold an optional");
  ExpectedValue nothing(ValueKind::optional, type.element);
  nothing.lacks_sequence = type.sequence;
  return {nothing};
}

Outputs get_element(const Node&, const Inputs& in) {
  const ExpectedValue& value = in.value(0);
  if (value.kind != ValueKind::optional) return {value};
  // The text calls it an error, but also leaves the behaviour undefined, so not even a crash is wrong.
  if (value.items.empty()) raise<NoExpectation>("the optional is empty");
  return {value.items[0]};
}

Outputs has_element(const Node&, const Inputs& in) {
  const bool present = in.has(0) && (in.value(0).kind != ValueKind::optional || !in.value(0).items.empty());
  return {Expected(Tensor::scalar(ElementType::boolean, present))};
}

Outputs identity(const Node&, const Inputs& in) { return {in.value(0)}; }

const DefineOperators kOptionals({
    {kOnnxDomain,
     "Optional",
     {15},
     optional,
     {"Optional encloses its input, or is empty without one."},
     {"Optional leaves its input unchanged, bit for bit."}},
    {kOnnxDomain,
     "OptionalGetElement",
     {15, 18},
     get_element,
     {"OptionalGetElement gives what the optional holds; a tensor or a sequence passes through."},
     {"OptionalGetElement leaves the element unchanged, bit for bit."}},
    {kOnnxDomain,
     "OptionalHasElement",
     {15, 18},
     has_element,
     {"OptionalHasElement gives a bool scalar."},
     {"OptionalHasElement is false only for an empty optional or no input; an empty tensor or sequence is an "
      "element."}},
    {kOnnxDomain,
     "Identity",
     {1, 13, 14, 16, 19, 21, 23, 24, 25},
     identity,
     {"Identity keeps the kind, the type and the shape of its input."},
     {"Identity copies its input, bit for bit."}},
});

}  // namespace
}  // namespace opcert
