#pragma once

#include "conformance/cases/draft.h"

// Shapes and indices for gathering and scattering alike.
namespace opcert {

// Under `empty`, half of these have elements, so that it is the indices that have none.
Shape indexed_data_shape(Draft& draft, int64_t lowest_rank, int64_t highest_rank);

// How lookups are arranged, where each takes one of `slots` slices of the data. Empty if there is no slot.
Shape lookup_shape(Draft& draft, const Shape& data, int64_t slots);

// For indices that replace one coordinate: no longer than the data on the other axes, and up to `longest` on
// it.
Shape element_indices_shape(Draft& draft, const Shape& data, int64_t axis, int64_t longest);

// Tuples of coordinates into `dims`, for the given flat positions, some of them counted from the back.
Tensor coordinate_tuples(Draft& draft, const Shape& arrangement, const Shape& dims,
                         const std::vector<int64_t>& positions);

}  // namespace opcert
