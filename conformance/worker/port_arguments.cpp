#include "conformance/worker/port_arguments.h"

#include <algorithm>

namespace opcert::worker {

PortArguments::PortArguments(const wire::Execute& request) {
  model_ = {sizeof(opcert_model), request.model.data(), request.model.size(), nullptr};
  if (request.node) {
    build_node(*request.node);
    model_.node = &node_;
  }
  for (const wire::Value& input : request.inputs) {
    inputs_.push_back(value("input " + std::to_string(inputs_.size()), input));
  }
}

const char* PortArguments::lend(const std::string& name, std::string_view bytes) {
  lent_.push_back({name, GuardedBuffer(bytes), bytes});
  return lent_.back().buffer.data();
}

const std::vector<opcert_string>& PortArguments::strings(const std::vector<std::string>& source) {
  auto& handles = strings_.emplace_back();
  for (const std::string& text : source) handles.push_back({text.c_str(), text.size()});
  return handles;
}

opcert_tensor PortArguments::tensor(const std::string& name, const wire::Tensor& source) {
  wire::check_tensor(source);
  std::string_view bytes = source.bytes;
  if (source.type == OPCERT_STRING) {
    const auto& handles = strings(source.strings);
    bytes = {reinterpret_cast<const char*>(handles.data()), handles.size() * sizeof(opcert_string)};
  }
  return {source.type, source.dims.size(), source.dims.data(), lend(name, bytes), bytes.size()};
}

opcert_value PortArguments::value(const std::string& name, const wire::Value& source) {
  if (source.kind == OPCERT_TENSOR) return {OPCERT_TENSOR, tensor(name, source.tensor), nullptr, 0};
  auto& items = items_.emplace_back();
  for (const wire::Value& item : source.items) {
    items.push_back(value(name + ", item " + std::to_string(items.size()), item));
  }
  return {source.kind, {.type = source.tensor.type}, items.data(), items.size()};
}

void PortArguments::build_node(const wire::Node& source) {
  const auto stored = [&](const std::string& name, const std::optional<wire::Tensor>& given) {
    return given ? &tensors_.emplace_back(tensor(name, *given)) : nullptr;
  };
  const auto data_of = [](const auto& list) { return list.empty() ? nullptr : list.data(); };
  for (const wire::Attribute& entry : source.attributes) {
    const size_t count =
        entry.floats.size() + entry.ints.size() + entry.strings.size() + (entry.tensor ? 1 : 0);
    attributes_.push_back({entry.name.c_str(), entry.type, count, data_of(entry.floats), data_of(entry.ints),
                           data_of(strings(entry.strings)), stored("attribute " + entry.name, entry.tensor)});
  }
  for (const wire::Operand& operand : source.inputs) {
    const std::string name = "the initializer of node input " + std::to_string(operands_.size());
    operands_.push_back({operand.input_index, stored(name, operand.constant), operand.type,
                         operand.dims ? std::ssize(*operand.dims) : -1,
                         operand.dims ? operand.dims->data() : nullptr});
  }
  node_ = {sizeof(opcert_node), source.name.c_str(),   source.domain.c_str(), source.op_type.c_str(),
           source.opset,        attributes_.data(),    attributes_.size(),    operands_.data(),
           operands_.size(),    source.outputs.data(), source.outputs.size()};
}

std::optional<CaughtFault> PortArguments::tampering() const {
  for (const Lent& lent : lent_) {
    if (const auto breach = lent.buffer.breach()) {
      return CaughtFault{wire::kOverrun, "it wrote " + *breach + " of " + lent.name};
    }
    if (lent.buffer.contents() == lent.original) continue;
    const auto byte =
        std::ranges::mismatch(lent.original, lent.buffer.contents()).in1 - lent.original.begin();
    return CaughtFault{wire::kInputModified,
                       "it changed " + lent.name + ", first at byte " + std::to_string(byte)};
  }
  return std::nullopt;
}

}  // namespace opcert::worker
