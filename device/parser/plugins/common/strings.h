#pragma once

#include "device/runtime/data_type.h"
#include "device/runtime/refusal.h"

namespace npu {

// Kernels move the handles of strings, and never read their text.
inline void expect_comparable(DataType type) {
  if (type == OPCERT_STRING) refuse(OPCERT_UNSUPPORTED, "the device does not compare strings");
}

}  // namespace npu
