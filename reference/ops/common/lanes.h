#pragma once

#include "reference/accuracy/expected.h"

namespace opcert {

// Where each index of `shape` lies, in row-major order, if a step along each axis moves by its stride.
std::vector<int64_t> strided_offsets(const Shape& shape, const std::vector<int64_t>& strides);
std::vector<int64_t> row_major_strides(const Shape& shape);

// A tensor seen as lanes: each runs along the chosen axes, and there is one for each index of the others.
class Lanes {
 public:
  Lanes(const Shape& shape, const std::vector<int64_t>& axes);

  int64_t count() const { return std::ssize(starts_); }
  int64_t length() const { return length_; }
  int64_t offset(int64_t lane, int64_t position) const { return starts_[lane] + steps_[position]; }
  std::vector<Bounded> numbers(const Expected& tensor, int64_t lane) const;

 private:
  std::vector<int64_t> starts_;
  std::vector<int64_t> steps_;
  int64_t length_;
};

// With one element for each lane.
Shape reduced_shape(const Shape& shape, const std::vector<int64_t>& axes, bool keepdims);

}  // namespace opcert
