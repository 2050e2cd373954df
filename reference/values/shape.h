#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace opcert {

using Shape = std::vector<int64_t>;
using Index = std::vector<int64_t>;

// Nothing if a dimension is negative or the product of the non-zero ones overflows.
std::optional<int64_t> checked_element_count(const Shape& shape);
int64_t element_count(const Shape& shape);

// "[2, 3]"
std::string to_text(const Shape& shape);

int64_t offset_of(const Index& index, const Shape& shape);
Index index_at(int64_t offset, const Shape& shape);

// Calls visit(index, offset) for every element, in row-major order.
template <class Visit>
void for_each_index(const Shape& shape, Visit visit) {
  Index index(shape.size(), 0);
  const int64_t count = element_count(shape);
  for (int64_t offset = 0; offset < count; ++offset) {
    visit(static_cast<const Index&>(index), offset);
    for (size_t axis = shape.size(); axis-- > 0 && ++index[axis] == shape[axis];) index[axis] = 0;
  }
}

}  // namespace opcert
