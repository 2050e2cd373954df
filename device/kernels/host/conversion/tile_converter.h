#pragma once

#include "device/kernels/conversion/cast.h"
#include "device/kernels/host/conversion/row_converter.h"

namespace npu {

inline constexpr TypeSet kSignedSubBytes{OPCERT_INT4, OPCERT_INT2};
inline constexpr TypeSet kSubByteIntegers = kSignedSubBytes | TypeSet{OPCERT_UINT4, OPCERT_UINT2};

// A RowConverter that also takes the small floats and the integers of fewer than 8 bits. It unpacks them to
// an ordinary type before the conversion, and packs them from one after it.
class TileConverter {
 public:
  // The most elements in one call.
  static constexpr int64_t kLength = 1024;

  TileConverter(DataType from, DataType to, const Float8Rules& rules = {});

  void operator()(const void* from, void* to, int64_t count) const;

 private:
  const void* unpack(const void* from, void* scratch, int64_t count) const;

  DataType from_;
  DataType to_;
  Float8Rules rules_;
  RowConverter convert_;
};

}  // namespace npu
