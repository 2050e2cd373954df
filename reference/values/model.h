#pragma once

#include <map>
#include <memory>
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
  graph = 5,
  reals = 6,
  integers = 7,
  strings = 8,
  sparse_tensor = 11,
  type = 13,
};

struct ValueType {
  bool optional = false;
  bool sequence = false;
  // Undefined for the types that opcert has no values for: maps, sparse tensors, nested sequences.
  ElementType element = ElementType::undefined;
  // -1 stands for a dimension that is left open.
  std::optional<Shape> shape;

  bool operator==(const ValueType&) const = default;
};

struct Graph;
using Subgraph = std::shared_ptr<const Graph>;

struct SparseTensor {
  Tensor values;
  // One flat position, or one row of coordinates, for each value.
  Tensor indices;
  Shape shape;

  bool operator==(const SparseTensor&) const = default;
};

// An attribute without a value here: its type is one that no operator takes, or it stands in a function for
// an attribute of the calling node.
struct OpaqueAttribute {
  int type = 0;
  std::string refers_to;

  bool operator==(const OpaqueAttribute&) const = default;
};

using AttributeValue =
    std::variant<int64_t, float, std::string, Tensor, std::vector<int64_t>, std::vector<float>,
                 std::vector<std::string>, Subgraph, SparseTensor, ValueType, OpaqueAttribute>;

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
  // Chooses among functions of one name.
  std::string overload;

  const AttributeValue* find(std::string_view attribute) const;
  void set(const std::string& attribute, AttributeValue value);
  void erase(std::string_view attribute);
};

template <class TensorType>
ValueType type_of(const BasicValue<TensorType>& value) {
  if (value.kind == ValueKind::tensor) return {.element = value.element_type, .shape = value.tensor.shape()};
  if (value.kind == ValueKind::sequence) return {.sequence = true, .element = value.element_type};
  ValueType type = value.items.empty()
                       ? ValueType{.sequence = value.lacks_sequence, .element = value.element_type}
                       : type_of(value.items[0]);
  type.optional = true;
  return type;
}

struct NamedType {
  std::string name;
  ValueType type;
};

struct Graph {
  // Only those that have no initializer.
  std::vector<NamedType> inputs;
  std::vector<NamedType> outputs;
  std::map<std::string, Tensor, std::less<>> initializers;
  std::vector<GraphNode> nodes;
};

using Opsets = std::map<std::string, int64_t, std::less<>>;

// An operator that is defined by a graph. The inputs and outputs of its body have no types.
struct Function {
  std::string domain;
  std::string name;
  std::string overload;
  Opsets opsets;
  std::vector<Attribute> defaults;
  Graph body;
};

struct Model : Graph {
  Opsets opsets;
  std::vector<Function> functions;

  // 0 if the domain is not imported.
  int64_t opset(std::string_view domain) const;
};

// The tensors among the inputs, then the initializers.
std::vector<Tensor*> given_tensors(Model& model, Values& inputs);

// "Div", or "npu.NPURoiAlign" outside the default domain.
std::string qualified_name(std::string_view domain, std::string_view op_type);

}  // namespace opcert
