#pragma once

#include "device/kernels/conversion/cast.h"

// The floats of 8 bits and fewer, each in a byte. A float holds all their values.
namespace npu {

inline constexpr TypeSet kSmallFloats = kFloat8s | TypeSet{OPCERT_FLOAT4E2M1, OPCERT_FLOAT8E8M0};

void decode_small_floats(DataType type, const uint8_t* codes, float* values, int64_t count);
void encode_small_floats(DataType type, const Float8Rules& rules, const float* values, uint8_t* codes,
                         int64_t count);

}  // namespace npu
