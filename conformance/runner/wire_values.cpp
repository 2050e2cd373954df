#include "conformance/runner/wire_values.h"

#include <opcert/port.h>

#include <algorithm>

namespace opcert {
namespace {

// A port may ask for this much more than the expected outputs need before it is stopped.
constexpr int64_t kSpareOutputBytes = int64_t{1} << 28;
constexpr int64_t kWidestElementBytes = 16;

wire::Tensor to_wire(const Tensor& tensor) {
  wire::Tensor result{static_cast<int32_t>(tensor.type()), tensor.shape(), tensor.pack()};
  for (int64_t i = 0; tensor.type() == ElementType::string && i < tensor.size(); ++i) {
    result.strings.emplace_back(tensor.raw(i));
  }
  return result;
}

wire::Value to_wire(const Value& value) {
  if (value.kind == ValueKind::tensor) return {OPCERT_TENSOR, to_wire(value.tensor)};
  wire::Value result{value.kind == ValueKind::sequence ? OPCERT_SEQUENCE : OPCERT_OPTIONAL,
                     {static_cast<int32_t>(value.element_type)}};
  for (const Value& item : value.items) result.items.push_back(to_wire(item));
  return result;
}

struct AttributeFiller {
  wire::Attribute& out;

  void operator()(int64_t value) const { out.ints = {value}; }
  void operator()(float value) const { out.floats = {value}; }
  void operator()(const std::string& value) const { out.strings = {value}; }
  void operator()(const Tensor& value) const { out.tensor = to_wire(value); }
  void operator()(const std::vector<int64_t>& values) const { out.ints = values; }
  void operator()(const std::vector<float>& values) const { out.floats = values; }
  void operator()(const std::vector<std::string>& values) const { out.strings = values; }
  // The decoded view names the other types, and leaves their values in the model.
  template <class Other>
  void operator()(const Other&) const {}
};

int64_t position_of(const std::string& name, const std::vector<NamedType>& list) {
  const auto found = std::ranges::find(list, name, &NamedType::name);
  return name.empty() || found == list.end() ? -1 : found - list.begin();
}

wire::Operand operand_named(const std::string& name, const Model& model) {
  if (const auto constant = model.initializers.find(name); constant != model.initializers.end()) {
    const Tensor& tensor = constant->second;
    return {-1, to_wire(tensor), static_cast<int32_t>(tensor.type()), tensor.shape()};
  }
  const int64_t index = position_of(name, model.inputs);
  if (index < 0) return {};
  const ValueType& type = model.inputs[index].type;
  return {index, std::nullopt, static_cast<int32_t>(type.element), type.shape};
}

std::optional<wire::Node> node_view(const Model& model) {
  if (model.nodes.size() != 1) return std::nullopt;
  const GraphNode& node = model.nodes[0];
  wire::Node view{node.name, node.domain, node.op_type, model.opset(node.domain)};
  for (const std::string& name : node.outputs) view.outputs.push_back(position_of(name, model.outputs));
  if (std::ranges::count_if(view.outputs, [](int64_t index) { return index >= 0; }) !=
      std::ssize(model.outputs)) {
    return std::nullopt;
  }
  for (const Attribute& attribute : node.attributes) {
    view.attributes.push_back({attribute.name, static_cast<int32_t>(type_of(attribute.value))});
    std::visit(AttributeFiller{view.attributes.back()}, attribute.value);
  }
  for (const std::string& name : node.inputs) view.inputs.push_back(operand_named(name, model));
  return view;
}

Tensor from_wire(const wire::Tensor& source) {
  wire::check_tensor(source);
  const auto type = static_cast<ElementType>(source.type);
  if (std::ssize(source.dims) > kMaxRank || element_count(source.dims) > kMaxElements) {
    throw wire::Malformed("a tensor is larger than the limit");
  }
  if (type != ElementType::string) return Tensor::unpack(type, source.dims, source.bytes);
  Tensor tensor(type, source.dims);
  for (int64_t i = 0; i < tensor.size(); ++i) tensor.set_raw(i, source.strings[i]);
  return tensor;
}

}  // namespace

wire::Execute request_for(const Case& test) {
  wire::Execute request{.model = test.serialized,
                        .node = node_view(test.model),
                        .output_count = std::ssize(test.model.outputs),
                        .max_output_bytes = kSpareOutputBytes + kWidestElementBytes * test.element_count()};
  for (const Value& input : test.inputs) request.inputs.push_back(to_wire(input));
  return request;
}

Values from_wire(const std::vector<wire::Value>& values) {
  Values result;
  for (const wire::Value& value : values) {
    if (value.kind == OPCERT_TENSOR) {
      result.emplace_back(from_wire(value.tensor));
      continue;
    }
    if (value.kind != OPCERT_SEQUENCE && value.kind != OPCERT_OPTIONAL)
      throw wire::Malformed("a value has an unknown kind");
    Values items = from_wire(value.items);
    const ElementType type = items.empty() ? ElementType::undefined : items[0].element_type;
    result.emplace_back(value.kind == OPCERT_SEQUENCE ? ValueKind::sequence : ValueKind::optional, type,
                        std::move(items));
  }
  return result;
}

}  // namespace opcert
