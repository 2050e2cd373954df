#pragma once

#include <string_view>
#include <vector>

#include "reference/accuracy/coordinate.h"
#include "reference/engine/operator.h"

// What every mode of Resize and Upsample shares: output lengths, and positions in the input.
namespace opcert {

struct ResizedAxis {
  int64_t input_length = 0;
  int64_t output_length = 0;
  // Whether the node's `axes` name it.
  bool resized = false;
  // The scale that was asked for, as a fraction. Times input_length, it need not be whole.
  Real scale_numerator = 1;
  Real scale_denominator = 1;
  Bounded roi_start = Bounded::exactly(0);
  Bounded roi_end = Bounded::exactly(1);

  Real fractional_length() const { return input_length * scale_numerator / scale_denominator; }
};

enum class Transform {
  half_pixel,
  half_pixel_symmetric,
  pytorch_half_pixel,
  align_corners,
  asymmetric,
  tf_half_pixel_for_nn,
  tf_crop_and_resize,
};

// Of Resize from version 11.
Transform transform_of(const Node& node);
std::vector<ResizedAxis> resized_axes(const Node& node, const Inputs& in);

// Of Upsample and Resize-10, which scale every axis.
std::vector<ResizedAxis> scaled_axes(const Node& node, const Shape& shape, const std::vector<Real>& scales);

std::vector<Real> scale_list(const Tensor& scales);

Shape resized_shape(const std::vector<ResizedAxis>& axes);

// Input pixels per output pixel, under the reading in force.
Real inverse_scale(const Node& node, const ResizedAxis& axis);

Coordinate original_coordinate(const Node& node, Transform transform, const ResizedAxis& axis,
                               int64_t x_resized, const FloatFormat& format);

}  // namespace opcert
