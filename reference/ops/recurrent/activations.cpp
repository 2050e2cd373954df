#include "reference/ops/recurrent/activations.h"

#include <algorithm>
#include <array>

namespace opcert {
namespace {

constexpr Dispute kParametersByPosition{
    "activation_alpha and activation_beta have an entry for every activation, not only for those that take "
    "one"};

Number constant_like(const Number& x, Real value) { return {x.arithmetic(), value}; }
Number relu(const Number& x) { return max(x, constant_like(x, 0)); }

// `x` from `threshold` on. Where `x` is in doubt, so is the branch.
Number branching(const Number& x, const Number& threshold, const Number& below) {
  const Number branches = x.value() < threshold.value() ? either(below, x) : either(x, below);
  if (x.range().may_be_nan) return {x.arithmetic(), Bounded::anything(branches.value())};
  if (x.range().low >= threshold.range().high) return x;
  return x.range().high < threshold.range().low ? below : branches;
}

Number leaky_relu(const Number& x, Real alpha, Real) { return branching(x, constant_like(x, 0), alpha * x); }
Number thresholded_relu(const Number& x, Real alpha, Real) {
  return branching(x, constant_like(x, alpha), constant_like(x, 0));
}
Number elu(const Number& x, Real alpha, Real) {
  return branching(x, constant_like(x, 0), alpha * (exp(-relu(-x)) - 1));
}
Number hard_sigmoid(const Number& x, Real alpha, Real beta) {
  return min(relu(alpha * x + beta), constant_like(x, 1));
}

constexpr std::array<GateFunction, 11> kFunctions{{
    {.name = "Tanh", .apply = [](const Number& x, Real, Real) { return tanh(x); }, .optional = false},
    {.name = "Sigmoid", .apply = [](const Number& x, Real, Real) { return sigmoid(x); }, .optional = false},
    {.name = "Relu", .apply = [](const Number& x, Real, Real) { return relu(x); }, .optional = false},
    {"Affine", [](const Number& x, Real alpha, Real beta) { return alpha * x + beta; }, 2},
    {"LeakyRelu", leaky_relu, 1, 0.01F},
    {"ThresholdedRelu", thresholded_relu, 1, 1},
    {"ScaledTanh", [](const Number& x, Real alpha, Real beta) { return alpha * tanh(beta * x); }, 2},
    {"HardSigmoid", hard_sigmoid, 2, 0.2F, 0.5F},
    {"Elu", elu, 1, 1},
    {"Softsign", [](const Number& x, Real, Real) { return x / (1 + abs(x)); }},
    {"Softplus", [](const Number& x, Real, Real) { return softplus(x); }},
}};

// Gives each function that has at least `needed` parameters its value from the attribute.
void assign(const Node& node, std::string_view attribute, int needed, Real GateFunction::* parameter,
            std::vector<GateFunction>& functions) {
  const auto values = node.attr_or(attribute, std::vector<float>());
  size_t consumed = 0;
  for (size_t position = 0; position < functions.size(); ++position) {
    if (functions[position].parameters < needed) continue;
    Real& value = functions[position].*parameter;
    const auto entry = [&](size_t i) -> Real { return i < values.size() ? values[i] : value; };
    const size_t next = consumed++;
    value = entry(entry(next) != entry(position) && node.takes(kParametersByPosition) ? position : next);
    if (!std::isnan(value)) continue;
    node.mark_unfair("Affine and ScaledTanh are no ONNX operators, so their parameters have no defaults");
    functions[position].open = true;
    value = parameter == &GateFunction::beta && functions[position].name == "Affine" ? 0 : 1;
  }
}

}  // namespace

std::span<const GateFunction> all_gate_functions() { return kFunctions; }

std::vector<GateFunction> gate_functions_of(const Node& node, const std::vector<std::string>& defaults,
                                            int64_t directions) {
  std::vector<std::string> names = defaults;
  if (directions == 2) names.insert(names.end(), defaults.begin(), defaults.end());
  if (node.has("activations")) {
    const auto& given = node.attr<std::vector<std::string>>("activations");
    const bool like_the_default = defaults.size() == 1 && given.size() == 2;
    require(given.size() == names.size() || like_the_default, "'activations' must have {} entries, not {}",
            names.size(), given.size());
    if (given.size() != names.size())
      node.allow_refusal("the text has one activation for a one-way RNN, and the default two");
    names = given;
  }
  std::vector<GateFunction> functions;
  for (const std::string& name : names) {
    const auto* found = std::ranges::find(kFunctions, name, &GateFunction::name);
    require(found != kFunctions.end(), "there is no activation '{}'", name);
    if (found->optional) node.allow_refusal("the activations other than Relu, Tanh and Sigmoid are optional");
    functions.push_back(*found);
  }
  assign(node, "activation_alpha", 1, &GateFunction::alpha, functions);
  assign(node, "activation_beta", 2, &GateFunction::beta, functions);
  return functions;
}

}  // namespace opcert
