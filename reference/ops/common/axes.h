#pragma once

#include "reference/accuracy/expected.h"

namespace opcert {

// Counts a negative axis from the back. Throws InvalidModel outside [-rank, rank - 1].
int64_t normalize_axis(int64_t axis, int64_t rank);

// The entries of an input that has to be 1-D.
std::vector<int64_t> integer_list(const Tensor& tensor, std::string_view name);

struct Range {
  int64_t start;
  int64_t length;
};

Expected slice(const Expected& data, int64_t axis, Range range);
Expected drop_axis(const Expected& data, int64_t axis);

// The shape that multidirectional broadcasting gives. Throws InvalidModel if there is none.
Shape broadcast_shape(const Shape& a, const Shape& b);

// Where a tensor of `shape` holds the element that is broadcast to `index`.
int64_t broadcast_offset(const Index& index, const Shape& shape);

}  // namespace opcert
