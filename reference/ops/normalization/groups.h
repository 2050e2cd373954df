#pragma once

#include <vector>

#include "reference/accuracy/number.h"

namespace opcert {

// The offsets of the elements that are normalised together, in row-major order.
using NormalizationGroup = std::vector<int64_t>;

// One group for each position on the axes other than `axes`, in row-major order. An empty tensor has none.
std::vector<NormalizationGroup> normalization_groups(const Shape& shape, const std::vector<int64_t>& axes);

// first, first + 1, ..., rank - 1
std::vector<int64_t> normalized_axes_from(int64_t first, int64_t rank);

// As a port may read them: a subnormal one includes zero.
std::vector<Bounded> numbers_in_group(const Arithmetic& arithmetic, const Expected& tensor,
                                      const NormalizationGroup& group);

}  // namespace opcert
