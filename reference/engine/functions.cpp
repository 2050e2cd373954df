#include "reference/engine/functions.h"

#include <algorithm>

namespace opcert {
namespace {

const AttributeValue* argument(const Function& function, const GraphNode& caller, std::string_view name) {
  if (const AttributeValue* given = caller.find(name)) return given;
  const auto fallback = std::ranges::find(function.defaults, name, &Attribute::name);
  return fallback == function.defaults.end() ? nullptr : &fallback->value;
}

Graph bound(Graph graph, const Function& function, const GraphNode& caller) {
  for (GraphNode& node : graph.nodes) {
    std::vector<Attribute> attributes;
    for (Attribute& attribute : node.attributes) {
      const auto* opaque = std::get_if<OpaqueAttribute>(&attribute.value);
      if (opaque != nullptr && !opaque->refers_to.empty()) {
        // Without an argument or a default, the node goes without the attribute too.
        if (const AttributeValue* value = argument(function, caller, opaque->refers_to))
          attributes.push_back({attribute.name, *value});
      } else if (const auto* inner = std::get_if<Subgraph>(&attribute.value)) {
        attributes.push_back(
            {attribute.name, std::make_shared<const Graph>(bound(**inner, function, caller))});
      } else {
        attributes.push_back(std::move(attribute));
      }
    }
    node.attributes = std::move(attributes);
  }
  return graph;
}

}  // namespace

const Function* find_function(const Model& model, const GraphNode& node) {
  const auto found = std::ranges::find_if(model.functions, [&](const Function& function) {
    return function.domain == node.domain && function.name == node.op_type &&
           function.overload == node.overload;
  });
  return found == model.functions.end() ? nullptr : &*found;
}

Graph body_for(const Function& function, const GraphNode& caller) {
  return bound(function.body, function, caller);
}

}  // namespace opcert
