#pragma once

#include <span>

#include "reference/engine/operator.h"

namespace opcert {

enum class ScatterReduction { none, add, mul, max, min };

// Combines element `target` of `result` with the listed elements of `updates`. The result holds for any
// order.
void reduce_scattered(const Node& node, ScatterReduction reduction, const Expected& updates,
                      std::span<const int64_t> sources, Expected& result, int64_t target);

}  // namespace opcert
