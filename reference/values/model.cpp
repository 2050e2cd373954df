#include "reference/values/model.h"

#include <algorithm>
#include <array>

namespace opcert {

AttributeType type_of(const AttributeValue& value) {
  using enum AttributeType;
  if (const auto* opaque = std::get_if<OpaqueAttribute>(&value))
    return static_cast<AttributeType>(opaque->type);
  return std::array{integer, real, string, tensor, integers, reals, strings, graph, sparse_tensor, type}.at(
      value.index());
}

std::string_view format_as(AttributeType type) {
  constexpr std::array<std::string_view, 15> kNames{
      "UNDEFINED", "FLOAT",   "INT",    "STRING",        "TENSOR",         "GRAPH",      "FLOATS",     "INTS",
      "STRINGS",   "TENSORS", "GRAPHS", "SPARSE_TENSOR", "SPARSE_TENSORS", "TYPE_PROTO", "TYPE_PROTOS"};
  const auto number = static_cast<size_t>(type);
  return kNames[number < kNames.size() ? number : 0];
}

const AttributeValue* GraphNode::find(std::string_view attribute) const {
  const auto found = std::ranges::find(attributes, attribute, &Attribute::name);
  return found == attributes.end() ? nullptr : &found->value;
}

void GraphNode::set(const std::string& attribute, AttributeValue value) {
  const auto found = std::ranges::find(attributes, attribute, &Attribute::name);
  if (found == attributes.end()) {
    attributes.push_back({attribute, std::move(value)});
  } else {
    found->value = std::move(value);
  }
}

void GraphNode::erase(std::string_view attribute) {
  std::erase_if(attributes, [&](const Attribute& candidate) { return candidate.name == attribute; });
}

std::vector<Tensor*> given_tensors(Model& model, Values& inputs) {
  std::vector<Tensor*> tensors;
  for (Value& input : inputs) for_each_tensor(input, [&](Tensor& tensor) { tensors.push_back(&tensor); });
  for (auto& [name, tensor] : model.initializers) tensors.push_back(&tensor);
  return tensors;
}

int64_t Model::opset(std::string_view domain) const {
  const auto found = opsets.find(domain);
  return found == opsets.end() ? 0 : found->second;
}

std::string qualified_name(std::string_view domain, std::string_view op_type) {
  std::string name(op_type);
  return domain == kOnnxDomain ? name : std::string(domain) + "." + name;
}

}  // namespace opcert
