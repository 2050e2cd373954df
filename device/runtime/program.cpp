#include "device/runtime/program.h"

#include <fmt/ranges.h>

#include "device/runtime/transfer.h"

namespace npu {

Program::Program(LoweredModel model, Backend& backend) : model_(std::move(model)), backend_(backend) {
  model_.graph.rehearse(backend_, model_.input_dims);
}

Value Program::bind_value(const opcert_value& given, ValueType expected) {
  const auto kind = expected.is_optional   ? OPCERT_OPTIONAL
                    : expected.is_sequence ? OPCERT_SEQUENCE
                                           : OPCERT_TENSOR;
  const opcert_tensor& tensor = given.tensor;
  if (given.kind != kind || (kind == OPCERT_TENSOR && tensor.type != expected.type))
    refuse(OPCERT_INVALID, "it must be {}", expected.text());
  if (kind == OPCERT_TENSOR) {
    return lend_to_device(backend_, tensor.type, Dims(tensor.dims, tensor.dims + tensor.rank), tensor.data,
                          tensor.byte_size);
  }
  if (kind == OPCERT_OPTIONAL)
    return given.item_count == 0 ? Value{}
                                 : bind_value(given.items[0], {expected.type, expected.is_sequence});
  Sequence items;
  for (const opcert_value& item : std::span(given.items, given.item_count))
    items.push_back(std::get<Tensor>(bind_value(item, {expected.type})));
  return items;
}

void Program::bind(std::span<const opcert_value> inputs) {
  inputs_.reset();
  outputs_.clear();
  const Edges& edges = model_.graph.inputs;
  check(inputs.size() == edges.size(), "the graph has {} inputs, not {}", edges.size(), inputs.size());
  Values values;
  for (size_t i = 0; i < inputs.size(); ++i) {
    try {
      values.push_back(bind_value(inputs[i], edges[i]));
    } catch (const Refusal& refusal) {
      throw refusal.within(fmt::format("input {}", i));
    }
  }
  inputs_ = std::move(values);
}

void Program::run() {
  if (!inputs_) refuse(OPCERT_ERROR, "the inputs are not bound");
  outputs_.clear();
  Executor executor(backend_);
  outputs_ = model_.graph.run(executor, *inputs_);
  launched_ = executor.launched();
  launch_count_ = executor.launch_count();
}

void Program::fetch_tensor(opcert_outputs& outputs, size_t index, const Tensor& tensor) {
  void* buffer = outputs.allocate(&outputs, index, tensor.type, tensor.dims().data(), tensor.dims().size());
  if (buffer == nullptr)
    refuse(OPCERT_ERROR, "no buffer for output {} of shape {}", index, dims_text(tensor.dims()));
  copy_from_device(backend_, tensor, buffer);
}

void Program::fetch(opcert_outputs& outputs) {
  for (size_t i = 0; i < outputs_.size(); ++i) {
    const auto* sequence = std::get_if<Sequence>(&outputs_[i]);
    if ((model_.graph.outputs[i].is_optional && outputs.begin_optional(&outputs, i) != OPCERT_OK) ||
        (sequence != nullptr && outputs.begin_sequence(&outputs, i) != OPCERT_OK))
      refuse(OPCERT_ERROR, "output {} was refused", i);
    if (sequence != nullptr) {
      for (const Tensor& item : *sequence) fetch_tensor(outputs, i, item);
    } else if (const auto* tensor = std::get_if<Tensor>(&outputs_[i])) {
      fetch_tensor(outputs, i, *tensor);
    }
  }
}

std::string Program::describe() const {
  const std::string ops = model_.graph.describe();
  if (launched_.empty()) return ops + "no kernel was launched";
  const int64_t unlisted = launch_count_ - std::ssize(launched_);
  return fmt::format("{}kernels: {}{}", ops, fmt::join(launched_, ", "),
                     unlisted > 0 ? fmt::format(", and {} more", unlisted) : "");
}

}  // namespace npu
