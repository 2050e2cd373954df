#pragma once

#include <vector>

#include "reference/accuracy/expected.h"

namespace opcert {

// Where one output position along one axis takes its element from.
struct Source {
  int64_t index = 0;
  // The indices that a rounding error in the coordinate may select. They include `index`.
  int64_t first = 0;
  int64_t last = 0;
  // Whether the position lies outside the input, and whether a rounding error may change that.
  bool outside = false;
  bool on_edge = false;
  // The convention that the choice rests on, where the specification makes none.
  const Rule* convention = nullptr;

  static Source exactly(int64_t index) { return {.index = index, .first = index, .last = index}; }
};

// One list per axis, with one entry per output position.
using Sources = std::vector<std::vector<Source>>;

// Throws NoExpectation before any work is done for an output of this shape, if it is too large.
void check_output_size(const Shape& shape);

Expected gather_nearest(const Expected& data, const Sources& sources);

// Gives the positions outside the input the one element of `fill`, and marks those that rest on a convention.
Expected extrapolated(Expected inside, const Sources& sources, const Expected& fill);

}  // namespace opcert
