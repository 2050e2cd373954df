#pragma once

#include <onnx/defs/parser.h>

#include "device/parser/model_parser.h"

namespace npu {

// Lowers a graph, and any functions after it, written in ONNX's text syntax.
inline LoweredModel lower_text(int opset, std::string_view graph, Backend& backend) {
  const std::string text =
      fmt::format(R"(<ir_version: 10, opset_import: ["": {}, "npu": 1, "local": 1]> {})", opset, graph);
  onnx::ModelProto model;
  const auto status = onnx::OnnxParser::Parse(model, text.c_str());
  if (!status.IsOK()) throw std::logic_error(status.ErrorMessage());
  const std::string bytes = model.SerializeAsString();
  return parse_model(bytes.data(), bytes.size(), backend);
}

}  // namespace npu
