#pragma once

#include "conformance/mutants/ports/resize_kernel.h"

namespace opcert::mutants {

// The ways in which a textbook linear or cubic Resize (from version 11) may be written, rightly or not.
// Coordinates and weights are worked out in float.
struct InterpolationStyle {
  ResizeStyle geometry;
  // What every product and sum is rounded to.
  ElementType arithmetic = ElementType::float32;
  bool outermost_axis_first = false;
  bool rounds_integers_after_each_axis = false;

  bool pads_with_zeros = false;
  bool clamps_the_coordinate = false;
  bool forgets_to_renormalize = false;
  bool narrows_when_enlarging = false;
  bool cuts_the_window_short = false;
  bool has_eight_bit_weights = false;
  bool wraps_integers = false;
};

Run interpolating(const InterpolationStyle& style);

// The same for GridSample on floats, in the order of PyTorch's documentation.
struct SamplingStyle {
  ElementType arithmetic = ElementType::float32;
  bool clamps_cubic_locations = false;

  float cubic_a = -0.75F;
  bool rounds_half_away = false;
  bool reflects_once = false;
  bool always_reflects_at_centres = false;
  bool zeros_do_not_blend = false;
  bool indexes_in_32_bits = false;
};

Run sampling(const SamplingStyle& style);

}  // namespace opcert::mutants
