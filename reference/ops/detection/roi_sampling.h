#pragma once

#include <vector>

#include "reference/accuracy/arithmetic.h"
#include "reference/accuracy/coordinate.h"
#include "reference/accuracy/expected.h"

// Pools bilinear samples over boxes: what RoiAlign and NPURoiAlign share.
namespace opcert {

// A box along one axis, in cells of the feature map.
struct Extent {
  Coordinate start;
  Coordinate size;
  // The error that it inherits from the node's inputs.
  Real blur = 0;

  bool may_be_under(Real limit) const { return size.value() - size.doubt() - blur < limit; }
  Extent at_least_one_cell(const FloatFormat& format) const;
};

// From the corners in the input image: start = first * scale - shift, end = (last + grow) * scale - shift.
Extent extent_between(const Bounded& first, const Bounded& last, Real scale, Real shift, Real grow,
                      const FloatFormat& format);

struct Region {
  // An image that does not exist gives zeros.
  int64_t image;
  Extent y;
  Extent x;
  // Set if the whole box rests on a convention.
  const Rule* convention = nullptr;
};

enum class Pooling { average, max_of_samples, max_of_weighted_corners };

struct RoiPooling {
  int64_t height;
  int64_t width;
  // 0 is adaptive.
  int64_t samples_per_axis;
  Pooling pooling = Pooling::average;
  // Set if it is only a convention how samples beyond the outermost pixel centres are read.
  const Rule* border_convention = nullptr;
};

Expected pool_regions(const Expected& features, const std::vector<Region>& regions,
                      const RoiPooling& settings, const Arithmetic& arithmetic);

}  // namespace opcert
