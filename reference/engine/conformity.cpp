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
  if (!variadic) return;
  const Parameter& last = parameters.back();
  const size_t first = parameters.size() - 1;
  require(last.fewest == 0 || names.size() >= first + last.fewest, "{} '{}' is required", side, last.name);
  for (size_t i = first; i < names.size() && side == "input"; ++i)
    require(!names[i].empty(), "input {} of '{}' has no name", i - first, last.name);
}

bool allows(const Schema& schema, const Parameter& parameter, const std::string& type) {
  const TypeConstraint* constraint = schema.constraint(parameter.type);
  return constraint != nullptr ? std::ranges::find(constraint->allowed, type) != constraint->allowed.end()
                               : type == parameter.type;
}

void check_input_types(const Inputs& inputs, const Schema& schema) {
  std::map<std::string_view, std::string> bound;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Parameter& parameter = schema.inputs[std::min(i, schema.inputs.size() - 1)];
    // A function's caller may have omitted what has a name here.
    require(inputs.has(i) || parameter.count == Parameter::Count::optional, "input '{}' is required",
            parameter.name);
    if (!inputs.has(i)) continue;
    const std::string type = to_text(type_of(inputs.value(i)));
    require(allows(schema, parameter, type), "input '{}' cannot be a {} in version {}", parameter.name, type,
            schema.since_version);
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

void check_output_types(const GraphNode& node, const Outputs& outputs, const Schema& schema) {
  for (size_t i = 0; i < std::min(outputs.size(), node.outputs.size()); ++i) {
    if (node.outputs[i].empty()) continue;
    const Parameter& parameter = schema.outputs[std::min(i, schema.outputs.size() - 1)];
    const std::string type = to_text(type_of(outputs[i]));
    require(allows(schema, parameter, type), "output '{}' cannot be a {} in version {}", parameter.name, type,
            schema.since_version);
  }
}

}  // namespace opcert
