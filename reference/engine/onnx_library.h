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

// Lengths for the open dimensions of a model's inputs, by name. One without a name goes by "input[axis]".
using DimValues = std::map<std::string, int64_t>;
using ValueTypes = std::map<std::string, ValueType>;

// The names of those dimensions, each once.
std::vector<std::string> onnx_open_dims(const std::string& serialized_model);

// What the model declares or ONNX infers of the values in its main graph, with those lengths filled in.
ValueTypes onnx_inferred_types(const std::string& serialized_model, const DimValues& dims);

// What ONNX's checker and strict shape inference object to, if anything.
std::optional<std::string> onnx_checker_objection(const std::string& serialized_model,
                                                  bool infers_shapes = true);

}  // namespace opcert
