#pragma once

#include "conformance/cases/choices.h"
#include "reference/values/element_type.h"

namespace opcert {

// A value of `type` no larger in size than `limit`, or the point half way from it to the next. The ends of
// the type's range come often, and so do values just beyond them.
Real float_or_tie(ElementType type, Real limit, Random& random);

}  // namespace opcert
