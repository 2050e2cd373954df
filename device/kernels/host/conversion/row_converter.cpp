#include "device/kernels/host/conversion/row_converter.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "device/kernels/host/conversion/vector_rows.h"
#include "device/kernels/host/host_kernel.h"

// Loops exist only to and from float, double and int64. Any other pair passes through one of these.
namespace npu {
namespace {

constexpr std::array kRowTypes{OPCERT_BOOL,     OPCERT_INT8,   OPCERT_UINT8, OPCERT_INT16,  OPCERT_UINT16,
                               OPCERT_INT32,    OPCERT_UINT32, OPCERT_INT64, OPCERT_UINT64, OPCERT_FLOAT16,
                               OPCERT_BFLOAT16, OPCERT_FLOAT,  OPCERT_DOUBLE};

template <class From, class To>
To convert_value(From value) {
  if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To> && !std::is_same_v<To, bool>) {
    using Limits = std::numeric_limits<To>;
    if (value >= static_cast<From>(Limits::max())) return Limits::max();
    if (value > static_cast<From>(Limits::min())) return static_cast<To>(value);
    return std::isnan(value) ? 0 : Limits::min();
  } else {
    return static_cast<To>(value);
  }
}

template <class From>
float round_to_odd(From value) {
  auto exact = static_cast<double>(value);
  if constexpr (std::is_integral_v<From> && sizeof(From) == 8) {
    // Too long for a double: the lowest bits count only for whether any of them is set.
    constexpr From kLowBits = 0x7FF;
    if (std::abs(exact) >= 0x1p53 && (value & kLowBits) != 0)
      exact = static_cast<double>((value & ~kLowBits) | (kLowBits + 1));
  }
  const auto nearest = static_cast<float>(exact);
  const uint32_t rounded_up = std::abs(nearest) > std::abs(exact) ? 1 : 0;
  const uint32_t rounded_down = std::abs(nearest) < std::abs(exact) ? 1 : 0;
  return std::bit_cast<float>((std::bit_cast<uint32_t>(nearest) - rounded_up) | rounded_up | rounded_down);
}

template <class From, class To, To (*kConvert)(From) = convert_value<From, To>>
void convert_each(const void* from, void* to, int64_t count) {
  const auto* in = static_cast<const From*>(from);
  auto* out = static_cast<To*>(to);
  for (int64_t i = 0; i < count; ++i) out[i] = kConvert(in[i]);
}

template <class Word>
void copy_row(const void* from, void* to, int64_t count) {
  if (count > 0) std::memmove(to, from, count * sizeof(Word));
}

template <class Hub>
RowConverter loop_to(DataType from) {
  return with_number_type(from, []<class From>(From) -> RowConverter { return convert_each<From, Hub>; });
}

template <class Hub>
RowConverter loop_from(DataType to) {
  if (to == OPCERT_BOOL) return convert_each<Hub, bool>;
  return with_number_type(to, []<class To>(To) -> RowConverter { return convert_each<Hub, To>; });
}

// Null for a pair that has no loop of its own.
RowConverter single_loop(DataType from, DataType to) {
  if (from == to)
    return with_element_word(to, []<class Word>(Word) -> RowConverter { return copy_row<Word>; });
  if (from == OPCERT_BOOL) from = OPCERT_UINT8;
  if (to == OPCERT_FLOAT && kVectorConvertible.has(from)) return vector_to_float(from);
  if (from == OPCERT_FLOAT && kVectorConvertible.has(to)) return vector_from_float(to);
  if (kHalfFloats.has(from) || kHalfFloats.has(to)) return nullptr;
  if (to == OPCERT_FLOAT) return loop_to<float>(from);
  if (to == OPCERT_DOUBLE) return loop_to<double>(from);
  if (to == OPCERT_INT64) return loop_to<int64_t>(from);
  if (from == OPCERT_FLOAT) return loop_from<float>(to);
  if (from == OPCERT_DOUBLE) return loop_from<double>(to);
  if (from == OPCERT_INT64) return loop_from<int64_t>(to);
  return nullptr;
}

[[gnu::noinline]] void convert_in_two_loops(DataType from_type, DataType to_type, const void* from, void* to,
                                            int64_t count) {
  const bool through_float = kHalfFloats.has(from_type) || kHalfFloats.has(to_type);
  const RowConverter first =
      through_float ? odd_float_converter(from_type) : single_loop(from_type, OPCERT_INT64);
  const RowConverter second = single_loop(through_float ? OPCERT_FLOAT : OPCERT_INT64, to_type);
  const size_t from_bytes = element_bytes(from_type);
  const size_t to_bytes = element_bytes(to_type);
  constexpr int64_t kTile = 512;
  alignas(64) std::byte tile[kTile * sizeof(int64_t)];
  for (int64_t done = 0; done < count; done += kTile) {
    const int64_t length = std::min(kTile, count - done);
    first(static_cast<const std::byte*>(from) + done * from_bytes, tile, length);
    second(tile, static_cast<std::byte*>(to) + done * to_bytes, length);
  }
}

// A function pointer carries no state, so each pair has an entry point that only names its types.
template <size_t kPair>
void convert_pair(const void* from, void* to, int64_t count) {
  convert_in_two_loops(kRowTypes[kPair / kRowTypes.size()], kRowTypes[kPair % kRowTypes.size()], from, to,
                       count);
}

template <size_t... kPairs>
constexpr std::array<RowConverter, sizeof...(kPairs)> pair_converters(std::index_sequence<kPairs...>) {
  return {convert_pair<kPairs>...};
}

size_t row_type_position(DataType type) { return std::ranges::find(kRowTypes, type) - kRowTypes.begin(); }

}  // namespace

RowConverter odd_float_converter(DataType from) {
  if (!kWideIntegers.has(from) && from != OPCERT_DOUBLE) return row_converter(from, OPCERT_FLOAT);
  return with_number_type(
      from, []<class From>(From) -> RowConverter { return convert_each<From, float, round_to_odd<From>>; });
}

RowConverter row_converter(DataType from, DataType to) {
  constexpr size_t kCount = kRowTypes.size();
  static constexpr auto kPairs = pair_converters(std::make_index_sequence<kCount * kCount>());
  const size_t source = row_type_position(from);
  const size_t target = row_type_position(to);
  if (source == kCount) refuse(OPCERT_UNSUPPORTED, "it does not read {}", type_name(from));
  if (target == kCount) refuse(OPCERT_UNSUPPORTED, "it does not write {}", type_name(to));
  const RowConverter loop = single_loop(from, to);
  return loop != nullptr ? loop : kPairs[source * kCount + target];
}

}  // namespace npu
