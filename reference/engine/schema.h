#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reference/values/model.h"

// Operator schemas, from libonnx and from the project's own operators, without libonnx's headers.
namespace opcert {

struct AttributeSchema {
  std::string name;
  AttributeType type;
  bool required = false;
  std::optional<AttributeValue> default_value;
};

struct Parameter {
  enum class Count { single, optional, variadic };

  std::string name;
  // The name of a type constraint, or a type such as "tensor(int64)".
  std::string type;
  Count count = Count::single;
  bool same_type_throughout = true;
  // Of a variadic parameter.
  int fewest = 1;
};

// A type that a constraint can be bound to.
struct CellType {
  ElementType element = ElementType::undefined;
  bool sequence = false;
  bool optional = false;

  // "float", "seq_float", "optional_seq_float"
  std::string name() const;
  bool operator==(const CellType&) const = default;
};

struct TypeConstraint {
  std::string name;
  // As in ONNX: "tensor(float)".
  std::vector<std::string> allowed;

  // Tensors first, and each kind in the order of its element types.
  std::vector<CellType> types() const;
};

TypeConstraint tensors_of(std::string name, const std::vector<ElementType>& types);

struct Schema {
  std::string domain{kOnnxDomain};
  std::string name;
  int64_t since_version = 1;
  // The last opset at which it is in force. 0 in a definition means the newest one of its domain.
  int64_t last_opset = 0;
  bool deprecated = false;
  std::vector<AttributeSchema> attributes;
  std::vector<Parameter> inputs;
  std::vector<Parameter> outputs;
  std::vector<TypeConstraint> constraints;

  const AttributeSchema* attribute(std::string_view attribute_name) const;
  const TypeConstraint* constraint(std::string_view constraint_name) const;
  // The types that make its cells: those of the first constraint that allows several.
  std::vector<CellType> cell_types() const;
  const TypeConstraint* cell_constraint() const;
};

// Ordered by domain, name and version.
const std::vector<Schema>& all_schemas();
std::vector<const Schema*> schema_versions(std::string_view domain, std::string_view name);
const Schema* schema_in_force(std::string_view domain, std::string_view name, int64_t opset);
bool is_standard(const Schema& schema);

// Adds an operator that ONNX does not define. For objects at namespace scope.
struct DefineSchema {
  explicit DefineSchema(Schema schema);
};

}  // namespace opcert
