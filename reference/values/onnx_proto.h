#pragma once

#include "reference/values/model.h"

namespace onnx {
class AttributeProto;
class FunctionProto;
class NodeProto;
class TypeProto;
}  // namespace onnx

// Single messages, for the one other file that talks to libonnx.
namespace opcert {

void encode(const GraphNode& node, onnx::NodeProto& proto);
void encode(const ValueType& type, onnx::TypeProto& proto);

AttributeValue decode(onnx::AttributeProto proto);
ValueType decode(const onnx::TypeProto& proto);
Function decode(onnx::FunctionProto proto);

}  // namespace opcert
