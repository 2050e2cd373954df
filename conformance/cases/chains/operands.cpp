#include "conformance/cases/chains/operands.h"

#include <algorithm>

namespace opcert::chains {

Shape small_shape(Draft& draft, int64_t lowest_rank, int64_t highest_rank) {
  Shape shape(draft.between("rank", lowest_rank, highest_rank));
  const bool is_cube = draft.one_in("equal lengths", 3);
  const int64_t side = draft.between("side", 2, 3);
  for (int64_t& dim : shape) dim = is_cube ? side : draft.between("dim", 1, 4);
  return shape;
}

Shape part_that_broadcasts(Draft& draft, const Shape& shape) {
  Shape part(shape.end() - draft.between("broadcast rank", 0, std::ssize(shape)), shape.end());
  for (int64_t& dim : part) {
    if (draft.one_in("repeats", 3)) dim = 1;
  }
  return part;
}

Tensor factors(Draft& draft, const Shape& shape, bool positive) {
  Tensor tensor(draft.type(), shape);
  Random random = draft.random("factors");
  for (int64_t i = 0; i < tensor.size(); ++i) {
    const Real size = 0.25 + 3.75 * random.unit();
    tensor.set_real(i, !positive && random.below(2) == 1 ? -size : size);
  }
  return tensor;
}

void then_transpose(ChainDraft& chain, const Integers& order) {
  // Without the attribute, the axes are reversed.
  const bool reverses = std::ranges::is_sorted(order, std::greater());
  if (reverses && chain.draft.one_in("perm omitted", 2)) {
    chain.then("Transpose");
  } else {
    chain.then("Transpose", {}, {{"perm", order}});
  }
}

}  // namespace opcert::chains
