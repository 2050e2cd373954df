#pragma once

#include "device/kernels/image/index_gather.h"

namespace npu {

// What a resize does to one axis.
struct AxisPlan {
  int64_t input = 0;
  int64_t output = 0;
  bool selected = false;
  double scale = 1;
  double crop_from = 0;
  double crop_to = 1;
};

Dims output_dims(const std::vector<AxisPlan>& plan);

// How large the output of a resize is, and where each of its elements lies in the input.
struct ResizeGeometry {
  // In the order of the attribute values that the plugin lists.
  enum class Mapping {
    half_pixel,
    pytorch_half_pixel,
    align_corners,
    asymmetric,
    crop,
    symmetric,
    half_pixel_for_nn
  };
  enum class Aspect { stretch, not_larger, not_smaller };

  Mapping mapping = Mapping::asymmetric;
  Aspect aspect = Aspect::stretch;
  // Empty means all.
  Dims axes;
  float extrapolation_value = 0;
  // Upsample's rule: no scale below 1.
  bool only_enlarges = false;

  std::string describe() const;
  // Inputs: data, and optional roi (double), scales and sizes.
  std::vector<AxisPlan> plan_axes(Executor& executor, const Operands& in) const;
  // Along a selected axis.
  double source_position(const AxisPlan& axis, int64_t output_position) const;
  // Whether that source position gets the extrapolation value.
  bool extrapolates(const AxisPlan& axis, double position) const;
  FillValue extrapolated_element(DataType type) const;
};

}  // namespace npu
