#include "device/adapters/onnxruntime/values.h"

#include <algorithm>
#include <cstring>

namespace ort_adapter {
namespace {

// The two agree on the numbers up to here, and ONNX Runtime's C API has no float8e8m0.
ONNXTensorElementDataType ort_type(opcert_element_type type) {
  if (type <= OPCERT_FLOAT4E2M1) return static_cast<ONNXTensorElementDataType>(type);
  if (type == OPCERT_UINT2) return ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT2;
  if (type == OPCERT_INT2) return ONNX_TENSOR_ELEMENT_DATA_TYPE_INT2;
  throw Ort::Exception("the C API has no such element type", ORT_NOT_IMPLEMENTED);
}

opcert_element_type own_type(ONNXTensorElementDataType type) {
  if (type == ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT2) return OPCERT_UINT2;
  return type == ONNX_TENSOR_ELEMENT_DATA_TYPE_INT2 ? OPCERT_INT2 : static_cast<opcert_element_type>(type);
}

Ort::Value borrowed(const opcert_tensor& tensor, ONNXTensorElementDataType type) {
  return Ort::Value::CreateTensor(Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault),
                                  const_cast<void*>(tensor.data), tensor.byte_size, tensor.dims, tensor.rank,
                                  type);
}

// Release 1.24 reports the 2-bit types by its header's numbers, but creates them by ONNX's.
bool creates_by_onnx_numbers() {
  static const bool answer = [] {
    const uint8_t byte = 0;
    const opcert_tensor scalar{.data = &byte, .byte_size = 1};
    return borrowed(scalar, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT2)
               .GetTensorTypeAndShapeInfo()
               .GetElementType() == ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT2;
  }();
  return answer;
}

Ort::Value tensor_to_ort(const opcert_tensor& tensor) {
  if ((tensor.type == OPCERT_UINT2 || tensor.type == OPCERT_INT2) && creates_by_onnx_numbers())
    return borrowed(tensor, static_cast<ONNXTensorElementDataType>(tensor.type));
  if (tensor.type != OPCERT_STRING) return borrowed(tensor, ort_type(tensor.type));
  Ort::Value value = Ort::Value::CreateTensor(Ort::AllocatorWithDefaultOptions(), tensor.dims, tensor.rank,
                                              ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING);
  const auto* strings = static_cast<const opcert_string*>(tensor.data);
  for (size_t i = 0; i < tensor.byte_size / sizeof(opcert_string); ++i) {
    // The simpler call would cut a string at its first zero byte.
    std::copy_n(strings[i].data, strings[i].size,
                value.GetResizedStringTensorElementBuffer(i, strings[i].size));
  }
  return value;
}

void deliver_tensor(Ort::Value& value, opcert_outputs& outputs, size_t index,
                    std::deque<std::string>& strings) {
  const auto info = value.GetTensorTypeAndShapeInfo();
  const std::vector<int64_t> dims = info.GetShape();
  const opcert_element_type type = own_type(info.GetElementType());
  void* buffer = outputs.allocate(&outputs, index, type, dims.data(), dims.size());
  if (buffer == nullptr) throw std::runtime_error("no buffer for an output");
  const size_t count = info.GetElementCount();
  if (type != OPCERT_STRING) {
    // The const accessor is not in the API before 1.23.
    if (count > 0)
      std::memcpy(buffer, value.GetTensorMutableRawData(), (count * opcert_element_bits(type) + 7) / 8);
    return;
  }
  for (size_t i = 0; i < count; ++i) {
    const std::string& text = strings.emplace_back(value.GetStringTensorElement(i));
    static_cast<opcert_string*>(buffer)[i] = {text.data(), text.size()};
  }
}

}  // namespace

Ort::Value to_ort(const opcert_value& value) {
  if (value.kind == OPCERT_TENSOR) return tensor_to_ort(value.tensor);
  if (value.kind == OPCERT_OPTIONAL)
    return value.item_count == 0 ? Ort::Value(nullptr) : to_ort(value.items[0]);
  if (value.item_count == 0)
    throw Ort::Exception("the C API cannot make an empty sequence", ORT_NOT_IMPLEMENTED);
  std::vector<Ort::Value> items;
  for (const opcert_value& item : std::span(value.items, value.item_count)) items.push_back(to_ort(item));
  return Ort::Value::CreateSequence(items);
}

void deliver(Ort::Value& value, bool is_optional, opcert_outputs& outputs, size_t index,
             std::deque<std::string>& strings) {
  if (is_optional) outputs.begin_optional(&outputs, index);
  if (static_cast<OrtValue*>(value) == nullptr || !value.HasValue()) return;
  if (value.IsTensor()) return deliver_tensor(value, outputs, index, strings);
  outputs.begin_sequence(&outputs, index);
  for (size_t i = 0; i < value.GetCount(); ++i) {
    Ort::Value item = value.GetValue(static_cast<int>(i), Ort::AllocatorWithDefaultOptions());
    deliver_tensor(item, outputs, index, strings);
  }
}

}  // namespace ort_adapter
