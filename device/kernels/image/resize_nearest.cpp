#include "device/kernels/image/resize_nearest.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "device/kernels/image/index_gather.h"
#include "device/kernels/image/upsample_nearest.h"

namespace npu {
namespace {

using Mapping = ResizeGeometry::Mapping;
using Rounding = ResizeNearest::Rounding;

AxisIndices source_indices(const ResizeNearest& op, const AxisPlan& axis) {
  if (!axis.selected) return identity_indices(axis.input);
  const auto last = static_cast<double>(axis.input - 1);
  AxisIndices indices(axis.output);
  for (int64_t x = 0; x < axis.output; ++x) {
    const double position = op.geometry.source_position(axis, x);
    const double below = std::floor(position);
    const double fraction = position - below;
    const bool up = op.rounding == Rounding::ceil      ? fraction > 0
                    : op.rounding == Rounding::half_up ? fraction >= 0.5
                                                       : op.rounding == Rounding::half_down && fraction > 0.5;
    const bool outside = op.geometry.extrapolates(axis, position);
    indices[x] = outside ? kOutside : static_cast<int64_t>(std::clamp(below + (up ? 1 : 0), 0.0, last));
  }
  return indices;
}

std::optional<Tensor> try_upsample_nearest(const ResizeNearest& op, Executor& executor, const Tensor& data,
                                           const std::vector<AxisPlan>& plan) {
  const Mapping mapping = op.geometry.mapping;
  const bool exact = (mapping == Mapping::half_pixel && op.rounding == Rounding::half_up) ||
                     (mapping == Mapping::half_pixel_for_nn && op.rounding == Rounding::floor);
  const bool plain = mapping == Mapping::asymmetric && op.rounding == Rounding::floor;
  if (!(exact || plain) || !kUpsampleNearestTypes.has(data.type) || data.rank() < 3 || data.rank() > 4)
    return {};
  // At rank 4 the launcher ignores the scale of an axis that keeps its length.
  const auto resamples_in_place = [](const AxisPlan& axis) {
    return axis.input == axis.output && axis.scale != 1;
  };
  if (plan[0].scale != 1 || std::ranges::any_of(plan, resamples_in_place)) return {};

  const bool channels_first = data.rank() == 4 && plan[1].scale == 1;
  if (!channels_first && plan.back().scale != 1) return {};
  const Format format = channels_first ? Format::NCHW : data.rank() == 4 ? Format::NHWC : Format::NLC;
  const AxisPlan& h = plan[channels_first ? 2 : 1];
  const AxisPlan& w = plan[channels_first ? 3 : 2];
  const Dims output_size = format == Format::NLC ? Dims{h.output} : Dims{h.output, w.output};
  const Tensor output =
      launch_upsample_nearest(executor, data.view({data.dims(), format}), output_size,
                              static_cast<float>(1 / h.scale), static_cast<float>(1 / w.scale), exact);
  return output.view({output.dims()});
}

}  // namespace

std::string ResizeNearest::describe() const {
  constexpr std::array kRoundings{"half_down", "half_up", "floor", "ceil"};
  return fmt::format("ResizeNearest[{}, rounding={}]", geometry.describe(),
                     kRoundings.at(static_cast<size_t>(rounding)));
}

Tensor ResizeNearest::launch(Executor& executor, const Operands& in) const {
  const Tensor& data = in[0];
  const std::vector<AxisPlan> plan = geometry.plan_axes(executor, in);
  const Dims dims = output_dims(plan);
  if (volume(dims) == 0) return executor.allocate(data.type, {dims});
  if (auto output = try_upsample_nearest(*this, executor, data, plan)) return *output;

  Tensor output = executor.allocate(data.type, {dims});
  std::vector<AxisIndices> indices;
  indices.reserve(plan.size());
  for (const AxisPlan& axis : plan) indices.push_back(source_indices(*this, axis));
  launch_index_gather(executor, data, output, std::move(indices), geometry.extrapolated_element(data.type));
  return output;
}

}  // namespace npu
