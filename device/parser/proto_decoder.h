#pragma once

#include <onnx/onnx_pb.h>

#include <deque>

#include "device/parser/source_node.h"

namespace npu {

// Turns the data in a model into the device's values.
class ProtoDecoder {
 public:
  // The text of string tensors goes into `strings`.
  ProtoDecoder(Backend& backend, std::deque<std::string>& strings) : backend_(backend), strings_(strings) {}

  Tensor tensor(const onnx::TensorProto& proto);
  Tensor tensor(const onnx::SparseTensorProto& proto);
  Tensor tensor(Dims dims, const std::vector<std::string>& texts);
  AttributeValue attribute(const onnx::AttributeProto& proto);

 private:
  Backend& backend_;
  std::deque<std::string>& strings_;
};

// Empty if it is undeclared, or none that the device has.
std::optional<ValueType> decode_type(const onnx::TypeProto& proto);

// Empty unless it is a tensor, and every dimension is a number.
std::optional<Dims> fixed_dims(const onnx::TypeProto& proto);

}  // namespace npu
