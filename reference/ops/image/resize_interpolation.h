#pragma once

#include "reference/ops/image/filter.h"
#include "reference/ops/image/resize_geometry.h"

namespace opcert {

// The linear or cubic mode of Resize or Upsample, on floats or integers. Positions outside the input are the
// caller's to replace.
Expected interpolate_axes(const Node& node, const Expected& data, const std::vector<ResizedAxis>& axes,
                          Transform transform);

}  // namespace opcert
