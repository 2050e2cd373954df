#pragma once

#include "conformance/cases/chain.h"

// What chains of several kinds draw.
namespace opcert::chains {

using Integers = std::vector<int64_t>;

inline const std::vector<ElementType> kArithmeticTypes{ElementType::float32, ElementType::float16,
                                                       ElementType::float64};

// Equal lengths are common, so that a mixed-up axis gives a wrong value and not just an error.
Shape small_shape(Draft& draft, int64_t lowest_rank, int64_t highest_rank);

// One that broadcasts to `shape`: a scalar, its last axes, or some of its axes.
Shape part_that_broadcasts(Draft& draft, const Shape& shape);

// From a quarter to 4 in size, so that no folded factor underflows.
Tensor factors(Draft& draft, const Shape& shape, bool positive = false);

void then_transpose(ChainDraft& chain, const Integers& order);

}  // namespace opcert::chains
