#include "conformance/cases/single_node.h"

#include <algorithm>
#include <set>

namespace opcert {
namespace {

void for_each_subgraph(const GraphNode& node, const auto& visit) {
  for (const Attribute& attribute : node.attributes) {
    if (const auto* graph = std::get_if<Subgraph>(&attribute.value)) visit(**graph);
  }
}

std::vector<std::string> names_from_outside(const Graph& graph) {
  std::set<std::string> own;
  for (const NamedType& input : graph.inputs) own.insert(input.name);
  for (const auto& [name, tensor] : graph.initializers) own.insert(name);
  std::vector<std::string> names;
  for (const GraphNode& node : graph.nodes) {
    std::ranges::copy_if(names_read_by(node), std::back_inserter(names),
                         [&](const std::string& name) { return !own.contains(name); });
    own.insert(node.outputs.begin(), node.outputs.end());
  }
  for (const NamedType& output : graph.outputs) {
    if (!own.contains(output.name)) names.push_back(output.name);
  }
  return names;
}

void add_called_functions(const Model& whole, const GraphNode& node, std::set<const Function*>& called) {
  const auto add_calls_of = [&](const Graph& graph) {
    for (const GraphNode& inner : graph.nodes) add_called_functions(whole, inner, called);
  };
  for_each_subgraph(node, add_calls_of);
  for (const Function& function : whole.functions) {
    if (function.domain == node.domain && function.name == node.op_type && called.insert(&function).second)
      add_calls_of(function.body);
  }
}

}  // namespace

std::vector<std::string> names_read_by(const GraphNode& node) {
  std::vector<std::string> names;
  std::set<std::string> seen{""};
  const auto add = [&](const std::vector<std::string>& more) {
    std::ranges::copy_if(more, std::back_inserter(names),
                         [&](const std::string& name) { return seen.insert(name).second; });
  };
  add(node.inputs);
  for_each_subgraph(node, [&](const Graph& graph) { add(names_from_outside(graph)); });
  return names;
}

Model model_of_node(const Model& whole, const GraphNode& node) {
  Model model{.opsets = whole.opsets};
  model.nodes = {node};
  for (const std::string& name : node.outputs) {
    if (!name.empty()) model.outputs.push_back({.name = name});
  }
  std::set<const Function*> called;
  add_called_functions(whole, node, called);
  for (const Function* function : called) model.functions.push_back(*function);
  return model;
}

std::optional<CellType> cell_type_of(const GraphNode& node, const Model& model) {
  const Schema* schema = schema_in_force(node.domain, node.op_type, model.opset(node.domain));
  const TypeConstraint* constraint = schema != nullptr ? schema->cell_constraint() : nullptr;
  if (constraint == nullptr) return std::nullopt;
  for (const auto& [names, parameters] :
       {std::pair(&node.inputs, &schema->inputs), std::pair(&node.outputs, &schema->outputs)}) {
    for (size_t i = 0; i < std::min(names->size(), parameters->size()); ++i) {
      if ((*parameters)[i].type != constraint->name) continue;
      if (const auto constant = model.initializers.find((*names)[i]); constant != model.initializers.end())
        return CellType{constant->second.type()};
      for (const auto* declared : {&model.inputs, &model.outputs}) {
        const auto found = std::ranges::find(*declared, (*names)[i], &NamedType::name);
        if (found != declared->end())
          return CellType{found->type.element, found->type.sequence, found->type.optional};
      }
    }
  }
  return std::nullopt;
}

void drop_unread_operands(Model& model, Values& inputs) {
  std::set<std::string> read;
  for (const GraphNode& node : model.nodes)
    std::ranges::move(names_read_by(node), std::inserter(read, read.end()));
  for (const NamedType& output : model.outputs) read.insert(output.name);
  std::erase_if(model.initializers, [&](const auto& entry) { return !read.contains(entry.first); });
  for (size_t i = inputs.size(); i-- > 0;) {
    if (read.contains(model.inputs[i].name)) continue;
    model.inputs.erase(model.inputs.begin() + i);
    inputs.erase(inputs.begin() + i);
  }
}

}  // namespace opcert
