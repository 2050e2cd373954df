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

// What ONNX's checker and strict shape inference object to, if anything.
std::optional<std::string> onnx_checker_objection(const std::string& serialized_model);

}  // namespace opcert
