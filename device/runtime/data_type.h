#pragma once

#include <opcert/port.h>

#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace npu {

using DataType = opcert_element_type;

std::string_view type_name(DataType type);

// For a kernel that lacks the type.
[[noreturn]] void refuse_type(DataType type);

// In device memory a 4- or 2-bit element has a byte to itself, with its code in the low bits and zeros above.
inline size_t element_bytes(DataType type) { return (opcert_element_bits(type) + 7) / 8; }

class TypeSet {
 public:
  constexpr TypeSet(std::initializer_list<DataType> types = {}) {
    for (const DataType type : types) bits_ |= uint64_t{1} << type;
  }
  constexpr bool has(int64_t type) const { return 0 <= type && type < 64 && (bits_ >> type & 1) != 0; }
  constexpr TypeSet operator|(TypeSet other) const {
    other.bits_ |= bits_;
    return other;
  }
  constexpr TypeSet operator-(TypeSet other) const {
    other.bits_ = bits_ & ~other.bits_;
    return other;
  }

 private:
  uint64_t bits_ = 0;
};

inline constexpr TypeSet kIeeeFloats{OPCERT_FLOAT16, OPCERT_FLOAT, OPCERT_DOUBLE};
inline constexpr TypeSet kBfloat16{OPCERT_BFLOAT16};
inline constexpr TypeSet kFloats = kIeeeFloats | kBfloat16;
inline constexpr TypeSet kHalfFloats{OPCERT_FLOAT16, OPCERT_BFLOAT16};
inline constexpr TypeSet kFloat8s{OPCERT_FLOAT8E4M3FN, OPCERT_FLOAT8E4M3FNUZ, OPCERT_FLOAT8E5M2,
                                  OPCERT_FLOAT8E5M2FNUZ};
inline constexpr TypeSet kSignedIntegers{OPCERT_INT8, OPCERT_INT16, OPCERT_INT32, OPCERT_INT64};
inline constexpr TypeSet kUnsignedIntegers{OPCERT_UINT8, OPCERT_UINT16, OPCERT_UINT32, OPCERT_UINT64};
inline constexpr TypeSet kIntegers = kSignedIntegers | kUnsignedIntegers;
inline constexpr TypeSet kWideIntegers{OPCERT_INT32, OPCERT_INT64, OPCERT_UINT32, OPCERT_UINT64};
inline constexpr TypeSet kNarrowIntegers = kIntegers - kWideIntegers;
inline constexpr TypeSet kByteIntegers{OPCERT_INT8, OPCERT_UINT8};
inline constexpr TypeSet kIndexTypes{OPCERT_INT32, OPCERT_INT64};
// What "any number" and "any tensor" meant before bfloat16.
inline constexpr TypeSet kClassicNumbers = kIeeeFloats | kIntegers;
inline constexpr TypeSet kClassicTypes =
    kClassicNumbers | TypeSet{OPCERT_BOOL, OPCERT_STRING, OPCERT_COMPLEX64, OPCERT_COMPLEX128};

// The type that the device computes in: float for the 16-bit floats, and otherwise the type itself.
inline DataType working_type(DataType type) { return kHalfFloats.has(type) ? OPCERT_FLOAT : type; }

// Of a complex number's two parts. Any other type is its own.
inline DataType part_type(DataType type) {
  return type == OPCERT_COMPLEX64 ? OPCERT_FLOAT : type == OPCERT_COMPLEX128 ? OPCERT_DOUBLE : type;
}

// Double if one of the types is, and otherwise float.
inline DataType computing_type(std::initializer_list<DataType> types) {
  return TypeSet(types).has(OPCERT_DOUBLE) ? OPCERT_DOUBLE : OPCERT_FLOAT;
}

}  // namespace npu
