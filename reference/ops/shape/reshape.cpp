#include <algorithm>

#include "reference/engine/operator.h"
#include "reference/ops/common/axes.h"

namespace opcert {
namespace {

Outputs reshape(const Node& node, const Inputs& in) {
  const Expected& data = in.tensor(0);
  const Shape requested = integer_list(in.exact(1), "shape");
  const bool zero_is_literal = node.flag("allowzero");
  require(std::ranges::count(requested, -1) <= 1, "shape {} has more than one -1", to_text(requested));
  if (std::ssize(requested) > kMaxRank) raise<NoExpectation>("the rank is above the limit of {}", kMaxRank);

  Shape shape = requested;
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    require(shape[axis] >= -1, "shape {} has a negative dimension", to_text(requested));
    if (shape[axis] != 0 || zero_is_literal) continue;
    require(axis < data.rank(), "shape {} copies axis {}, which the data lacks", to_text(requested), axis);
    shape[axis] = data.dim(axis);
  }
  if (const auto inferred = std::ranges::find(shape, -1); inferred != shape.end()) {
    *inferred = 1;
    const int64_t known = element_count(shape);
    require(known != 0, "the -1 in shape {} cannot be inferred beside a zero", to_text(requested));
    *inferred = data.size() / known;
  }
  require(element_count(shape) == data.size(), "shape {} does not fit data of shape {}", to_text(requested),
          to_text(data.shape()));
  return {data.reshaped(shape)};
}

const DefineOperator kReshape({
    .name = "Reshape",
    .versions = {5, 13, 14, 19, 21, 23, 24, 25},
    .evaluate = reshape,
    .shape_rule =
        {"Reshape keeps the type and takes the requested shape, where -1 is inferred and 0 copies the "
         "input's dimension unless allowzero is set."},
    .value_rule = {"Reshape keeps every element, bit for bit and in order."},
});

}  // namespace
}  // namespace opcert
