#include "reference/engine/onnx_library.h"

#include <onnx/checker.h>
#include <onnx/common/version.h>
#include <onnx/defs/schema.h>

namespace opcert {
namespace {

std::optional<AttributeValue> default_of(const onnx::AttributeProto& proto) {
  switch (proto.type()) {
    case onnx::AttributeProto::INT:
      return int64_t{proto.i()};
    case onnx::AttributeProto::FLOAT:
      return proto.f();
    case onnx::AttributeProto::STRING:
      return proto.s();
    case onnx::AttributeProto::INTS:
      return std::vector<int64_t>(proto.ints().begin(), proto.ints().end());
    case onnx::AttributeProto::FLOATS:
      return std::vector<float>(proto.floats().begin(), proto.floats().end());
    case onnx::AttributeProto::STRINGS:
      return std::vector<std::string>(proto.strings().begin(), proto.strings().end());
    default:
      return std::nullopt;
  }
}

std::vector<Parameter> parameters(const std::vector<onnx::OpSchema::FormalParameter>& formals) {
  std::vector<Parameter> list;
  for (const auto& formal : formals) {
    const auto option = formal.GetOption();
    const auto count = option == onnx::OpSchema::Single     ? Parameter::Count::single
                       : option == onnx::OpSchema::Optional ? Parameter::Count::optional
                                                            : Parameter::Count::variadic;
    list.push_back({formal.GetName(), formal.GetTypeStr(), count, formal.GetIsHomogeneous()});
  }
  return list;
}

}  // namespace

std::vector<Schema> onnx_schemas() {
  std::vector<Schema> schemas;
  for (const onnx::OpSchema& source : onnx::OpSchemaRegistry::get_all_schemas_with_history()) {
    if (source.domain() != onnx::ONNX_DOMAIN) continue;
    Schema schema{.name = source.Name(),
                  .since_version = source.since_version(),
                  .deprecated = source.deprecated(),
                  .inputs = parameters(source.inputs()),
                  .outputs = parameters(source.outputs())};
    for (const auto& [name, attribute] : source.attributes()) {
      schema.attributes.push_back({name, static_cast<AttributeType>(attribute.type), attribute.required,
                                   default_of(attribute.default_value)});
    }
    // The registry's own order differs from one standard library to the next.
    std::ranges::sort(schema.attributes, {}, &AttributeSchema::name);
    for (const auto& constraint : source.typeConstraintParams()) {
      schema.constraints.push_back({constraint.type_param_str, constraint.allowed_type_strs});
    }
    schemas.push_back(std::move(schema));
  }
  return schemas;
}

int64_t newest_onnx_opset() {
  return onnx::OpSchemaRegistry::DomainToVersionRange::Instance().Map().at(onnx::ONNX_DOMAIN).second;
}

std::string onnx_library_version() { return onnx::LAST_RELEASE_VERSION; }

std::optional<std::string> onnx_checker_objection(const std::string& serialized_model) {
  onnx::ModelProto model;
  if (!model.ParseFromString(serialized_model)) return "not a ModelProto";
  try {
    onnx::checker::check_model(model, /*full_check=*/true);
  } catch (const std::exception& error) {
    return error.what();
  }
  return std::nullopt;
}

}  // namespace opcert
