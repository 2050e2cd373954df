#include "reference/ops/common/concatenate.h"

#include "reference/ops/common/axes.h"
#include "reference/values/errors.h"

namespace opcert {
namespace {

Shape joined_shape(const std::vector<const Expected*>& parts, int64_t axis) {
  require(!parts.empty(), "there is nothing to concatenate");
  const Expected& first = *parts[0];
  require(0 <= axis && axis < first.rank(), "axis {} is outside a tensor of rank {}", axis, first.rank());
  int64_t length = 0;
  for (const Expected* part : parts) {
    require(part->type() == first.type(), "{} cannot be joined to {}", part->type(), first.type());
    Shape others = part->shape();
    if (part->rank() == first.rank()) others[axis] = first.dim(axis);
    if (others != first.shape()) {
      raise<InvalidModel>("shapes {} and {} cannot be joined along axis {}", to_text(first.shape()),
                          to_text(part->shape()), axis);
    }
    require(!__builtin_add_overflow(length, part->dim(axis), &length), "the joined axis is too long");
  }
  Shape shape = first.shape();
  shape[axis] = length;
  return shape;
}

}  // namespace

Expected concatenate(const std::vector<const Expected*>& parts, int64_t axis) {
  const Shape shape = joined_shape(parts, axis);
  Expected result(parts[0]->type(), shape);
  if (result.size() == 0) return result;
  // For each index before the axis, each part adds one run of its elements.
  const int64_t rows = element_count(Shape(shape.begin(), shape.begin() + axis));
  check_work(static_cast<Real>(rows) * static_cast<Real>(parts.size()));
  int64_t offset = 0;
  for (int64_t row = 0; row < rows; ++row) {
    for (const Expected* part : parts) {
      const int64_t run = part->size() / rows;
      for (int64_t i = 0; i < run; ++i) result.copy(offset++, *part, row * run + i);
    }
  }
  return result;
}

Expected stack(const std::vector<const Expected*>& parts, int64_t spelled_axis) {
  require(!parts.empty(), "there is nothing to stack");
  Shape shape = parts[0]->shape();
  const int64_t axis = normalize_axis(spelled_axis, std::ssize(shape) + 1);
  shape.insert(shape.begin() + axis, 1);
  std::vector<Expected> raised(parts.size());
  std::vector<const Expected*> pointers(parts.size());
  for (size_t i = 0; i < parts.size(); ++i) {
    require(parts[i]->shape() == parts[0]->shape(), "shapes {} and {} cannot be stacked",
            to_text(parts[0]->shape()), to_text(parts[i]->shape()));
    pointers[i] = &(raised[i] = parts[i]->reshaped(shape));
  }
  return concatenate(pointers, axis);
}

}  // namespace opcert
