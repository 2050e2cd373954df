#include "reference/ops/control/bodies.h"

namespace opcert {
namespace {

Integer single_value(const ExpectedValue& value, ElementType type, std::string_view what) {
  const Expected& tensor = value.tensor;
  require(value.kind == ValueKind::tensor && tensor.type() == type && tensor.size() == 1, "{} must be one {}",
          what, type);
  if (!tensor.is_exact()) raise<NoExpectation>("{} is not known exactly", what);
  return tensor.nominal().integer(0);
}

bool is_true(const ExpectedValue& condition) {
  return single_value(condition, ElementType::boolean, "the condition") != 0;
}

Outputs branch(const Node& node, const Inputs& in) {
  const Graph& then_branch = body_of(node, "then_branch", 0, node.output_count());
  const Graph& else_branch = body_of(node, "else_branch", 0, node.output_count());
  return run_body(node, is_true(in.value(0)) ? then_branch : else_branch, {});
}

Outputs loop(const Node& node, const Inputs& in) {
  ExpectedValues carried;
  for (size_t i = 2; i < in.size(); ++i) carried.push_back(in.value(i));
  require(node.output_count() >= carried.size(), "there are {} carried values, but {} outputs",
          carried.size(), node.output_count());
  const Graph& body = body_of(node, "body", 2 + carried.size(), 1 + node.output_count());
  if (!in.has(0) && !in.has(1)) raise<NoExpectation>("without a trip count and a condition, it never ends");
  const Integer trips =
      in.has(0) ? single_value(in.value(0), ElementType::int64, "the trip count") : INT64_MAX;
  ExpectedValue condition = in.has(1) ? in.value(1) : Expected(Tensor::scalar(ElementType::boolean, 1));

  std::vector<std::vector<Expected>> scanned(node.output_count() - carried.size());
  // Without the input `cond`, the body's condition is ignored.
  for (int64_t turn = 0; turn < trips && (!in.has(1) || is_true(condition)); ++turn) {
    ExpectedValues inputs{Expected(Tensor::scalar(ElementType::int64, turn)), condition};
    for (ExpectedValue& value : carried) inputs.push_back(std::move(value));
    Outputs results = run_body(node, body, std::move(inputs));
    condition = std::move(results[0]);
    for (size_t i = 0; i < carried.size(); ++i) carried[i] = std::move(results[1 + i]);
    for (size_t i = 0, at = 1 + carried.size(); i < scanned.size(); ++i, ++at) {
      scanned[i].push_back(tensor_result(std::move(results[at]), body.outputs[at]));
      check_element_count(scanned[i].back().size() * (turn + 1));
    }
  }
  Outputs outputs = std::move(carried);
  for (const auto& turns : scanned)
    outputs.emplace_back(stack_turns(turns, 0, body.outputs[1 + outputs.size()]));
  return outputs;
}

const DefineOperator kIf({
    .name = "If",
    .versions = {1, 11, 13, 16, 19, 21, 23, 24, 25},
    .evaluate = branch,
    .shape_rule = {"If gives the outputs of the branch that cond chooses, with their types and shapes."},
    .value_rule = {"If runs then_branch if cond is true and else_branch if not; both see the enclosing "
                   "graph's values."},
});

const DefineOperator kLoop({
    .name = "Loop",
    .versions = {1, 11, 13, 16, 19, 21, 23, 24, 25},
    .evaluate = loop,
    .shape_rule = {"Loop turns while i < M and the condition holds, each only if that input is given; a scan "
                   "output gains one leading axis, of the number of turns."},
    .value_rule = {"Loop turns while i < M and the condition holds, each only if that input is given, and "
                   "hands the body's carried outputs to the next turn by position."},
});

}  // namespace
}  // namespace opcert
