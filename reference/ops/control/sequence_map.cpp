#include "reference/ops/control/bodies.h"

namespace opcert {
namespace {

// Not by its function body, which neither compares the lengths nor lets the subgraph see the enclosing graph.
Outputs sequence_map(const Node& node, const Inputs& in) {
  const Graph& body = body_of(node, "body", in.size(), node.output_count());
  const size_t length = in.value(0).items.size();
  for (size_t i = 1; i < in.size(); ++i) {
    const ExpectedValue& value = in.value(i);
    require(value.kind == ValueKind::tensor || value.items.size() == length,
            "the sequences have the lengths {} and {}", length, value.items.size());
  }
  Outputs outputs;
  for (const NamedType& declared : body.outputs) {
    if (length == 0 && declared.type.element == ElementType::undefined)
      raise<NoExpectation>("the sequence is empty, and the body does not declare the type of '{}'",
                           declared.name);
    outputs.emplace_back(ValueKind::sequence, declared.type.element);
  }
  for (size_t position = 0; position < length; ++position) {
    ExpectedValues samples;
    for (size_t i = 0; i < in.size(); ++i)
      samples.push_back(in.value(i).kind == ValueKind::tensor ? in.value(i) : in.value(i).items[position]);
    Outputs results = run_body(node, body, std::move(samples));
    for (size_t i = 0; i < outputs.size(); ++i) {
      outputs[i].element_type = results[i].element_type;
      outputs[i].items.emplace_back(tensor_result(std::move(results[i]), body.outputs[i]));
    }
  }
  return outputs;
}

const DefineOperator kSequenceMap({
    .name = "SequenceMap",
    .versions = {17},
    .evaluate = sequence_map,
    .shape_rule = {"SequenceMap gives a sequence for each output of its body, as long as its first input."},
    .value_rule = {"SequenceMap runs its body on the items at one position of each sequence, and on each "
                   "tensor whole."},
});

}  // namespace
}  // namespace opcert
