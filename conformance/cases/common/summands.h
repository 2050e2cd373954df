#pragma once

#include "conformance/cases/draft.h"

// Data that keeps the bound of a sum tight, whatever the number of its terms.
namespace opcert {

// How many rounded terms a sum may have before its bound is too loose to say anything.
int64_t affordable_terms(ElementType type);
// Keeps about `kept` in every `of` elements, and makes the others 0.
Tensor thinned_out(Draft& draft, Tensor tensor, int64_t kept, int64_t of);
// The whole multiples of `step`, up to `steps` of them in size.
Tensor on_a_grid(Draft& draft, std::string_view label, const Shape& shape, int64_t steps, Real step = 1);

}  // namespace opcert
