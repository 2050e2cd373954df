#include "device/kernels/host/conversion/small_floats.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

namespace npu {
namespace {

constexpr int kFloatFractionBits = 23;
constexpr int kFloatBias = 127;
constexpr float kFloatNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kFloatInfinity = std::numeric_limits<float>::infinity();

// A sign, an exponent and a fraction. The codes are those of magnitudes.
struct SmallFormat {
  DataType type;
  int fraction_bits;
  int bias;
  uint32_t sign_bit;
  uint32_t largest;
  // What an overflow gives without saturation.
  uint32_t overflow;
  uint32_t nan;

  // The fnuz types spend the code of -0 on their only NaN.
  bool is_fnuz() const { return nan == sign_bit; }
  bool has_infinity() const { return overflow != nan; }
};

constexpr std::array<SmallFormat, 5> kSmallFormats{{
    {OPCERT_FLOAT8E4M3FN, 3, 7, 0x80, 0x7E, 0x7F, 0x7F},
    {OPCERT_FLOAT8E4M3FNUZ, 3, 8, 0x80, 0x7F, 0x80, 0x80},
    {OPCERT_FLOAT8E5M2, 2, 15, 0x80, 0x7B, 0x7C, 0x7E},
    {OPCERT_FLOAT8E5M2FNUZ, 2, 16, 0x80, 0x7F, 0x80, 0x80},
    // It has neither infinity nor NaN, and gives its largest value for both.
    {OPCERT_FLOAT4E2M1, 1, 1, 0x08, 0x07, 0x07, 0x07},
}};

const SmallFormat& small_format(DataType type) {
  return *std::ranges::find(kSmallFormats, type, &SmallFormat::type);
}

float decode_small(const SmallFormat& format, uint32_t code) {
  if (format.is_fnuz() && code == format.nan) return kFloatNan;
  const float sign = (code & format.sign_bit) != 0 ? -1 : 1;
  const uint32_t magnitude = code & (format.sign_bit - 1);
  if (magnitude > format.largest)
    return std::copysign(format.has_infinity() && magnitude == format.overflow ? kFloatInfinity : kFloatNan,
                         sign);
  const int exponent = std::max(static_cast<int>(magnitude >> format.fraction_bits), 1);
  const auto significand = static_cast<float>(magnitude - ((exponent - 1) << format.fraction_bits));
  return sign * std::ldexp(significand, exponent - format.bias - format.fraction_bits);
}

// The nearest code, ties to even, as if the exponent had no upper limit.
uint32_t nearest_code(const SmallFormat& format, float magnitude) {
  const auto bits = std::bit_cast<uint32_t>(magnitude);
  const int dropped = kFloatFractionBits - format.fraction_bits;
  const uint32_t least_normal = (kFloatBias + 1 - format.bias) << kFloatFractionBits;
  if (bits < least_normal) {
    // The last place of this number is worth one subnormal, so the addition does the rounding.
    const uint32_t anchor = least_normal + (dropped << kFloatFractionBits);
    return std::bit_cast<uint32_t>(magnitude + std::bit_cast<float>(anchor)) - anchor;
  }
  const uint32_t rebiased = bits - ((kFloatBias - format.bias) << kFloatFractionBits);
  return (rebiased + (1U << (dropped - 1)) - 1 + (rebiased >> dropped & 1)) >> dropped;
}

uint8_t encode_small(const SmallFormat& format, const Float8Rules& rules, float value) {
  const uint32_t sign = std::signbit(value) ? format.sign_bit : 0;
  if (std::isnan(value)) return sign | format.nan;
  const uint32_t code = nearest_code(format, std::abs(value));
  if (code <= format.largest) return code == 0 && format.is_fnuz() ? 0 : sign | code;
  const bool stays_special = std::isinf(value) && format.is_fnuz() && !rules.fnuz_saturates_infinity;
  return sign | (rules.saturate && !stays_special ? format.largest : format.overflow);
}

// Float8e8m0 is a float's exponent alone, and its code 0 is 2^-127.
constexpr uint8_t kExponentNan = 0xFF;

float decode_exponent(int code) {
  return code == kExponentNan ? kFloatNan : std::ldexp(1.0F, code - kFloatBias);
}

uint8_t encode_exponent(const Float8Rules& rules, float value) {
  const float magnitude = std::abs(value);
  if (std::isnan(value)) return kExponentNan;
  if (magnitude > 0x1p127F) return rules.saturate ? kExponentNan - 1 : kExponentNan;
  if (magnitude < 0x1p-127F) return rules.saturate ? 0 : kExponentNan;
  int exponent = 0;
  const float significand = 2 * std::frexp(magnitude, &exponent);
  const bool goes_up = (rules.exponent_rounding == Float8Rules::Rounding::up && significand > 1) ||
                       (rules.exponent_rounding == Float8Rules::Rounding::nearest && significand >= 1.5F);
  return exponent + kFloatBias - (goes_up ? 0 : 1);
}

using DecodedCodes = std::array<float, 256>;

const DecodedCodes& decoded_codes(DataType type) {
  // Float8e8m0 comes after the formats.
  static const auto tables = [] {
    std::array<DecodedCodes, kSmallFormats.size() + 1> made{};
    for (int code = 0; code < 256; ++code) {
      for (size_t i = 0; i < kSmallFormats.size(); ++i) made[i][code] = decode_small(kSmallFormats[i], code);
      made.back()[code] = decode_exponent(code);
    }
    return made;
  }();
  return type == OPCERT_FLOAT8E8M0 ? tables.back() : tables[&small_format(type) - kSmallFormats.data()];
}

}  // namespace

void decode_small_floats(DataType type, const uint8_t* codes, float* values, int64_t count) {
  const DecodedCodes& table = decoded_codes(type);
  for (int64_t i = 0; i < count; ++i) values[i] = table[codes[i]];
}

void encode_small_floats(DataType type, const Float8Rules& rules, const float* values, uint8_t* codes,
                         int64_t count) {
  if (type == OPCERT_FLOAT8E8M0) {
    for (int64_t i = 0; i < count; ++i) codes[i] = encode_exponent(rules, values[i]);
    return;
  }
  const SmallFormat format = small_format(type);
  for (int64_t i = 0; i < count; ++i) codes[i] = encode_small(format, rules, values[i]);
}

}  // namespace npu
