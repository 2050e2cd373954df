#include "device/kernels/host/conversion/tile_converter.h"

#include "device/kernels/host/conversion/small_floats.h"

namespace npu {
namespace {

RowConverter unpacked_converter(DataType from, DataType to) {
  if (kSmallFloats.has(from)) from = OPCERT_FLOAT;
  if (kSubByteIntegers.has(from)) from = OPCERT_INT8;
  if (kSmallFloats.has(to)) return odd_float_converter(from);
  return row_converter(from, kSubByteIntegers.has(to) ? OPCERT_INT8 : to);
}

}  // namespace

TileConverter::TileConverter(DataType from, DataType to, const Float8Rules& rules)
    : from_(from), to_(to), rules_(rules), convert_(unpacked_converter(from, to)) {}

const void* TileConverter::unpack(const void* from, void* scratch, int64_t count) const {
  const auto* codes = static_cast<const uint8_t*>(from);
  if (kSmallFloats.has(from_)) {
    decode_small_floats(from_, codes, static_cast<float*>(scratch), count);
    return scratch;
  }
  if (!kSignedSubBytes.has(from_)) return from;
  const uint8_t sign_bit = 1U << (opcert_element_bits(from_) - 1);
  auto* extended = static_cast<uint8_t*>(scratch);
  for (int64_t i = 0; i < count; ++i) extended[i] = (codes[i] ^ sign_bit) - sign_bit;
  return scratch;
}

void TileConverter::operator()(const void* from, void* to, int64_t count) const {
  alignas(64) float unpacked[kLength];
  const void* source = unpack(from, unpacked, count);
  auto* codes = static_cast<uint8_t*>(to);
  if (kSmallFloats.has(to_)) {
    alignas(64) float values[kLength];
    convert_(source, values, count);
    return encode_small_floats(to_, rules_, values, codes, count);
  }
  convert_(source, to, count);
  if (!kSubByteIntegers.has(to_)) return;
  const uint8_t mask = (1U << opcert_element_bits(to_)) - 1;
  for (int64_t i = 0; i < count; ++i) codes[i] &= mask;
}

}  // namespace npu
