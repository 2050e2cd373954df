#include "device/parser/proto_encoder.h"

#include <onnx/defs/attr_proto_util.h>

namespace npu {

onnx::AttributeProto encode_attribute(const std::string& name, const AttributeValue& value) {
  if (const auto* integer = std::get_if<int64_t>(&value)) return onnx::MakeAttribute(name, *integer);
  if (const auto* real = std::get_if<float>(&value)) return onnx::MakeAttribute(name, *real);
  if (const auto* text = std::get_if<std::string>(&value)) return onnx::MakeAttribute(name, *text);
  return onnx::MakeAttribute(name, std::get<Dims>(value));
}

}  // namespace npu
