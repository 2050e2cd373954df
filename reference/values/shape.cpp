#include "reference/values/shape.h"

#include <fmt/ranges.h>

#include "reference/values/errors.h"

namespace opcert {

std::optional<int64_t> checked_element_count(const Shape& shape) {
  int64_t count = 1;
  bool empty = false;
  for (const int64_t dim : shape) {
    if (dim < 0 || (dim > 0 && __builtin_mul_overflow(count, dim, &count))) return std::nullopt;
    empty |= dim == 0;
  }
  return empty ? 0 : count;
}

int64_t element_count(const Shape& shape) {
  const auto count = checked_element_count(shape);
  if (!count) raise<InvalidModel>("no tensor can have the shape {}", to_text(shape));
  return *count;
}

std::string to_text(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ", ")); }

int64_t offset_of(const Index& index, const Shape& shape) {
  int64_t offset = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) offset = offset * shape[axis] + index[axis];
  return offset;
}

Index index_at(int64_t offset, const Shape& shape) {
  Index index(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; offset /= shape[axis]) index[axis] = offset % shape[axis];
  return index;
}

}  // namespace opcert
