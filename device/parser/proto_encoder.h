#pragma once

#include <onnx/onnx_pb.h>

#include "device/parser/source_node.h"

namespace npu {

// For an integer, a float, a string or a list of integers.
onnx::AttributeProto encode_attribute(const std::string& name, const AttributeValue& value);

}  // namespace npu
