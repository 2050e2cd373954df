#pragma once

#include "reference/accuracy/number.h"

namespace opcert {

// saturate(round(real) + zero_point) in an integer type, with ties to even. Two integers are acceptable only
// where the interval of `real` spans a rounding boundary. A NaN leaves the result open.
Bounded quantized(const Bounded& real, Integer zero_point, ElementType type);

// sum * first_scale * second_scale / output_scale, in the orders that ports use.
Number rescaled(Integer sum, const Number& first_scale, const Number& second_scale,
                const Number& output_scale);

}  // namespace opcert
