#pragma once

#include <opcert/port.h>

#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace npu {

using DataType = opcert_element_type;

std::string_view type_name(DataType type);

// Of a type whose elements fill whole bytes.
inline size_t element_bytes(DataType type) { return opcert_element_bits(type) / 8; }

class TypeSet {
 public:
  constexpr TypeSet(std::initializer_list<DataType> types = {}) {
    for (const DataType type : types) bits_ |= uint64_t{1} << type;
  }
  constexpr bool has(DataType type) const { return 0 <= type && type < 64 && (bits_ >> type & 1) != 0; }
  constexpr TypeSet operator|(TypeSet other) const {
    other.bits_ |= bits_;
    return other;
  }

 private:
  uint64_t bits_ = 0;
};

inline constexpr TypeSet kIeeeFloats{OPCERT_FLOAT16, OPCERT_FLOAT, OPCERT_DOUBLE};
inline constexpr TypeSet kWideIntegers{OPCERT_INT32, OPCERT_INT64, OPCERT_UINT32, OPCERT_UINT64};
inline constexpr TypeSet kNarrowIntegers{OPCERT_INT8, OPCERT_INT16, OPCERT_UINT8, OPCERT_UINT16};
// What "any tensor" meant before bfloat16.
inline constexpr TypeSet kClassicTypes =
    kIeeeFloats | kWideIntegers | kNarrowIntegers |
    TypeSet{OPCERT_BOOL, OPCERT_STRING, OPCERT_COMPLEX64, OPCERT_COMPLEX128};

}  // namespace npu
