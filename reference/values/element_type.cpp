#include "reference/values/element_type.h"

#include <array>
#include <stdexcept>
#include <string>
#include <vector>

namespace opcert {
namespace {

struct TypeFacts {
  std::string_view name;
  TypeClass type_class;
  int bits;
  int first_ir_version;
};

// Indexed by ElementType.
constexpr std::array<TypeFacts, 27> kTypes{{
    {"undefined", TypeClass::none, 0, 3},
    {"float", TypeClass::floating, 32, 3},
    {"uint8", TypeClass::unsigned_integer, 8, 3},
    {"int8", TypeClass::signed_integer, 8, 3},
    {"uint16", TypeClass::unsigned_integer, 16, 3},
    {"int16", TypeClass::signed_integer, 16, 3},
    {"int32", TypeClass::signed_integer, 32, 3},
    {"int64", TypeClass::signed_integer, 64, 3},
    {"string", TypeClass::string, 0, 3},
    {"bool", TypeClass::boolean, 8, 3},
    {"float16", TypeClass::floating, 16, 3},
    {"double", TypeClass::floating, 64, 3},
    {"uint32", TypeClass::unsigned_integer, 32, 3},
    {"uint64", TypeClass::unsigned_integer, 64, 3},
    {"complex64", TypeClass::complex, 64, 3},
    {"complex128", TypeClass::complex, 128, 3},
    {"bfloat16", TypeClass::floating, 16, 4},
    {"float8e4m3fn", TypeClass::floating, 8, 9},
    {"float8e4m3fnuz", TypeClass::floating, 8, 9},
    {"float8e5m2", TypeClass::floating, 8, 9},
    {"float8e5m2fnuz", TypeClass::floating, 8, 9},
    {"uint4", TypeClass::unsigned_integer, 4, 10},
    {"int4", TypeClass::signed_integer, 4, 10},
    {"float4e2m1", TypeClass::floating, 4, 11},
    {"float8e8m0", TypeClass::floating, 8, 12},
    {"uint2", TypeClass::unsigned_integer, 2, 13},
    {"int2", TypeClass::signed_integer, 2, 13},
}};

const TypeFacts& facts(ElementType type) { return kTypes.at(static_cast<size_t>(type)); }

template <int exponent_bits, int fraction_bits, int bias,
          FloatFormat::Specials specials = FloatFormat::Specials::ieee>
const FloatFormat& format() {
  static const FloatFormat instance(exponent_bits, fraction_bits, bias, specials);
  return instance;
}

}  // namespace

std::span<const ElementType> all_element_types() {
  static const auto types = [] {
    std::vector<ElementType> list;
    for (size_t number = 1; number < kTypes.size(); ++number)
      list.push_back(static_cast<ElementType>(number));
    return list;
  }();
  return types;
}

std::optional<ElementType> element_type_numbered(int64_t number) {
  if (number < 1 || number >= std::ssize(kTypes)) return std::nullopt;
  return static_cast<ElementType>(number);
}

std::optional<ElementType> element_type_named(std::string_view name) {
  for (const ElementType type : all_element_types()) {
    if (name_of(type) == name) return type;
  }
  return std::nullopt;
}

std::string_view name_of(ElementType type) { return facts(type).name; }
TypeClass class_of(ElementType type) { return facts(type).type_class; }
int bits_of(ElementType type) { return facts(type).bits; }
int first_ir_version(ElementType type) { return facts(type).first_ir_version; }

const FloatFormat& float_format(ElementType type) {
  using enum FloatFormat::Specials;
  switch (type) {
    case ElementType::float32:
    case ElementType::complex64:
      return format<8, 23, 127>();
    case ElementType::float64:
    case ElementType::complex128:
      return format<11, 52, 1023>();
    case ElementType::float16:
      return format<5, 10, 15>();
    case ElementType::bfloat16:
      return format<8, 7, 127>();
    case ElementType::float8e4m3fn:
      return format<4, 3, 7, nan_is_all_ones>();
    case ElementType::float8e4m3fnuz:
      return format<4, 3, 8, nan_is_negative_zero>();
    case ElementType::float8e5m2:
      return format<5, 2, 15>();
    case ElementType::float8e5m2fnuz:
      return format<5, 2, 16, nan_is_negative_zero>();
    case ElementType::float4e2m1:
      return format<2, 1, 1, none>();
    case ElementType::float8e8m0:
      return format<8, 0, 127, exponent_only>();
    default:
      throw std::logic_error(std::string(name_of(type)) + " is not a floating type");
  }
}

Integer lowest_of(ElementType type) {
  return is_signed_integer(type) ? -(Integer{1} << (bits_of(type) - 1)) : 0;
}

Integer highest_of(ElementType type) {
  return type == ElementType::boolean ? 1 : lowest_of(type) + (Integer{1} << bits_of(type)) - 1;
}

}  // namespace opcert
