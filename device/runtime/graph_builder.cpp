#include "device/runtime/graph_builder.h"

#include <ranges>

namespace npu {

Edge GraphBuilder::new_edge(ValueType type) {
  graph_.constants.emplace_back();
  return {type, graph_.constants.size() - 1};
}

Edge GraphBuilder::add_input(ValueType type) { return graph_.inputs.emplace_back(new_edge(type)); }

void GraphBuilder::set_constant(const Edge& edge, Value value) {
  auto* tensor = std::get_if<Tensor>(&value);
  if (tensor != nullptr && tensor->packed == nullptr)
    tensor->packed = std::make_shared<std::vector<std::any>>();
  graph_.constants[edge.slot] = std::move(value);
}

Edge GraphBuilder::add_constant(ValueType type, Value value) {
  const Edge edge = new_edge(type);
  set_constant(edge, std::move(value));
  return edge;
}

const Value* GraphBuilder::constant(const Edge& edge) const {
  const std::optional<Value>& known = graph_.constants[edge.slot];
  return known ? &*known : nullptr;
}

Edges GraphBuilder::add_step(Graph::Step step, const std::vector<ValueType>& output_types) {
  for (const ValueType& type : output_types) step.outputs.push_back(new_edge(type));
  // A loop may be endless, and in a branch that is never taken.
  if (step.bodies.empty()) fold(step);
  return graph_.steps.emplace_back(std::move(step)).outputs;
}

void GraphBuilder::fold(Graph::Step& step) {
  std::vector<const Value*> operands;
  for (const Edge& input : step.inputs) {
    if (operands.emplace_back(constant(input)) == nullptr) return;
  }
  try {
    Executor executor(backend_);
    Values results = run_step(step, executor, Operands(std::move(operands)));
    for (size_t i = 0; i < step.outputs.size(); ++i) {
      // A list holds few forms, so the parts of a split constant do not share one.
      if (auto* tensor = std::get_if<Tensor>(&results[i])) tensor->packed = nullptr;
      set_constant(step.outputs[i], std::move(results[i]));
    }
    step.is_folded = true;
  } catch (const Refusal&) {
    // The step stays, and refuses if it is ever reached.
    return;
  }
}

Edge GraphBuilder::capture(const GraphBuilder& outer, const Edge& edge) {
  size_t& slot = inner_by_outer_slot_[edge.slot];
  if (slot == 0) {
    const Value* value = outer.constant(edge);
    if (value == nullptr) captured_.push_back(edge);
    slot = (value != nullptr ? add_constant(edge, *value) : add_input(edge)).slot;
  }
  // An optional and its content share a slot.
  return {static_cast<ValueType>(edge), slot};
}

Graph GraphBuilder::finish(Edges outputs, void (*optimise)(Graph&)) {
  graph_.outputs = std::move(outputs);
  optimise(graph_);
  std::vector<bool> read_later(graph_.constants.size());
  read_later[0] = true;
  for (const Edge& output : graph_.outputs) read_later[output.slot] = true;
  for (Graph::Step& step : std::views::reverse(graph_.steps)) {
    if (step.is_folded) continue;
    for (const Edges* edges : {&step.outputs, &step.inputs}) {
      for (const Edge& edge : *edges) {
        if (!read_later[edge.slot]) step.last_uses.push_back(edge.slot);
        read_later[edge.slot] = true;
      }
    }
  }
  // Such as the weights of which a converted copy was folded.
  for (size_t slot = 0; slot < read_later.size(); ++slot) {
    if (!read_later[slot]) graph_.constants[slot].reset();
  }
  return std::move(graph_);
}

}  // namespace npu
