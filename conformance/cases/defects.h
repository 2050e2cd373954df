#pragma once

#include "conformance/cases/case.h"

namespace opcert {

// Makes a valid single-node model invalid in one way. Only a change that the reference itself refuses counts
// as a defect, so no operator needs a list of its own. Nothing, and no change, if none was found.
std::optional<Defect> add_defect(Model& model, Values& inputs, const Draft& draft, Choices& choices);

}  // namespace opcert
