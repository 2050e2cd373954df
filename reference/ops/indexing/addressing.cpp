#include "reference/ops/indexing/addressing.h"

#include <algorithm>

#include "reference/ops/common/axes.h"

namespace opcert {
namespace {

int64_t position_of(int64_t index, int64_t length) {
  require(-length <= index && index < length, "index {} is outside an axis of length {}", index, length);
  return index < 0 ? index + length : index;
}

}  // namespace

std::vector<int64_t> positions_on_axis(const Node& node, const Tensor& indices, int64_t length) {
  std::vector<int64_t> positions = indices.integers();
  for (int64_t& index : positions) {
    if (index < 0 && node.version() < 11)
      node.allow_refusal("negative indices are described only from version 11");
    index = position_of(index, length);
  }
  return positions;
}

NamedElements named_along_axis(const Node& node, const Shape& data, const Tensor& indices) {
  const int64_t rank = std::ssize(data);
  const int64_t axis = normalize_axis(node.attr<int64_t>("axis"), rank);
  require(indices.rank() == rank, "the indices have rank {}, but the data has rank {}", indices.rank(), rank);
  for (int64_t other = 0; other < rank; ++other) {
    if (other == axis || indices.dim(other) <= data[other]) continue;
    require(indices.size() == 0, "the indices are longer than the data on axis {}", other);
    node.allow_refusal("the indices are empty, but longer than the data on another axis");
  }
  NamedElements named{indices.shape(), positions_on_axis(node, indices, data[axis])};
  Index element;
  for_each_index(indices.shape(), [&](const Index& at, int64_t i) {
    element = at;
    element[axis] = named.offsets[i];
    named.offsets[i] = offset_of(element, data);
  });
  return named;
}

NamedElements named_by_tuples(const Shape& data, const Tensor& indices, int64_t batch_dims) {
  const int64_t rank = std::ssize(data);
  require(rank >= 1 && indices.rank() >= 1, "the data and the indices must have at least rank 1");
  require(batch_dims < std::min(rank, indices.rank()), "'batch_dims' must be below both ranks, not {}",
          batch_dims);
  require(std::equal(data.begin(), data.begin() + batch_dims, indices.shape().begin()),
          "the data and the indices differ in their batch dimensions");
  const int64_t tuple_length = indices.shape().back();
  require(tuple_length <= rank - batch_dims, "{} coordinates are too many for {} axes", tuple_length,
          rank - batch_dims);

  std::vector<int64_t> coordinates = indices.integers();
  for (int64_t i = 0; i < indices.size(); ++i)
    coordinates[i] = position_of(coordinates[i], data[batch_dims + i % tuple_length]);

  const Shape tuples(indices.shape().begin(), indices.shape().end() - 1);
  const Shape slice_shape(data.begin() + batch_dims + tuple_length, data.end());
  NamedElements named{tuples, {}};
  named.shape.insert(named.shape.end(), slice_shape.begin(), slice_shape.end());
  check_element_count(element_count(named.shape));
  const int64_t slice_size = element_count(slice_shape);
  if (slice_size == 0) return named;

  Index corner(rank, 0);
  for_each_index(tuples, [&](const Index& at, int64_t tuple) {
    std::copy_n(at.begin(), batch_dims, corner.begin());
    std::copy_n(coordinates.begin() + tuple * tuple_length, tuple_length, corner.begin() + batch_dims);
    const int64_t first = offset_of(corner, data);
    for (int64_t i = 0; i < slice_size; ++i) named.offsets.push_back(first + i);
  });
  return named;
}

}  // namespace opcert
