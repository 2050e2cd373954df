#pragma once

#include "reference/accuracy/arithmetic.h"

// The parts of a bound that is worked out for a whole algorithm, and not step by step.
namespace opcert {

// The relative error after so many roundings.
Real error_growth(Real roundings, Real epsilon);

// The most that one result loses by being too small for `format`.
Real lost_to_underflow(const Arithmetic& arithmetic, const FloatFormat& format);
// The same for the type or the accumulator.
Real underflow_loss(const Arithmetic& arithmetic);

// For algorithms that keep partial results in the type, the accumulator and the multiplier alike.
Real coarsest_epsilon(const Arithmetic& arithmetic);
Real overflow_threshold(const Arithmetic& arithmetic);

// `range` with more error at both ends.
Bounded widened_by(Bounded range, Real error);

}  // namespace opcert
