#pragma once

#include "device/kernels/host/conversion/row_converter.h"

namespace npu {

// Converts to float, and of the two neighbours of an inexact value gives the one whose last bit is set. That
// keeps the value's side of every tie of a narrower type, so rounding again is as good as rounding once.
RowConverter odd_float_converter(DataType from);

}  // namespace npu
