#pragma once

#include <optional>

#include "conformance/mutants/ports/mutant.h"
#include "reference/accuracy/profile.h"

namespace opcert::mutants {

// The ways in which a textbook RoiAlign or NPURoiAlign may be written, rightly or not. Every step is
// rounded to the format in which it is said to happen.
struct RoiStyle {
  enum class Order { forward, backward, pairwise };

  // Both default to the tensor's type, but NPURoiAlign's coordinates to float.
  std::optional<Precision> coordinates;
  std::optional<Precision> accumulator;
  std::optional<Precision> multiplier_inputs;
  Order order = Order::forward;
  bool fused = false;
  bool truncates = false;
  bool flushes = false;
  bool interpolates_by_differences = false;
  bool multiplies_by_reciprocal = false;
  bool max_of_weighted_corners = false;

  bool shifts_before_scaling = false;
  bool always_has_minimum_size = false;
  bool never_has_minimum_size = false;
  bool floors_the_sample_count = false;
  bool shares_the_sample_count = false;
  bool divides_by_samples_inside = false;
  bool has_no_margin = false;
  bool margin_excludes_its_limit = false;
  bool max_starts_from_zero = false;
  bool stops_at_64_samples = false;
  bool mode_1_shifts_every_corner = false;
};

Run pooling(const RoiStyle& style);

}  // namespace opcert::mutants
