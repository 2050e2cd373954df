#include "device/kernels/image/resize_filtered.h"

#include <algorithm>
#include <cmath>

#include "device/kernels/image/cubic_weight.h"
#include "device/kernels/image/resample.h"
#include "device/kernels/movement/strided_copy.h"

namespace npu {
namespace {

double filter_weight(const ResizeFilter& filter, double distance) {
  return filter.is_cubic ? cubic_weight(filter.cubic_coefficient, distance) : std::max(1 - distance, 0.0);
}

AxisTaps filter_taps(const ResizeFilter& filter, int64_t axis, const AxisPlan& plan,
                     const std::vector<double>& positions) {
  const double narrowing = filter.antialias ? std::min(plan.scale, 1.0) : 1;
  const double radius = (filter.is_cubic ? 2 : 1) / narrowing;
  const auto reach = static_cast<int64_t>(std::ceil(2 * radius));
  AxisTaps taps{.axis = axis, .width = std::min(reach, plan.input)};
  taps.weights.resize(positions.size() * taps.width);
  double* weights = taps.weights.data();
  for (const double position : positions) {
    const auto first = static_cast<int64_t>(std::floor(position - radius)) + 1;
    const int64_t start = std::clamp<int64_t>(first, 0, plan.input - taps.width);
    double total = 0;
    for (int64_t pixel = first; pixel < first + reach; ++pixel) {
      const int64_t inside = std::clamp<int64_t>(pixel, 0, plan.input - 1);
      if (inside != pixel && filter.excludes_outside) continue;
      const double weight =
          filter_weight(filter, std::abs(static_cast<double>(pixel) - position) * narrowing);
      weights[inside - start] += weight;
      total += weight;
    }
    if ((narrowing < 1 || filter.excludes_outside) && total != 0) {
      for (double& weight : std::span(weights, taps.width)) weight /= total;
    }
    taps.starts.push_back(start);
    weights += taps.width;
  }
  return taps;
}

// The box of the output that is interpolated. A crop may leave a border around it.
struct Interior {
  Dims corner;
  Dims dims;
  // For the axes that change.
  std::vector<AxisTaps> taps;
};

void add_interior_axis(const ResizeFiltered& op, const AxisPlan& plan, Interior& interior) {
  const int64_t axis = std::ssize(interior.dims);
  interior.corner.push_back(0);
  interior.dims.push_back(plan.output);
  const bool is_uncropped = plan.crop_from == 0 && plan.crop_to == 1;
  const bool shifts = op.geometry.mapping == ResizeGeometry::Mapping::half_pixel_for_nn;
  if (!plan.selected || (plan.scale == 1 && is_uncropped && !shifts)) return;
  if (std::max(plan.input, plan.output) > kMaxResampledLength)
    refuse(OPCERT_UNSUPPORTED, "an interpolated axis may have at most {} elements", kMaxResampledLength);

  // Positions are monotonic, so those inside are neighbours.
  std::vector<double> positions;
  for (int64_t x = 0; x < plan.output; ++x) {
    const double position = op.geometry.source_position(plan, x);
    if (op.geometry.extrapolates(plan, position)) continue;
    if (positions.empty()) interior.corner[axis] = x;
    positions.push_back(position);
  }
  interior.dims[axis] = std::ssize(positions);
  interior.taps.push_back(filter_taps(op.filter, axis, plan, positions));
}

// A complex tensor is a real one with a further axis of length 2.
Tensor as_real_parts(const Tensor& tensor) {
  if (part_type(tensor.type) == tensor.type) return tensor;
  Layout layout{tensor.dims()};
  layout.dims.push_back(2);
  return {part_type(tensor.type), layout, layout, tensor.memory};
}

}  // namespace

std::string ResizeFiltered::describe() const {
  return fmt::format("ResizeFiltered[{}, filter={}, excludes_outside={}, antialias={}]", geometry.describe(),
                     filter.is_cubic ? fmt::format("cubic({})", filter.cubic_coefficient) : "linear",
                     filter.excludes_outside, filter.antialias);
}

Tensor ResizeFiltered::launch(Executor& executor, const Operands& in) const {
  const Tensor& data = in[0];
  const std::vector<AxisPlan> plan = geometry.plan_axes(executor, in);
  Tensor output = executor.allocate(data.type, {output_dims(plan)});
  if (output.size() == 0) return output;
  Interior interior;
  for (const AxisPlan& axis : plan) add_interior_axis(*this, axis, interior);
  if (interior.taps.empty()) return data;
  if (interior.dims == output.dims()) {
    launch_resample(executor, as_real_parts(data), interior.taps, as_real_parts(output));
    return output;
  }

  const FillValue fill = geometry.extrapolated_element(data.type);
  const Tensor border = executor.upload_bytes(data.type, {}, fill.data(), element_bytes(data.type));
  Strided target = whole_of(output);
  launch_strided_copy(executor, output.dims(), {border, 0, Dims(plan.size(), 0)}, target);
  if (volume(interior.dims) == 0) return output;
  const Tensor inside = executor.allocate(data.type, {interior.dims});
  launch_resample(executor, as_real_parts(data), interior.taps, as_real_parts(inside));
  for (size_t axis = 0; axis < plan.size(); ++axis)
    target.offset += interior.corner[axis] * target.steps[axis];
  launch_strided_copy(executor, interior.dims, whole_of(inside), target);
  return output;
}

}  // namespace npu
