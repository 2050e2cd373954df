#pragma once

#include "reference/accuracy/arithmetic.h"

// Elementary functions, each with the error that the port's grade allows it.
namespace opcert {

enum class Elementary { sqrt, exp, log, sin, cos, tanh, sigmoid, erf, softplus };

Bounded apply(const Arithmetic& arithmetic, Elementary function, const Bounded& x);

// With the special cases of C's pow.
Bounded power(const Arithmetic& arithmetic, const Bounded& base, const Bounded& exponent);

}  // namespace opcert
