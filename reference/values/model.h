#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "reference/values/value.h"

// An ONNX model without protobuf. It can hold invalid models too.
namespace opcert {

// The default domain always has this spelling here, never the empty one.
inline constexpr std::string_view kOnnxDomain = "ai.onnx";

// Numbered as in ONNX's AttributeProto.AttributeType.
enum class AttributeType {
  real = 1,
  integer = 2,
  string = 3,
  tensor = 4,
  reals = 6,
  integers = 7,
  strings = 8
};

// An attribute of a type that is not decoded, such as a graph.
struct OpaqueAttribute {
  int type = 0;
  bool operator==(const OpaqueAttribute&) const = default;
};

using AttributeValue = std::variant<int64_t, float, std::string, Tensor, std::vector<int64_t>,
                                    std::vector<float>, std::vector<std::string>, OpaqueAttribute>;

AttributeType type_of(const AttributeValue& value);
std::string_view format_as(AttributeType type);

struct Attribute {
  std::string name;
  AttributeValue value;
};

struct GraphNode {
  std::string name;
  std::string domain{kOnnxDomain};
  std::string op_type;
  // An empty name is an omitted input or output.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<Attribute> attributes;

  const AttributeValue* find(std::string_view attribute) const;
  void set(const std::string& attribute, AttributeValue value);
  void erase(std::string_view attribute);
};

struct ValueType {
  bool optional = false;
  bool sequence = false;
  // Undefined for the types that opcert has no values for: maps, sparse tensors, nested sequences.
  ElementType element = ElementType::undefined;
  // -1 stands for a dimension that is left open.
  std::optional<Shape> shape;
};

template <class TensorType>
ValueType type_of(const BasicValue<TensorType>& value) {
  if (value.kind == ValueKind::tensor) return {.element = value.element_type, .shape = value.tensor.shape()};
  if (value.kind == ValueKind::sequence) return {.sequence = true, .element = value.element_type};
  ValueType type = value.items.empty() ? ValueType{.element = value.element_type} : type_of(value.items[0]);
  type.optional = true;
  return type;
}

struct NamedType {
  std::string name;
  ValueType type;
};

struct Model {
  std::map<std::string, int64_t, std::less<>> opsets;
  // Only those that have no initializer.
  std::vector<NamedType> inputs;
  std::vector<NamedType> outputs;
  std::map<std::string, Tensor, std::less<>> initializers;
  std::vector<GraphNode> nodes;

  // 0 if the domain is not imported.
  int64_t opset(std::string_view domain) const;
};

// The tensors among the inputs, then the initializers.
std::vector<Tensor*> given_tensors(Model& model, Values& inputs);

// "Div", or "npu.NPURoiAlign" outside the default domain.
std::string qualified_name(std::string_view domain, std::string_view op_type);

}  // namespace opcert
