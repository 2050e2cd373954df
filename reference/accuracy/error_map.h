#pragma once

#include <string>
#include <vector>

#include "reference/values/shape.h"

namespace opcert {

// Where in a tensor the wrong elements lie, at a size that a report can show.
struct ErrorMap {
  // "output 0"
  std::string where;
  Shape shape;
  // The last axis longer than 1 runs across, and all before it run down. Each letter stands for a block of
  // elements: '.' if none of them is wrong, and otherwise the wrong share in ninths, rounded up.
  std::vector<std::string> rows;
};

// `wrong` has the offsets of the wrong elements, of which there is at least one.
ErrorMap map_errors(std::string where, const Shape& shape, const std::vector<int64_t>& wrong);

}  // namespace opcert
