#pragma once

#include "reference/engine/operator.h"

namespace opcert {

enum class ComplexPart { real, imaginary };

// Applies a linear operator to both parts of a complex tensor. A complex element has no interval, so the node
// gets a check that holds each part to its own, under `rule` unless the part has another.
Expected on_both_parts(const Node& node, const Expected& data, const Rule& rule,
                       const std::function<Expected(const Expected&, ComplexPart)>& operate);

}  // namespace opcert
