#include "device/kernels/indexing/positions.h"

#include <algorithm>

namespace npu {

Tensor launch_element_positions(Executor& executor, const Dims& data, const Tensor& indices, int64_t axis) {
  indices.expect_rank("indices", std::ssize(data));
  const Tensor positions = executor.allocate(OPCERT_INT64, {indices.dims()});
  if (positions.size() == 0) return positions;
  for (int64_t other = 0; other < indices.rank(); ++other) {
    check(other == axis || indices.dim(other) <= data[other],
          "input 'indices' has {} entries on axis {}, but the data has {}", indices.dim(other), other,
          data[other]);
  }
  executor.queue(ElementPositionsArguments{data, axis, indices, positions});
  return positions;
}

Tensor launch_tuple_positions(Executor& executor, const Dims& data, const Tensor& indices,
                              int64_t batch_dims) {
  const int64_t rank = std::ssize(data);
  check(rank > 0, "input 'data' must have an axis");
  check(indices.rank() > 0, "input 'indices' must have an axis");
  check(batch_dims < std::min(rank, indices.rank()),
        "attribute 'batch_dims' is {}, but the ranks are {} and {}", batch_dims, rank, indices.rank());
  const auto first_named = data.begin() + batch_dims;
  const int64_t named = indices.dim(-1);
  if (!std::equal(data.begin(), first_named, indices.dims().begin()) || named > rank - batch_dims) {
    refuse(OPCERT_INVALID, "input 'indices' is {}, which does not fit data {} with {} batch axes",
           dims_text(indices.dims()), dims_text(data), batch_dims);
  }
  const Tensor positions =
      executor.allocate(OPCERT_INT64, {Dims(indices.dims().begin(), indices.dims().end() - 1)});
  if (positions.size() == 0) return positions;
  const int64_t batches = volume(data, 0, batch_dims);
  const int64_t tuples = positions.size() / batches;
  executor.queue(TuplePositionsArguments{Dims(first_named, first_named + named),
                                         indices.reshaped({batches, tuples, named}),
                                         positions.reshaped({batches, tuples})});
  return positions;
}

Tensor launch_coordinates(Executor& executor, const Dims& data, const Tensor& positions) {
  const Tensor coordinates = executor.allocate(OPCERT_INT64, {{std::ssize(data), positions.size()}});
  if (coordinates.size() > 0) executor.queue(CoordinatesArguments{data, positions, coordinates});
  return coordinates;
}

}  // namespace npu
