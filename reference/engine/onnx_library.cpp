#include "reference/engine/onnx_library.h"

#include <onnx/checker.h>
#include <onnx/common/version.h>
#include <onnx/defs/schema.h>
#include <onnx/shape_inference/implementation.h>

#include <set>

#include "reference/values/errors.h"
#include "reference/values/onnx_proto.h"

namespace opcert {
namespace {

std::optional<AttributeValue> default_of(const onnx::AttributeProto& proto) {
  if (proto.type() == onnx::AttributeProto::UNDEFINED) return std::nullopt;
  return decode(proto);
}

std::vector<Parameter> parameters(const std::vector<onnx::OpSchema::FormalParameter>& formals) {
  std::vector<Parameter> list;
  for (const auto& formal : formals) {
    const auto option = formal.GetOption();
    const auto count = option == onnx::OpSchema::Single     ? Parameter::Count::single
                       : option == onnx::OpSchema::Optional ? Parameter::Count::optional
                                                            : Parameter::Count::variadic;
    list.push_back(
        {formal.GetName(), formal.GetTypeStr(), count, formal.GetIsHomogeneous(), formal.GetMinArity()});
  }
  return list;
}

// Calls visit(name, dim) for each open dimension of the inputs that have no initializer.
void for_each_open_dim(onnx::GraphProto& graph, const auto& visit) {
  std::set<std::string> constants;
  for (const auto& initializer : graph.initializer()) constants.insert(initializer.name());
  for (const auto& initializer : graph.sparse_initializer()) constants.insert(initializer.values().name());
  for (onnx::ValueInfoProto& input : *graph.mutable_input()) {
    if (constants.contains(input.name()) || !input.type().tensor_type().has_shape()) continue;
    auto& dims = *input.mutable_type()->mutable_tensor_type()->mutable_shape()->mutable_dim();
    for (int axis = 0; axis < dims.size(); ++axis) {
      auto& dim = dims[axis];
      if (!dim.has_dim_value() || dim.dim_value() < 0)
        visit(dim.dim_param().empty() ? fmt::format("{}[{}]", input.name(), axis) : dim.dim_param(), dim);
    }
  }
}

onnx::ModelProto model_proto(const std::string& serialized) {
  onnx::ModelProto model;
  if (!model.ParseFromString(serialized)) throw InputError("it is not a ModelProto");
  return model;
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

Function onnx_function_body(const Schema& schema, int64_t opset, const GraphNode& node,
                            const std::vector<std::optional<ValueType>>& input_types) {
  const onnx::OpSchema& source = *onnx::OpSchemaRegistry::Schema(schema.name, static_cast<int>(opset));
  if (!source.HasContextDependentFunction()) return decode(*source.GetFunction());
  onnx::NodeProto node_proto;
  encode(node, node_proto);
  std::vector<onnx::TypeProto> types(input_types.size());
  for (size_t i = 0; i < types.size(); ++i) {
    if (input_types[i]) encode(*input_types[i], types[i]);
  }
  onnx::FunctionProto body;
  bool built = false;
  try {
    built = source.BuildContextDependentFunction(onnx::FunctionBodyBuildContextImpl(node_proto, types), body);
  } catch (const std::exception& error) {
    throw InvalidModel(error.what());
  }
  require(built, "its attributes and inputs do not fit its function body");
  return decode(std::move(body));
}

std::vector<std::string> onnx_open_dims(const std::string& serialized_model) {
  onnx::ModelProto model = model_proto(serialized_model);
  std::set<std::string> names;
  for_each_open_dim(*model.mutable_graph(), [&](const std::string& name, auto&) { names.insert(name); });
  return {names.begin(), names.end()};
}

ValueTypes onnx_inferred_types(const std::string& serialized_model, const DimValues& dims) {
  onnx::ModelProto model = model_proto(serialized_model);
  for_each_open_dim(*model.mutable_graph(), [&](const std::string& name, auto& dim) {
    if (dims.contains(name)) dim.set_dim_value(dims.at(name));
  });
  ValueTypes types;
  const auto collect = [&] {
    for (const auto* list : {&model.graph().value_info(), &model.graph().output(), &model.graph().input()}) {
      for (onnx::ValueInfoProto value : *list) {
        if (value.type().tensor_type().has_shape()) {
          for (auto& dim : *value.mutable_type()->mutable_tensor_type()->mutable_shape()->mutable_dim()) {
            if (const auto given = dims.find(dim.dim_param()); given != dims.end())
              dim.set_dim_value(given->second);
          }
        }
        types[value.name()] = decode(value.type());
      }
    }
  };
  collect();
  try {
    onnx::shape_inference::InferShapes(model, onnx::OpSchemaRegistry::Instance(),
                                       onnx::ShapeInferenceOptions(false, 0, true));
  } catch (const std::exception&) {
    return types;  // What the model declares is all that is known.
  }
  collect();
  return types;
}

std::optional<std::string> onnx_checker_objection(const std::string& serialized_model, bool infers_shapes) {
  onnx::ModelProto model;
  if (!model.ParseFromString(serialized_model)) return "not a ModelProto";
  try {
    onnx::checker::check_model(model, /*full_check=*/infers_shapes);
  } catch (const std::exception& error) {
    return error.what();
  }
  return std::nullopt;
}

}  // namespace opcert
