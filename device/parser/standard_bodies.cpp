#include "device/parser/standard_bodies.h"

#include <onnx/defs/function.h>
#include <onnx/defs/schema.h>

#include "device/parser/proto_encoder.h"

namespace npu {
namespace {

bool build_for_node(const onnx::OpSchema& schema, const SourceNode& node, onnx::FunctionProto& body) {
  onnx::NodeProto proto;
  for (const auto& [name, value] : node.attributes) *proto.add_attribute() = encode_attribute(name, value);
  std::vector<onnx::TypeProto> types;
  for (const Edge& input : node.inputs) {
    proto.add_input(input.present() ? "given" : "");
    types.emplace_back().mutable_tensor_type()->set_elem_type(input.type);
  }
  for (const bool wanted : node.wanted) proto.add_output(wanted ? "wanted" : "");
  const onnx::FunctionBodyBuildContextImpl context(proto, types);
  return schema.BuildContextDependentFunction(context, body, static_cast<int>(node.opset));
}

}  // namespace

onnx::FunctionProto standard_body(const SourceNode& node) {
  const auto opset = static_cast<int>(node.opset);
  if (const onnx::OpSchema* schema = onnx::OpSchemaRegistry::Schema(node.op_type, opset)) {
    if (const onnx::FunctionProto* fixed = schema->GetFunction(opset)) return *fixed;
    onnx::FunctionProto body;
    if (schema->HasContextDependentFunction() && build_for_node(*schema, node, body)) return body;
  }
  refuse(OPCERT_UNSUPPORTED, "the standard has no function body for it at opset {}", opset);
}

}  // namespace npu
