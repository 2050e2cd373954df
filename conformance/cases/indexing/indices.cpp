#include "conformance/cases/indexing/indices.h"

#include <algorithm>

namespace opcert {
namespace {

bool needs_empty_indices(const Draft& draft, const Shape& data) {
  return draft.is(Theme::empty) && element_count(data) > 0;
}

}  // namespace

Shape indexed_data_shape(Draft& draft, int64_t lowest_rank, int64_t highest_rank) {
  Shape shape = draft.shape(lowest_rank, highest_rank);
  if (draft.is(Theme::empty) && draft.one_in("only the indices are empty", 2))
    std::ranges::replace(shape, 0, 2);
  return shape;
}

Shape lookup_shape(Draft& draft, const Shape& data, int64_t slots) {
  if (draft.is(Theme::large)) return {slots / 2 + 1};
  if (draft.is(Theme::tails) && element_count(data) <= 8 * slots && draft.one_in("many lookups", 2))
    return {draft.tail_length()};
  const bool empty = slots == 0 || needs_empty_indices(draft, data);
  Shape shape(draft.between("rank of the lookups", empty ? 1 : 0, 2));
  for (int64_t& dim : shape) dim = draft.between("lookups", 1, 3);
  if (empty) shape[draft.between("axis without lookups", 0, std::ssize(shape) - 1)] = 0;
  return shape;
}

Shape element_indices_shape(Draft& draft, const Shape& data, int64_t axis, int64_t longest) {
  Shape shape = data;
  if (draft.one_in("indices are smaller", 2)) {
    for (int64_t& dim : shape) dim -= draft.between("shorter by", 0, std::clamp<int64_t>(dim - 1, 0, 2));
  }
  // A long axis stays long.
  const int64_t shortest = std::max<int64_t>(longest - 5, 1);
  shape[axis] = data[axis] == 0 ? 0 : draft.between("indices on the axis", shortest, longest);
  if (needs_empty_indices(draft, data))
    shape[draft.between("axis without indices", 0, std::ssize(shape) - 1)] = 0;
  return shape;
}

Tensor coordinate_tuples(Draft& draft, const Shape& arrangement, const Shape& dims,
                         const std::vector<int64_t>& positions) {
  Shape shape = arrangement;
  shape.push_back(std::ssize(dims));
  Tensor tuples(ElementType::int64, shape);
  const bool negatives = !draft.one_in("no negative indices", 3);
  Random random = draft.random("signs");
  int64_t next = 0;
  for (const int64_t position : positions) {
    const Index index = index_at(position, dims);
    for (size_t axis = 0; axis < dims.size(); ++axis)
      tuples.set_integer(next++, negatives && random.below(2) == 1 ? index[axis] - dims[axis] : index[axis]);
  }
  return tuples;
}

}  // namespace opcert
