#pragma once

#include "conformance/mutants/ports/mutant.h"
#include "reference/ops/image/resize_geometry.h"

namespace opcert::mutants {

// The ways in which a textbook nearest Resize (from version 11) may be written, rightly or not.
struct ResizeStyle {
  ElementType coordinates = ElementType::float32;
  bool multiplies_by_reciprocal = false;
  bool scale_is_ratio_of_lengths = false;
  bool copies_unchanged_axes = false;

  bool wraps_below_zero = false;
  bool overruns_the_last = false;
  bool ceil_is_floor_plus_one = false;
  bool rounds_half_to_even = false;
  bool has_no_rule_for_length_one = false;
  bool crop_excludes_the_last = false;
  bool nudges_coordinates = false;
};

Run resizing(const ResizeStyle& style);

struct ResizeGeometry {
  std::vector<ResizedAxis> axes;
  Transform transform;
};

ResizeGeometry geometry_of(Call& call);
float float_coordinate(const ResizeStyle& style, Transform transform, const ResizedAxis& axis, int64_t x);

}  // namespace opcert::mutants
