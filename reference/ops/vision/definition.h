#pragma once

#include "reference/ops/common/elementwise.h"

// What the operators of the preload format have in common. They form the domain `vision`.
namespace opcert::vision {

// The parameters of an operator, and their types.
struct Signature {
  std::vector<Parameter> inputs;
  std::vector<Parameter> outputs;
  std::vector<TypeConstraint> constraints;
};

std::vector<ElementType> basic_types();
Signature one_input(const std::vector<ElementType>& types = basic_types());
Signature two_inputs(const std::vector<ElementType>& types = basic_types());
// Two inputs of any basic types.
Signature mixed_inputs();
// The higher of the two.
ElementType promoted(ElementType a, ElementType b);

inline AttributeSchema required(std::string name, AttributeType type = AttributeType::real) {
  return {.name = std::move(name), .type = type, .required = true};
}
inline AttributeSchema optional_scale() {
  return {.name = "scale", .type = AttributeType::real, .default_value = 1.0F};
}

struct Definition {
  std::string_view name;
  Signature signature = one_input();
  std::vector<AttributeSchema> attributes;
  int64_t lowest_rank = 1;
  int64_t highest_rank = 4;
  // Sees finite attributes, and inputs of those ranks that are not empty.
  std::function<Outputs(const Node&, const Inputs&)> evaluate;
  Rule shape_rule = kLikeTheInput;
  Rule value_rule;
};

// For objects at namespace scope. Gives each its schema and its operator.
struct Define {
  explicit Define(const std::vector<Definition>& definitions);
};

// Of HW, HWC or NHWC. The width comes next.
inline int64_t height_axis(const Expected& image) { return image.rank() == 4 ? 1 : 0; }

// An `evaluate` for inputs of one shape, where each element of the result follows from theirs at its place.
std::function<Outputs(const Node&, const Inputs&)> elementwise(
    std::function<Expected(const Node&, const Inputs&)> compute);

// The format says nothing of NaN, infinities, -0 and float overflow, and the hardware need not have them.
inline constexpr Rule kFollowsIeee{
    "The vision operators treat NaN, infinities, -0 and float overflow as IEEE 754 does.",
    Standing::convention};
bool is_ieee_operand(const Bounded& x);
bool is_ieee_result(const Expected& result, int64_t i);

}  // namespace opcert::vision
