#pragma once

#include "device/runtime/data_type.h"

namespace npu {

// Float or double: the narrower one that holds all of these floating types.
inline DataType computing_type(std::initializer_list<DataType> types) {
  return TypeSet(types).has(OPCERT_DOUBLE) ? OPCERT_DOUBLE : OPCERT_FLOAT;
}

}  // namespace npu
