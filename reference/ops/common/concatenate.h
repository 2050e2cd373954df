#pragma once

#include <vector>

#include "reference/accuracy/expected.h"

namespace opcert {

// Joins tensors along an axis that is not negative. Throws InvalidModel unless there is at least one, and
// they agree in type, in rank and in the length of every other axis.
Expected concatenate(const std::vector<const Expected*>& parts, int64_t axis);

// The same along a new axis, which is counted among those of the result, from the back if it is negative.
Expected stack(const std::vector<const Expected*>& parts, int64_t spelled_axis);

}  // namespace opcert
