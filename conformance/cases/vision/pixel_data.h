#pragma once

#include <array>

#include "conformance/cases/draft.h"

// Data on which the vision operators have a result, whatever their attributes are.
namespace opcert::vision {

// On [-reach, reach), or all over the type for bytes. Under `special`, every other element is extreme, which
// leaves enough to judge.
Tensor pixels(Draft& draft, std::string_view label, ElementType type, const Shape& shape, Real reach = 4);

// Bytes for which `formula` gives 0 to 255, unless there are none. Under `special`, only such as are at an
// edge.
std::array<Tensor, 2> bytes_in_range(Draft& draft, const Shape& shape,
                                     const std::function<double(double, double)>& formula);

// Bases and exponents whose power the type holds.
std::array<Tensor, 2> power_operands(Draft& draft, ElementType type, const Shape& shape);

// On both sides of the threshold, and on it.
Tensor pixels_around(Draft& draft, ElementType type, const Shape& shape, Real threshold);

// Values within the range of both types.
Tensor convertible_values(Draft& draft, ElementType from, ElementType to, const Shape& shape);

// With ties, and without NaN.
Tensor orderable_values(Draft& draft, ElementType type, const Shape& shape);

// For a "sum", "mean", "max" or "min" along an axis of any length, which then fits the type and is bounded
// tightly.
Tensor reducible_values(Draft& draft, ElementType type, const Shape& shape, int64_t axis,
                        std::string_view operation);

}  // namespace opcert::vision
