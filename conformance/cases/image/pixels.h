#pragma once

#include "conformance/cases/draft.h"

namespace opcert {

// Whether linear and cubic modes have a meaning for the type.
bool can_be_interpolated(ElementType type);

// An image to interpolate, where each result is a sum of about `taps` pixels.
Tensor pixels_to_interpolate(Draft& draft, const Shape& shape, int64_t taps);

}  // namespace opcert
