#include "reference/ops/normalization/groups.h"

#include "reference/ops/common/axes.h"

namespace opcert {

std::vector<NormalizationGroup> normalization_groups(const Shape& shape, const std::vector<int64_t>& axes) {
  if (element_count(shape) == 0) return {};
  Shape reduced = shape;
  for (const int64_t axis : axes) reduced[axis] = 1;
  std::vector<NormalizationGroup> groups(element_count(reduced));
  for_each_index(shape, [&](const Index& index, int64_t offset) {
    groups[broadcast_offset(index, reduced)].push_back(offset);
  });
  return groups;
}

std::vector<int64_t> normalized_axes_from(int64_t first, int64_t rank) {
  std::vector<int64_t> axes;
  for (int64_t axis = first; axis < rank; ++axis) axes.push_back(axis);
  return axes;
}

std::vector<Bounded> numbers_in_group(const Arithmetic& arithmetic, const Expected& tensor,
                                      const NormalizationGroup& group) {
  std::vector<Bounded> numbers;
  numbers.reserve(group.size());
  for (const int64_t offset : group) numbers.push_back(Number(arithmetic, tensor.number(offset)));
  return numbers;
}

}  // namespace opcert
