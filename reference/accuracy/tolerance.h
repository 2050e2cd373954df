#pragma once

#include <optional>
#include <vector>

#include "reference/accuracy/compare.h"

namespace opcert {

// One rtol and atol around the nominal outputs of the first expectation that admit all that any of them
// accepts. Nothing if there is none, or if it would be wider than an eighth of most of the values.
std::optional<Criterion> covering_tolerance(const std::vector<const ExpectedValues*>& expectations);

}  // namespace opcert
