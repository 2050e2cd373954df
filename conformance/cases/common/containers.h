#pragma once

#include "conformance/cases/draft.h"

namespace opcert {

// `length` tensors whose shapes differ, and now and then their ranks.
Value any_sequence(Draft& draft, ElementType type, int64_t length);

// A value of this kind and type. Sequences are now and then empty, and so are optionals unless `present` is
// set.
Value any_value(Draft& draft, const CellType& type, bool present = false);

// As the node's next input. A tensor may become an initializer.
void give_value(Draft& draft, Value value);

}  // namespace opcert
