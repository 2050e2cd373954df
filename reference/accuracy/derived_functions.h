#pragma once

#include "reference/accuracy/arithmetic.h"

// Functions that ports often derive from the elementary ones. The precise grade has OpenCL's bound. The
// others also accept what WGSL's formula for the function may give.
namespace opcert {

enum class DerivedFunction { tan, asin, acos, atan, sinh, cosh, asinh, acosh, atanh };

Bounded apply(const Arithmetic& arithmetic, DerivedFunction function, const Bounded& x);

}  // namespace opcert
