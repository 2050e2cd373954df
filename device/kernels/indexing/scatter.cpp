#include "device/kernels/indexing/scatter.h"

#include <array>

#include "device/kernels/indexing/positions.h"
#include "device/kernels/movement/strided_copy.h"

namespace npu {
namespace {

std::string_view name_of(ScatterReduction reduction) {
  constexpr std::array<std::string_view, 5> kNames{"none", "add", "mul", "max", "min"};
  return kNames.at(static_cast<size_t>(reduction));
}

Tensor launch_scatter(Executor& executor, ScatterReduction reduction, const Tensor& data,
                      const Tensor& positions, const Tensor& updates) {
  if (updates.size() == 0 || data.size() == 0) return data;
  const Tensor output = executor.allocate(data.type, {data.dims()});
  launch_strided_copy(executor, {data.size()}, {data, 0, {1}}, {output, 0, {1}});
  const int64_t count = positions.size();
  executor.queue(
      ScatterArguments{reduction, positions, updates.reshaped({count, updates.size() / count}), output});
  return output;
}

}  // namespace

std::string ScatterElements::describe() const {
  return fmt::format("ScatterElements[axis={}, reduction={}]", axis, name_of(reduction));
}

Tensor ScatterElements::launch(Executor& executor, const Operands& in) const {
  const Tensor& data = in[0];
  const Tensor& indices = in[1];
  const Tensor& updates = in[2];
  updates.expect_dims("updates", indices.dims());
  const Tensor positions =
      launch_element_positions(executor, data.dims(), indices, resolve_axis("axis", axis, data.rank()));
  return launch_scatter(executor, reduction, data, positions, updates);
}

std::string ScatterND::describe() const { return fmt::format("ScatterND[reduction={}]", name_of(reduction)); }

Tensor ScatterND::launch(Executor& executor, const Operands& in) const {
  const Tensor& data = in[0];
  const Tensor& indices = in[1];
  const Tensor& updates = in[2];
  const Tensor positions = launch_tuple_positions(executor, data.dims(), indices, 0);
  Dims slices = positions.dims();
  slices.insert(slices.end(), data.dims().begin() + indices.dim(-1), data.dims().end());
  updates.expect_dims("updates", slices);
  return launch_scatter(executor, reduction, data, positions, updates);
}

std::string TensorScatter::describe() const {
  return fmt::format("TensorScatter[axis={}, mode={}]", axis, is_circular ? "circular" : "linear");
}

Tensor TensorScatter::launch(Executor& executor, const Operands& in) const {
  const Tensor& cache = in[0];
  const Tensor& update = in[1];
  const int64_t along = resolve_axis("axis", axis, cache.rank());
  check(along != 0, "attribute 'axis' names the batch axis");
  update.expect_rank("update", cache.rank());
  const int64_t length = update.dim(along);
  check(length <= cache.dim(along), "input 'update' has {} steps, but the cache holds {}", length,
        cache.dim(along));
  Dims fitting = cache.dims();
  fitting[along] = length;
  update.expect_dims("update", fitting);
  const int64_t batches = cache.dim(0);
  if (in.has(2)) in[2].expect_dims("write_indices", {batches});
  if (update.size() == 0) return cache;

  const Tensor starts = in.has(2) ? in[2] : launch_zeros(executor, OPCERT_INT64, {batches});
  const Tensor positions =
      executor.allocate(OPCERT_INT64, {{batches, volume(cache.dims(), 1, along), length}});
  executor.queue(CachePositionsArguments{cache.dim(along), is_circular, starts, positions});
  return launch_scatter(executor, ScatterReduction::none, cache, positions, update);
}

}  // namespace npu
