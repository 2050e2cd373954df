#include "device/runtime/transfer.h"

#include <algorithm>

#include "device/runtime/refusal.h"

namespace npu {
namespace {

size_t packed_bytes(DataType type, const Dims& dims) {
  return (static_cast<size_t>(volume(dims)) * opcert_element_bits(type) + 7) / 8;
}

void expect_bytes(DataType type, const Dims& dims, size_t bytes) {
  if (bytes != packed_bytes(type, dims))
    refuse(OPCERT_INVALID, "its data does not fit its shape {}", dims_text(dims));
}

}  // namespace

Tensor copy_to_device(Backend& backend, DataType type, const Dims& dims, const void* data, size_t bytes) {
  expect_bytes(type, dims, bytes);
  const size_t bits = opcert_element_bits(type);
  if (bits >= 8) return Executor(backend).upload_bytes(type, dims, data, bytes);
  const auto* packed = static_cast<const uint8_t*>(data);
  std::vector<uint8_t> codes(volume(dims));
  for (size_t i = 0; i < codes.size(); ++i)
    codes[i] = packed[i * bits / 8] >> (i * bits % 8) & ((1 << bits) - 1);
  return Executor(backend).upload(type, dims, codes);
}

Tensor lend_to_device(Backend& backend, DataType type, const Dims& dims, const void* data, size_t bytes) {
  if (opcert_element_bits(type) < 8) return copy_to_device(backend, type, dims, data, bytes);
  expect_bytes(type, dims, bytes);
  return {type, {dims}, {dims}, backend.upload(data, bytes)};
}

void copy_from_device(Backend& backend, const Tensor& tensor, void* data) {
  const size_t bits = opcert_element_bits(tensor.type);
  if (bits >= 8) return backend.download(data, tensor.memory, tensor.stored_bytes());
  std::vector<uint8_t> codes(tensor.size());
  backend.download(codes.data(), tensor.memory, codes.size());
  auto* packed = static_cast<uint8_t*>(data);
  std::fill_n(packed, packed_bytes(tensor.type, tensor.dims()), 0);
  for (size_t i = 0; i < codes.size(); ++i) packed[i * bits / 8] |= codes[i] << (i * bits % 8);
}

}  // namespace npu
