#pragma once

#include <onnx/onnx_pb.h>

#include "device/parser/source_node.h"

namespace npu {

// The function body that the standard gives for this node's operator, opset, attributes and input types.
onnx::FunctionProto standard_body(const SourceNode& node);

}  // namespace npu
