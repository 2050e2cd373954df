#include <algorithm>

#include "conformance/cases/single_node.h"
#include "conformance/shrink/edits.h"
#include "reference/engine/engine.h"

namespace opcert {
namespace {

// Keeps the nodes up to this one, whose output becomes the graph's.
void end_at(Model& model, Values& inputs, size_t last) {
  model.nodes.resize(last + 1);
  model.outputs = {{.name = model.nodes[last].outputs[0]}};
  drop_unread_operands(model, inputs);
}

// What the first node gives becomes an input.
void drop_first_node(Model& model, Values& inputs) {
  const std::string name = model.nodes[0].outputs[0];
  Model first = model;
  first.nodes.resize(1);
  first.outputs = {{.name = name}};
  inputs.push_back(evaluate_nominally(first, inputs)[0]);
  model.inputs.push_back({.name = name});
  model.nodes.erase(model.nodes.begin());
  std::erase_if(model.outputs, [&](const NamedType& output) { return output.name == name; });
  drop_unread_operands(model, inputs);
}

// Its readers get one of its inputs in place of its output.
void bypass(Model& model, Values& inputs, size_t index, size_t position) {
  const GraphNode gone = model.nodes[index];
  model.nodes.erase(model.nodes.begin() + index);
  for (GraphNode& node : model.nodes)
    std::ranges::replace(node.inputs, gone.outputs[0], gone.inputs[position]);
  std::erase_if(model.outputs, [&](const NamedType& output) { return output.name == gone.outputs[0]; });
  drop_unread_operands(model, inputs);
}

}  // namespace

std::vector<Edit> graph_edits(Model& model, Values&) {
  if (model.nodes.size() < 2) return {};
  std::vector<Edit> edits;
  for (size_t i = 0; i + 1 < model.nodes.size(); ++i)
    edits.emplace_back([i](Model& m, Values& v) { end_at(m, v, i); });
  edits.emplace_back(drop_first_node);
  for (size_t i = 1; i + 1 < model.nodes.size(); ++i) {
    for (size_t position = 0; position < model.nodes[i].inputs.size(); ++position)
      edits.emplace_back([=](Model& m, Values& v) { bypass(m, v, i, position); });
  }
  if (model.outputs.size() > 1) edits.emplace_back([](Model& m, Values&) { m.outputs.pop_back(); });
  return edits;
}

}  // namespace opcert
