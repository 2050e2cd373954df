#include "reference/ops/common/lanes.h"

#include <numeric>

namespace opcert {

std::vector<int64_t> strided_offsets(const Shape& shape, const std::vector<int64_t>& strides) {
  check_element_count(element_count(shape));
  std::vector<int64_t> offsets(element_count(shape));
  for_each_index(shape, [&](const Index& index, int64_t i) {
    offsets[i] = std::inner_product(index.begin(), index.end(), strides.begin(), int64_t{0});
  });
  return offsets;
}

std::vector<int64_t> row_major_strides(const Shape& shape) {
  std::vector<int64_t> strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

Lanes::Lanes(const Shape& shape, const std::vector<int64_t>& axes) {
  Shape along(shape.size(), 1);
  for (const int64_t axis : axes) along[axis] = shape[axis];
  const std::vector<int64_t> strides = row_major_strides(shape);
  starts_ = strided_offsets(reduced_shape(shape, axes, true), strides);
  if (!starts_.empty()) steps_ = strided_offsets(along, strides);
  length_ = element_count(along);
}

std::vector<Bounded> Lanes::numbers(const Expected& tensor, int64_t lane) const {
  std::vector<Bounded> all;
  all.reserve(length_);
  for (int64_t position = 0; position < length_; ++position)
    all.push_back(tensor.number(offset(lane, position)));
  return all;
}

Shape reduced_shape(const Shape& shape, const std::vector<int64_t>& axes, bool keepdims) {
  Shape reduced;
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    if (std::ranges::count(axes, axis) == 0) {
      reduced.push_back(shape[axis]);
    } else if (keepdims) {
      reduced.push_back(1);
    }
  }
  return reduced;
}

}  // namespace opcert
