#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "reference/values/float_format.h"

namespace opcert {

// Numbered as in ONNX's TensorProto.DataType.
enum class ElementType : int32_t {
  undefined = 0,
  float32 = 1,
  uint8 = 2,
  int8 = 3,
  uint16 = 4,
  int16 = 5,
  int32 = 6,
  int64 = 7,
  string = 8,
  boolean = 9,
  float16 = 10,
  float64 = 11,
  uint32 = 12,
  uint64 = 13,
  complex64 = 14,
  complex128 = 15,
  bfloat16 = 16,
  float8e4m3fn = 17,
  float8e4m3fnuz = 18,
  float8e5m2 = 19,
  float8e5m2fnuz = 20,
  uint4 = 21,
  int4 = 22,
  float4e2m1 = 23,
  float8e8m0 = 24,
  uint2 = 25,
  int2 = 26,
};

enum class TypeClass { none, boolean, signed_integer, unsigned_integer, floating, complex, string };

// Holds every value of every integer type, and their sums and quotients.
__extension__ using Integer = __int128;

std::span<const ElementType> all_element_types();
std::optional<ElementType> element_type_numbered(int64_t number);
std::optional<ElementType> element_type_named(std::string_view name);

// As ONNX spells it: "float", "double", "bool".
std::string_view name_of(ElementType type);
inline std::string_view format_as(ElementType type) { return name_of(type); }

TypeClass class_of(ElementType type);
int bits_of(ElementType type);
// The first version of ONNX's file format that has the type.
int first_ir_version(ElementType type);

inline bool is_float(ElementType type) { return class_of(type) == TypeClass::floating; }
inline bool is_signed_integer(ElementType type) { return class_of(type) == TypeClass::signed_integer; }
inline bool is_integer(ElementType type) {
  return is_signed_integer(type) || class_of(type) == TypeClass::unsigned_integer;
}
inline bool is_complex(ElementType type) { return class_of(type) == TypeClass::complex; }
// Whether an element is one real number. A bool counts, as 0 or 1.
inline bool is_real(ElementType type) {
  return is_float(type) || is_integer(type) || type == ElementType::boolean;
}

// Of a floating type, or of each part of a complex one.
const FloatFormat& float_format(ElementType type);

// Of an integer type or bool.
Integer lowest_of(ElementType type);
Integer highest_of(ElementType type);

}  // namespace opcert
