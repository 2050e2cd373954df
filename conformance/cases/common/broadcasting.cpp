#include "conformance/cases/common/broadcasting.h"

namespace opcert {

std::pair<Shape, Shape> broadcast_pair(Draft& draft) {
  const Shape full = draft.shape(0, 5);
  Shape a = full;
  Shape b = full;
  enum Pattern { same, second_is_single, first_is_single, second_stretches, first_stretches, both_stretch };
  const Pattern pattern =
      draft.pick("broadcast", {same, same, second_is_single, first_is_single, second_stretches,
                               first_stretches, both_stretch, both_stretch});
  for (size_t axis = 0; axis < full.size() && pattern != same; ++axis) {
    const bool single = pattern == second_is_single || pattern == first_is_single;
    if (!single && !draft.one_in("stretched axis", 2) &&
        (pattern != both_stretch || draft.one_in("shared axis", 2)))
      continue;
    const bool first = pattern == both_stretch ? draft.one_in("first stretches", 2)
                                               : pattern == first_is_single || pattern == first_stretches;
    (first ? a : b)[axis] = 1;
  }
  if (pattern != same) {
    Shape& shorter = pattern == first_is_single || pattern == first_stretches ? a : b;
    while (!shorter.empty() && shorter[0] == 1 && !draft.one_in("keep leading 1", 3))
      shorter.erase(shorter.begin());
  }
  return {a, b};
}

}  // namespace opcert
