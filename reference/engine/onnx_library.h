#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reference/engine/schema.h"

// What libonnx provides. Its headers are slow to compile, so only this one source file sees them.
namespace opcert {

// Every version of every ai.onnx operator.
std::vector<Schema> onnx_schemas();
int64_t newest_onnx_opset();
std::string onnx_library_version();

// The standard's definition of this node by other operators. A type is missing for an omitted input. Throws
// InvalidModel if the node does not fit it.
Function onnx_function_body(const Schema& schema, int64_t opset, const GraphNode& node,
                            const std::vector<std::optional<ValueType>>& input_types);

// What ONNX's checker and strict shape inference object to, if anything.
std::optional<std::string> onnx_checker_objection(const std::string& serialized_model,
                                                  bool infers_shapes = true);

}  // namespace opcert
