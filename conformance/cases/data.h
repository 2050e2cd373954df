#pragma once

#include "conformance/cases/choices.h"
#include "reference/values/tensor.h"

namespace opcert {

// Ways to fill a tensor. Each works for every element type.
enum class Fill {
  counting,       // 1, 2, 3, ..., starting over where the type runs out
  ordinary,       // floats in [-4, 4); integers up to 100 in size
  wide,           // every magnitude that the type has, except subnormals
  small_whole,    // -7 to 7, for sums that are exact in any order
  special,        // zeros, extremes, subnormals, infinities, NaN; integers around 2^24, 2^31 and 2^53
  few_special,    // ordinary, with a special value here and there
  tiny,           // around the smallest normal number
  every_pattern,  // the bit patterns 0, 1, 2, ... of a real type
};

Tensor make_tensor(ElementType type, const Shape& shape, Fill fill, uint64_t seed);

}  // namespace opcert
