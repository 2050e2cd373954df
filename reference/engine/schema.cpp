#include "reference/engine/schema.h"

#include <algorithm>
#include <tuple>

#include "reference/engine/onnx_library.h"
#include "reference/values/text.h"

namespace opcert {
namespace {

std::vector<Schema>& own_schemas() {
  static std::vector<Schema> schemas;
  return schemas;
}

std::pair<std::string_view, std::string_view> operator_of(const Schema& schema) {
  return {schema.domain, schema.name};
}

std::vector<Schema> collect_schemas() {
  std::vector<Schema> schemas = onnx_schemas();
  schemas.insert(schemas.end(), own_schemas().begin(), own_schemas().end());
  std::ranges::sort(schemas, {}, [](const Schema& s) { return std::tie(s.domain, s.name, s.since_version); });
  for (size_t i = 0; i < schemas.size(); ++i) {
    Schema& schema = schemas[i];
    if (schema.last_opset != 0) continue;
    const bool superseded = i + 1 < schemas.size() && operator_of(schemas[i + 1]) == operator_of(schema);
    schema.last_opset = superseded                     ? schemas[i + 1].since_version - 1
                        : schema.domain == kOnnxDomain ? newest_onnx_opset()
                                                       : schema.since_version;
  }
  return schemas;
}

std::vector<std::pair<CellType, std::string>> spelled_types() {
  std::vector<std::pair<CellType, std::string>> types;
  for (const bool optional : {false, true}) {
    for (const bool sequence : {false, true}) {
      for (const ElementType element : all_element_types())
        types.emplace_back(CellType{element, sequence, optional},
                           to_text(ValueType{optional, sequence, element}));
    }
  }
  return types;
}

auto versions_of(std::string_view domain, std::string_view name) {
  return std::ranges::equal_range(all_schemas(), std::pair(domain, name), {}, operator_of);
}

}  // namespace

std::string CellType::name() const {
  return std::string(optional ? "optional_" : "") + (sequence ? "seq_" : "") + std::string(name_of(element));
}

std::vector<CellType> TypeConstraint::types() const {
  static const auto every_type = spelled_types();
  std::vector<CellType> found;
  for (const auto& [type, spelled] : every_type) {
    if (std::ranges::find(allowed, spelled) != allowed.end()) found.push_back(type);
  }
  return found;
}

TypeConstraint tensors_of(std::string name, const std::vector<ElementType>& types) {
  TypeConstraint constraint{.name = std::move(name)};
  for (const ElementType type : types) constraint.allowed.push_back(to_text(ValueType{.element = type}));
  return constraint;
}

const AttributeSchema* Schema::attribute(std::string_view attribute_name) const {
  const auto found = std::ranges::find(attributes, attribute_name, &AttributeSchema::name);
  return found == attributes.end() ? nullptr : &*found;
}

const TypeConstraint* Schema::constraint(std::string_view constraint_name) const {
  const auto found = std::ranges::find(constraints, constraint_name, &TypeConstraint::name);
  return found == constraints.end() ? nullptr : &*found;
}

const TypeConstraint* Schema::cell_constraint() const {
  for (const TypeConstraint& candidate : constraints) {
    if (candidate.allowed.size() > 1) return &candidate;
  }
  return constraints.empty() ? nullptr : constraints.data();
}

std::vector<CellType> Schema::cell_types() const {
  const TypeConstraint* primary = cell_constraint();
  // Without a constraint, each parameter names its one type.
  return primary != nullptr ? primary->types() : TypeConstraint{"", {inputs.at(0).type}}.types();
}

const std::vector<Schema>& all_schemas() {
  static const std::vector<Schema> schemas = collect_schemas();
  return schemas;
}

std::vector<const Schema*> schema_versions(std::string_view domain, std::string_view name) {
  std::vector<const Schema*> versions;
  for (const Schema& schema : versions_of(domain, name)) versions.push_back(&schema);
  return versions;
}

const Schema* schema_in_force(std::string_view domain, std::string_view name, int64_t opset) {
  for (const Schema& schema : versions_of(domain, name)) {
    if (schema.since_version <= opset && opset <= schema.last_opset) return &schema;
  }
  return nullptr;
}

bool is_standard(const Schema& schema) {
  return std::ranges::none_of(own_schemas(),
                              [&](const Schema& own) { return operator_of(own) == operator_of(schema); });
}

DefineSchema::DefineSchema(Schema schema) { own_schemas().push_back(std::move(schema)); }

}  // namespace opcert
