#include "device/runtime/program.h"

#include <fmt/ranges.h>

#include "device/runtime/refusal.h"

namespace npu {

Program::Program(Graph graph, Backend& backend)
    : graph_(std::move(graph)), backend_(backend), slots_(graph_.slot_count) {
  for (const auto& [edge, constant] : graph_.constants) {
    slots_[edge.slot] = upload(constant.type, constant.dims, constant.bytes.data());
  }
}

Tensor Program::upload(DataType type, const Dims& dims, const void* data) {
  return {type, {dims}, {dims}, backend_.upload(data, byte_size(type, dims))};
}

void Program::bind(std::span<const opcert_value> inputs) {
  check(inputs.size() == graph_.inputs.size(), "the graph has {} inputs, not {}", graph_.inputs.size(),
        inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Edge& edge = graph_.inputs[i];
    const opcert_tensor& given = inputs[i].tensor;
    check(inputs[i].kind == OPCERT_TENSOR && given.type == edge.type, "input {} must be a tensor of {}", i,
          type_name(edge.type));
    const Dims dims(given.dims, given.dims + given.rank);
    check(given.byte_size == byte_size(given.type, dims), "the data of input {} does not fit its shape", i);
    slots_[edge.slot] = upload(given.type, dims, given.data);
  }
}

void Program::run() {
  for (const Edge& input : graph_.inputs) {
    if (!std::holds_alternative<Tensor>(slots_[input.slot])) refuse(OPCERT_ERROR, "the inputs are not bound");
  }
  for (const Graph::Step& step : graph_.steps) slots_[step.output.slot] = {};
  Executor executor(backend_);
  for (const Graph::Step& step : graph_.steps) {
    std::vector<const Value*> operands;
    operands.reserve(step.inputs.size());
    for (const Edge& input : step.inputs) operands.push_back(&slots_[input.slot]);
    try {
      slots_[step.output.slot] = step.launch(executor, Operands(std::move(operands)));
    } catch (const Refusal& refusal) {
      throw refusal.within(step.origin);
    }
  }
  executor.flush();
  launched_ = executor.launched();
}

void Program::fetch_tensor(opcert_outputs& outputs, size_t index, const Tensor& tensor) {
  void* buffer = outputs.allocate(&outputs, index, tensor.type, tensor.dims().data(), tensor.dims().size());
  if (buffer == nullptr)
    refuse(OPCERT_ERROR, "no buffer for output {} of shape {}", index, dims_text(tensor.dims()));
  backend_.download(buffer, tensor.memory, tensor.stored_bytes());
}

void Program::fetch(opcert_outputs& outputs) {
  for (size_t i = 0; i < graph_.outputs.size(); ++i) {
    const Value& value = slots_[graph_.outputs[i].slot];
    if (const auto* sequence = std::get_if<Sequence>(&value)) {
      if (outputs.begin_sequence(&outputs, i) != OPCERT_OK) refuse(OPCERT_ERROR, "output {} was refused", i);
      for (const Tensor& item : *sequence) fetch_tensor(outputs, i, item);
    } else {
      fetch_tensor(outputs, i, std::get<Tensor>(value));
    }
  }
}

std::string Program::describe() const {
  std::string text;
  for (const Graph::Step& step : graph_.steps) {
    std::vector<std::string> inputs;
    inputs.reserve(step.inputs.size());
    for (const Edge& input : step.inputs)
      inputs.push_back(input.present() ? fmt::format("%{}", input.slot) : "_");
    text += fmt::format("%{} = {} ({})\n", step.output.slot, step.description, fmt::join(inputs, ", "));
  }
  return text + (launched_.empty() ? "no kernel was launched"
                                   : fmt::format("kernels: {}", fmt::join(launched_, ", ")));
}

}  // namespace npu
