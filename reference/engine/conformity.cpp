#include "reference/engine/conformity.h"

#include <algorithm>
#include <map>

#include "reference/values/text.h"

namespace opcert {
namespace {

void check_attributes(const GraphNode& node, const Schema& schema) {
  std::set<std::string_view> seen;
  for (const Attribute& attribute : node.attributes) {
    require(seen.insert(attribute.name).second, "attribute '{}' is given twice", attribute.name);
    // ONNX leaves names with two leading underscores to tools.
    if (attribute.name.starts_with("__")) continue;
    const AttributeSchema* known = schema.attribute(attribute.name);
    require(known != nullptr, "version {} has no attribute '{}'", schema.since_version, attribute.name);
    require(type_of(attribute.value) == known->type, "attribute '{}' must be {}, not {}", attribute.name,
            known->type, type_of(attribute.value));
  }
  for (const AttributeSchema& attribute : schema.attributes) {
    require(!attribute.required || seen.contains(attribute.name), "attribute '{}' is required",
            attribute.name);
  }
}

void check_presence(const std::vector<std::string>& names, const std::vector<Parameter>& parameters,
                    std::string_view side) {
  const bool variadic = !parameters.empty() && parameters.back().count == Parameter::Count::variadic;
  require(variadic || names.size() <= parameters.size(), "there are {} {}s, but at most {} are allowed",
          names.size(), side, parameters.size());
  for (size_t i = 0; i < parameters.size(); ++i) {
    require(parameters[i].count != Parameter::Count::single || (i < names.size() && !names[i].empty()),
            "{} '{}' is required", side, parameters[i].name);
  }
}

void check_input_types(const Inputs& inputs, const Schema& schema) {
  std::map<std::string_view, std::string> bound;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs.has(i)) continue;
    const Parameter& parameter = schema.inputs[std::min(i, schema.inputs.size() - 1)];
    const std::string type = to_text(type_of(inputs.value(i)));
    const TypeConstraint* constraint = schema.constraint(parameter.type);
    require(
        constraint != nullptr ? std::ranges::count(constraint->allowed, type) > 0 : type == parameter.type,
        "input '{}' cannot be a {} in version {}", parameter.name, type, schema.since_version);
    if (!parameter.same_type_throughout) continue;
    const std::string& first = bound.emplace(parameter.type, type).first->second;
    require(first == type, "input '{}' is a {}, but must be a {} like the one before", parameter.name, type,
            first);
  }
}

}  // namespace

void check_against_schema(const GraphNode& node, const Inputs& inputs, const Schema& schema) {
  check_attributes(node, schema);
  check_presence(node.inputs, schema.inputs, "input");
  check_presence(node.outputs, schema.outputs, "output");
  check_input_types(inputs, schema);
}

}  // namespace opcert
