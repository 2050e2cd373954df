#include "reference/ops/common/rearrange.h"

#include <algorithm>

namespace opcert {

Expected slices_at(const Expected& data, int64_t axis, const std::vector<int64_t>& positions) {
  Shape shape = data.shape();
  shape[axis] = std::ssize(positions);
  return rearranged(data, shape, [&](const Index& at, Index& from) {
    from = at;
    from[axis] = positions[at[axis]];
  });
}

Expected permuted(const Expected& data, const std::vector<int64_t>& perm) {
  Shape shape(perm.size());
  for (size_t axis = 0; axis < perm.size(); ++axis) shape[axis] = data.dim(perm[axis]);
  return rearranged(data, shape, [&](const Index& at, Index& from) {
    for (size_t axis = 0; axis < perm.size(); ++axis) from[perm[axis]] = at[axis];
  });
}

Expected repeated_to(const Expected& data, const Shape& shape) {
  const int64_t added = std::ssize(shape) - data.rank();
  return rearranged(data, shape, [&](const Index& at, Index& from) {
    for (int64_t axis = 0; axis < data.rank(); ++axis) from[axis] = at[added + axis] % data.dim(axis);
  });
}

int64_t axis_signed_from_11(const Node& node, int64_t axis, int64_t rank) {
  if (axis < 0 && node.version() < 11) node.allow_refusal("negative axes are described only from version 11");
  return normalize_axis(axis, rank);
}

std::optional<std::vector<int64_t>> attribute_or_input_list(const Node& node, const Inputs& in,
                                                            std::string_view name, size_t position) {
  if (node.has(name)) return node.attr<std::vector<int64_t>>(name);
  if (in.has(position)) return integer_list(in.exact(position), name);
  return std::nullopt;
}

std::vector<int64_t> axes_acted_on(const Node& node, const std::optional<std::vector<int64_t>>& given,
                                   int64_t count, int64_t rank) {
  std::vector<int64_t> axes;
  for (int64_t i = 0; i < (given ? std::ssize(*given) : count); ++i) {
    const int64_t axis = axis_signed_from_11(node, given ? (*given)[i] : i, rank);
    if (std::ranges::count(axes, axis) > 0)
      raise<NoExpectation>("axis {} is repeated, which is undefined", axis);
    axes.push_back(axis);
  }
  return axes;
}

void require_lone_element(const Node& node, const Expected& tensor, std::string_view name) {
  if (tensor.rank() == 0) return;
  require(tensor.size() == 1, "input '{}' must be a scalar, not {}", name, to_text(tensor.shape()));
  node.allow_refusal("a tensor of one element stands for a scalar");
}

int64_t as_axis_length(Integer length) {
  require(0 <= length && length <= INT64_MAX, "an axis of the output would have the length {}", length);
  return static_cast<int64_t>(length);
}

}  // namespace opcert
