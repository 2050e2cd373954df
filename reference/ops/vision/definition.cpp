#include "reference/ops/vision/definition.h"

namespace opcert::vision {
namespace {

using enum ElementType;

constexpr std::string_view kDomain = "vision";

void check_node(const Definition& definition, const Node& node, const Inputs& in) {
  for (const AttributeSchema& attribute : definition.attributes) {
    if (attribute.type == AttributeType::real)
      require(std::isfinite(node.attr<float>(attribute.name)), "attribute '{}' must be finite",
              attribute.name);
  }
  for (size_t i = 0; i < in.size(); ++i) {
    const Expected& input = in.tensor(i);
    require(definition.lowest_rank <= input.rank() && input.rank() <= definition.highest_rank,
            "the rank must be {} to {}, not {}", definition.lowest_rank, definition.highest_rank,
            input.rank());
    if (input.size() == 0) raise<NoExpectation>("the vision operators have no empty tensors");
  }
}

}  // namespace

std::vector<ElementType> basic_types() { return {uint8, float16, float32}; }

Signature one_input(const std::vector<ElementType>& types) {
  return {{{"src", "T"}}, {{"dst", "T"}}, {tensors_of("T", types)}};
}

Signature two_inputs(const std::vector<ElementType>& types) {
  return {{{"src1", "T"}, {"src2", "T"}}, {{"dst", "T"}}, {tensors_of("T", types)}};
}

Signature mixed_inputs() {
  return {
      {{"src1", "T1"}, {"src2", "T2"}},
      {{"dst", "T3"}},
      {tensors_of("T1", basic_types()), tensors_of("T2", basic_types()), tensors_of("T3", basic_types())}};
}

ElementType promoted(ElementType a, ElementType b) {
  return a == float32 || b == float32 ? float32 : a == float16 || b == float16 ? float16 : uint8;
}

Define::Define(const std::vector<Definition>& definitions) {
  for (const Definition& definition : definitions) {
    const DefineSchema schema({.domain = std::string(kDomain),
                               .name = std::string(definition.name),
                               .attributes = definition.attributes,
                               .inputs = definition.signature.inputs,
                               .outputs = definition.signature.outputs,
                               .constraints = definition.signature.constraints});
    const auto evaluate = [definition](const Node& node, const Inputs& in) {
      check_node(definition, node, in);
      return definition.evaluate(node, in);
    };
    const DefineOperator defined({.domain = kDomain,
                                  .name = definition.name,
                                  .versions = {1},
                                  .evaluate = evaluate,
                                  .shape_rule = definition.shape_rule,
                                  .value_rule = definition.value_rule});
  }
}

bool is_ieee_operand(const Bounded& x) { return !x.is_finite() || (x.value == 0 && std::signbit(x.value)); }

bool is_ieee_result(const Expected& result, int64_t i) {
  const Bounded* bound = result.bound(i);
  if (!is_float(result.type()) || bound == nullptr || bound->is_open()) return false;
  // An infinity that is exact, as Log's of zero, is no overflow.
  return bound->may_be_nan ||
         (bound->magnitude() > float_format(result.type()).largest() && !bound->is_point());
}

std::function<Outputs(const Node&, const Inputs&)> elementwise(
    std::function<Expected(const Node&, const Inputs&)> compute) {
  return [compute = std::move(compute)](const Node& node, const Inputs& in) {
    const Expected& first = in.tensor(0);
    const Expected& last = in.tensor(in.size() - 1);
    require(first.shape() == last.shape(), "shapes {} and {} must be the same", to_text(first.shape()),
            to_text(last.shape()));
    Outputs outputs{compute(node, in)};
    Expected& result = outputs[0].tensor;
    const auto is_special = [](const Expected& x, int64_t i) {
      return is_float(x.type()) && is_ieee_operand(x.number(i));
    };
    for (int64_t i = 0; i < result.size(); ++i) {
      if (is_special(first, i) || (in.size() > 1 && is_special(last, i)) || is_ieee_result(result, i))
        result.set_rule(i, kFollowsIeee);
    }
    return outputs;
  };
}

}  // namespace opcert::vision
