#pragma once

#include <utility>

#include "conformance/cases/draft.h"

namespace opcert {

// Two shapes that broadcast together: equal ones, or with either or both stretched or of lower rank.
std::pair<Shape, Shape> broadcast_pair(Draft& draft);

}  // namespace opcert
