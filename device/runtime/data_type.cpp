#include "device/runtime/data_type.h"

#include <array>

#include "device/runtime/refusal.h"

namespace npu {

std::string_view type_name(DataType type) {
  constexpr std::array<std::string_view, 27> kNames{
      "undefined",      "float",    "uint8",        "int8",           "uint16",
      "int16",          "int32",    "int64",        "string",         "bool",
      "float16",        "double",   "uint32",       "uint64",         "complex64",
      "complex128",     "bfloat16", "float8e4m3fn", "float8e4m3fnuz", "float8e5m2",
      "float8e5m2fnuz", "uint4",    "int4",         "float4e2m1",     "float8e8m0",
      "uint2",          "int2"};
  return 0 <= type && type < std::ssize(kNames) ? kNames[type] : "an unknown type";
}

void refuse_type(DataType type) { refuse(OPCERT_UNSUPPORTED, "it does not take {}", type_name(type)); }

}  // namespace npu
