#pragma once

#include <vector>

#include "conformance/cases/common/strategies.h"

// Shapes and data for operators that work on groups of elements: those that differ only on `axes`.
namespace opcert {

// As Draft::shape(), but a large one has half the elements, since each has a bound to be worked out.
Shape normalization_shape(Draft& draft, int64_t lowest_rank, int64_t highest_rank);

// Changes the lengths of `axes` until a group has between `fewest` and `most` elements, unless it has none.
void fit_group_length(Draft& draft, Shape& shape, const std::vector<int64_t>& axes, int64_t fewest,
                      int64_t most);

// The most terms whose sum in `type` still has a telling bound.
int64_t longest_telling_sum(ElementType type);

// The same, for a mean and a variance that are computed in `steps`.
void fit_standardized_groups(Draft& draft, Shape& shape, const std::vector<int64_t>& axes, ElementType steps);

// Each group has a mean and a spread of its own. Some tensors are so small that epsilon outweighs the
// variance, and some so large that their squares need more than float16.
Tensor standardized_data(Draft& draft, const Shape& shape, const std::vector<int64_t>& axes,
                         ElementType steps);

// Some are so large that it shows where they are added, even in float16.
void epsilon_attribute(Draft& draft);

// Overwrites about one element in `count`.
void sprinkle_value(Draft& draft, Tensor& tensor, Real value, uint64_t count);

}  // namespace opcert
