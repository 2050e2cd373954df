#pragma once

#include "device/runtime/data_type.h"

namespace npu {

// Converts `count` neighbouring elements, as Cast does with its defaults. A kernel that computes in float
// reads and writes the 16-bit types through one, a tile at a time, and so is compiled once for all three.
using RowConverter = void (*)(const void* from, void* to, int64_t count);

// For any two of bool, the 8- to 64-bit integers, float16, bfloat16, float and double, also the same one
// twice.
RowConverter row_converter(DataType from, DataType to);

// Converts to float, and of the two neighbours of an inexact value gives the one whose last bit is set. That
// keeps the value's side of every tie of a narrower type, so rounding again is as good as rounding once.
RowConverter odd_float_converter(DataType from);

}  // namespace npu
