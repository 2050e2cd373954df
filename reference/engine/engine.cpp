#include "reference/engine/engine.h"

#include <map>

#include "reference/engine/conformity.h"

namespace opcert {
namespace {

using Scope = std::map<std::string_view, ExpectedValue>;

const Schema& schema_for(const GraphNode& node, const Model& model) {
  const int64_t opset = model.opset(node.domain);
  require(opset != 0, "the model does not import its domain");
  if (const Schema* schema = schema_in_force(node.domain, node.op_type, opset)) {
    require(!schema->deprecated, "it is deprecated from opset {}", schema->since_version);
    return *schema;
  }
  const auto versions = schema_versions(node.domain, node.op_type);
  require(versions.empty() || opset >= versions[0]->since_version, "it does not exist at opset {}", opset);
  raise<NoExpectation>("the reference does not know it at opset {}", opset);
}

Inputs gather_inputs(const GraphNode& node, const Scope& scope) {
  std::vector<const ExpectedValue*> values;
  for (const std::string& name : node.inputs) {
    const auto found = scope.find(name);
    require(name.empty() || found != scope.end(), "nothing before it defines input '{}'", name);
    values.push_back(name.empty() ? nullptr : &found->second);
  }
  return Inputs(std::move(values));
}

// What is computed from a convention is no more binding than that convention.
const Rule* inherited_convention(const Inputs& inputs) {
  const Rule* convention = nullptr;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs.has(i)) continue;
    for_each_tensor(inputs.value(i), [&](const Expected& tensor) {
      if (convention == nullptr) convention = tensor.convention();
    });
  }
  return convention;
}

void evaluate_node(const GraphNode& node, const Model& model, Evaluation& evaluation, Scope& scope) {
  const Schema& schema = schema_for(node, model);
  const Operator* definition = find_operator(schema);
  if (definition == nullptr) raise<NoExpectation>("the reference lacks version {}", schema.since_version);
  const Inputs inputs = gather_inputs(node, scope);
  check_against_schema(node, inputs, schema);

  Outputs outputs = definition->evaluate(Node(node, schema, evaluation), inputs);
  const Rule* convention = inherited_convention(inputs);
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    if (node.outputs[i].empty()) continue;
    for_each_tensor(outputs.at(i), [&](Expected& tensor) {
      tensor.set_rules(definition->shape_rule, definition->value_rule);
      for (int64_t j = 0; convention != nullptr && j < tensor.size(); ++j) tensor.set_rule(j, *convention);
    });
    const bool is_new = scope.emplace(node.outputs[i], std::move(outputs[i])).second;
    require(is_new, "output '{}' is already defined", node.outputs[i]);
  }
}

std::string about(const GraphNode& node, const std::exception& error) {
  const std::string op = qualified_name(node.domain, node.op_type);
  return node.name.empty() ? fmt::format("{}: {}", op, error.what())
                           : fmt::format("{} node '{}': {}", op, node.name, error.what());
}

}  // namespace

Reading evaluate(const Model& model, const Values& inputs, const Profile& profile, Disputes taken) {
  require(inputs.size() == model.inputs.size(), "the graph has {} inputs, but {} were given",
          model.inputs.size(), inputs.size());
  Scope scope;
  for (const auto& [name, tensor] : model.initializers) scope.emplace(name, Expected(tensor));
  for (size_t i = 0; i < inputs.size(); ++i) scope.emplace(model.inputs[i].name, expect_exactly(inputs[i]));

  Evaluation evaluation{.profile = profile, .taken = std::move(taken)};
  for (const GraphNode& node : model.nodes) {
    try {
      evaluate_node(node, model, evaluation, scope);
    } catch (const InvalidModel& error) {
      throw InvalidModel(about(node, error));
    } catch (const NoExpectation& error) {
      throw NoExpectation(about(node, error));
    }
  }

  Reading reading{.taken = evaluation.taken,
                  .met = evaluation.met,
                  .unfair = evaluation.unfair,
                  .refusable = evaluation.refusable};
  for (const NamedType& output : model.outputs) {
    const auto found = scope.find(output.name);
    require(found != scope.end(), "nothing defines the graph's output '{}'", output.name);
    reading.outputs.push_back(model.outputs.size() == 1 ? std::move(found->second) : found->second);
  }
  return reading;
}

std::vector<Reading> other_readings(const Model& model, const Values& inputs, const Profile& profile,
                                    const Reading& first) {
  std::vector<Reading> readings;
  std::set<Disputes> tried{first.taken};
  // One reading can bring up a dispute that another never meets, so each is followed up in turn.
  for (size_t next = 0; next <= readings.size(); ++next) {
    const Disputes taken = next == 0 ? first.taken : readings[next - 1].taken;
    for (const std::string_view dispute : Disputes(next == 0 ? first.met : readings[next - 1].met)) {
      Disputes more = taken;
      more.insert(dispute);
      if (!tried.insert(more).second) continue;
      try {
        readings.push_back(evaluate(model, inputs, profile, more));
      } catch (const InvalidModel&) {
        continue;  // A later node does not fit this reading, so a port cannot have followed it.
      }
    }
  }
  return readings;
}

}  // namespace opcert
