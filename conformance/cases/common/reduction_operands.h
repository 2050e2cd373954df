#pragma once

#include "conformance/cases/common/strategies.h"

// Data on which a long sum, a product or an ordering can be judged closely, in any type.
namespace opcert::reduction {

// The shape of a sum: so many terms, each the product of so many elements.
struct Terms {
  int64_t count;
  int64_t degree = 1;
};

// Whether so many roundings in `type` leave a bound that tells right from wrong.
bool is_short_sum(ElementType type, int64_t terms);

// Floats are ordinary while the sum is short, and otherwise whole numbers on which no order rounds. Integers
// use up to all the bits that cannot overflow.
Tensor addends(Draft& draft, std::string_view label, const Shape& shape, Terms terms);

// For a sum that rounds even on whole numbers, as a mean does: a long one gets few terms that are not zero.
Tensor few_addends(Draft& draft, const Shape& shape, Terms terms);

// For products of `count` factors that stay in range.
Tensor factors(Draft& draft, const Shape& shape, int64_t count);

// For orderings of `count` elements: ties, close neighbours, one sign only, and the ends of the type.
Tensor contestants(Draft& draft, const Shape& shape, int64_t count);

// Under Theme::special, gives about every second group of `count` floats a special value.
void sprinkle_specials(Draft& draft, std::string_view label, Tensor& tensor, int64_t count);

}  // namespace opcert::reduction
