#include <algorithm>

#include "reference/accuracy/sum.h"
#include "reference/engine/operator.h"
#include "reference/ops/common/axes.h"

namespace opcert {
namespace {

// Evenly spaced from -1 to 1, which are the centres of the outermost pixels or their outer edges.
std::vector<Bounded> positions_along(const Node& node, const Arithmetic& arithmetic, int64_t length) {
  const bool align_corners = node.flag("align_corners");
  if (align_corners && length == 1) {
    node.mark_unfair("with align_corners, the only pixel of an axis lies both at -1 and at 1");
    return {Bounded::anything(0)};
  }
  const Real span = align_corners ? length - 1 : length;
  const Real own = arithmetic.format().epsilon();
  const Real coordinates = arithmetic.coordinates().epsilon();
  // Without align_corners, ports may scale the aligned positions, which rounds even for a power of two.
  const bool exact =
      length <= 2 || (align_corners && is_power_of_two(span) && 2 * span * std::max(own, coordinates) <= 1);
  // A port may add up its steps, and may work in the tensor's own type.
  const Real error = exact ? 0 : std::max<Real>(16, length / 2.0L) * coordinates + 2 * own;
  std::vector<Bounded> positions;
  positions.reserve(length);
  for (int64_t i = 0; i < length; ++i)
    positions.push_back(Bounded::around((2 * i + 1 - length) / span, error));
  return positions;
}

Outputs affine_grid(const Node& node, const Inputs& in) {
  const Expected& theta = in.tensor(0);
  const std::vector<int64_t> size = integer_list(in.exact(1), "size");
  require(size.size() == 4 || size.size() == 5, "input 'size' must have 4 or 5 entries, not {}", size.size());
  require(std::ranges::min(size) >= 0, "input 'size' has a negative entry");
  const int64_t rank = std::ssize(size) - 2;
  require(theta.shape() == Shape{size[0], rank, rank + 1},
          "input 'theta' must have shape [{}, {}, {}], not {}", size[0], rank, rank + 1,
          to_text(theta.shape()));
  node.flag("align_corners");

  Shape shape = size;
  shape.erase(shape.begin() + 1);
  shape.push_back(rank);
  Expected grid(theta.type(), shape);
  if (grid.size() == 0) return {grid};
  const Arithmetic arithmetic = node.arithmetic(theta.type());
  // x runs along the innermost axis.
  std::vector<std::vector<Bounded>> positions(rank);
  for (int64_t k = 0; k < rank; ++k) positions[k] = positions_along(node, arithmetic, shape[rank - k]);
  const std::vector<Bounded> matrices = theta.numbers();
  for_each_index(shape, [&](const Index& index, int64_t offset) {
    const int64_t row = (index[0] * rank + index.back()) * (rank + 1);
    Sum sum(arithmetic);
    for (int64_t k = 0; k < rank; ++k) sum.add_product(matrices[row + k], positions[k][index[rank - k]]);
    sum.add_bias(matrices[row + rank]);
    grid.set(offset, sum.total());
  });
  return {grid};
}

const DefineOperator kAffineGrid({
    .name = "AffineGrid",
    .versions = {20},
    .evaluate = affine_grid,
    .shape_rule = {"AffineGrid keeps the type of theta and gives the shape [N, H, W, 2] or [N, D, H, W, 3]."},
    .value_rule =
        {"AffineGrid applies theta to (x, y, 1) or (x, y, z, 1), evenly spaced between -1 and 1: the "
         "centres of the corner pixels with align_corners, and their outer edges without."},
});

}  // namespace
}  // namespace opcert
