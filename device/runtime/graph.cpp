#include "device/runtime/graph.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace npu {
namespace {

// The values of one run of a graph.
class Frame {
 public:
  explicit Frame(const Graph& graph) : constants_(graph.constants), values_(graph.constants.size()) {}

  const Value& operator[](const Edge& edge) const {
    return constants_[edge.slot] ? *constants_[edge.slot] : values_[edge.slot];
  }
  void set(const Edge& edge, Value value) { values_[edge.slot] = std::move(value); }

  void run(const Graph::Step& step, Executor& executor) {
    std::vector<const Value*> operands;
    operands.reserve(step.inputs.size());
    for (const Edge& input : step.inputs) operands.push_back(&(*this)[input]);
    Values results = run_step(step, executor, Operands(std::move(operands), spares_of(step)));
    for (size_t i = 0; i < step.outputs.size(); ++i) set(step.outputs[i], std::move(results[i]));
    for (const size_t slot : step.last_uses) values_[slot] = {};
  }

 private:
  // A view, a sequence, a constant or the graph's caller that shares the memory would count as a holder.
  Operands::Spares spares_of(const Graph::Step& step) const {
    Operands::Spares spares;
    for (const size_t slot : step.last_uses) {
      const auto* tensor = std::get_if<Tensor>(&values_[slot]);
      if (tensor != nullptr && tensor->memory.use_count() == 1) spares.push_back(tensor);
    }
    return spares;
  }

  const std::vector<std::optional<Value>>& constants_;
  Values values_;
};

std::string edges_text(const Edges& edges) {
  std::vector<std::string> names;
  names.reserve(edges.size());
  for (const Edge& edge : edges) names.push_back(edge.present() ? fmt::format("%{}", edge.slot) : "_");
  return fmt::to_string(fmt::join(names, ", "));
}

}  // namespace

std::string ValueType::text() const {
  return fmt::format("{}{}{}", is_optional ? "optional " : "", is_sequence ? "sequence of " : "",
                     type_name(type));
}

Values one_value(Value value) {
  Values values;
  values.push_back(std::move(value));
  return values;
}

Values run_step(const Graph::Step& step, Executor& executor, const Operands& in) {
  try {
    Values results = step.launch(executor, in);
    executor.flush();
    if (results.size() < step.outputs.size())
      refuse(OPCERT_ERROR, "{} gave too few outputs", step.description);
    for (size_t i = 0; i < step.outputs.size(); ++i) {
      // Later kernels read the memory as the type that the plugin promised.
      const auto* tensor = std::get_if<Tensor>(&results[i]);
      if (tensor != nullptr && tensor->type != step.outputs[i].type) {
        refuse(OPCERT_ERROR, "{} gave {}, not {}", step.description, type_name(tensor->type),
               step.outputs[i].text());
      }
    }
    return results;
  } catch (const Refusal& refusal) {
    throw refusal.within(step.origin);
  }
}

Values Graph::run(Executor& executor, Values given) const {
  Frame frame(*this);
  for (size_t i = 0; i < inputs.size(); ++i) frame.set(inputs[i], std::move(given.at(i)));
  for (const Step& step : steps) {
    if (!step.is_folded) frame.run(step, executor);
  }
  Values results;
  results.reserve(outputs.size());
  for (const Edge& output : outputs) results.push_back(frame[output]);
  return results;
}

void Graph::rehearse(Backend& backend, const std::vector<std::optional<Dims>>& input_dims) const {
  const auto is_constant = [&](const Edge& edge) { return edge.present() && constants[edge.slot]; };
  const auto last_packer = std::find_if(steps.rbegin(), steps.rend(), [&](const Step& step) {
    return step.packs_weights && !step.is_folded && std::ranges::any_of(step.inputs, is_constant);
  });
  if (last_packer == steps.rend()) return;

  Frame frame(*this);
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (input_dims[i]) frame.set(inputs[i], Tensor{inputs[i].type, {*input_dims[i]}, {*input_dims[i]}});
  }
  const auto has_shape = [&](const Edge& edge) { return !edge.present() || frame[edge].index() != 0; };
  const auto has_values = [&](const Edge& edge) {
    const auto* tensor = std::get_if<Tensor>(&frame[edge]);
    return !edge.present() || (tensor != nullptr && tensor->memory != nullptr);
  };
  for (const Step& step : std::span(steps.begin(), last_packer.base())) {
    if (step.is_folded || !step.bodies.empty() || !std::ranges::all_of(step.inputs, has_shape)) continue;
    // Arithmetic on shapes runs for real, since the steps after it need its values.
    const bool is_real = std::ranges::all_of(step.inputs, has_values);
    Executor executor(backend, is_real ? Executor::Mode::run : Executor::Mode::rehearse);
    try {
      // Declared inputs and views have not been through allocate().
      for (const Edge& input : step.inputs) {
        const auto* tensor = std::get_if<Tensor>(&frame[input]);
        if (tensor != nullptr && tensor->memory == nullptr) expect_rehearsable(tensor->dims());
      }
      frame.run(step, executor);
    } catch (const Refusal&) {
      // Its shapes depend on values, or it is wrong, which the run will say. What follows from it is skipped.
      continue;
    }
  }
}

std::string Graph::describe(size_t indent) const {
  std::string text;
  for (const Step& step : steps) {
    text += fmt::format("{:{}}{} = {} ({}){}\n", "", indent, edges_text(step.outputs), step.description,
                        edges_text(step.inputs), step.is_folded ? ", folded" : "");
    for (const auto& body : step.bodies) {
      text += fmt::format("{:{}}  body ({}) -> ({})\n{}", "", indent, edges_text(body->inputs),
                          edges_text(body->outputs), body->describe(indent + 4));
    }
  }
  return text;
}

}  // namespace npu
