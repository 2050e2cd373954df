#pragma once

#include <vector>

#include "conformance/cases/draft.h"

// Ways to choose axes, indices and lengths that have found bugs, for every generator to which they apply.
namespace opcert {

// An axis counted from the front, and as the node spells it.
struct Axis {
  int64_t index;
  int64_t spelled;
};

// Any axis. Most operators take negative ones from version 11; `negatives_from` says from which.
Axis any_axis(Draft& draft, int64_t rank, int64_t negatives_from = 11);
// The same, written to the attribute "axis" or left to its default, with wrong values suggested for it.
int64_t axis_attribute(Draft& draft, int64_t rank, int64_t negatives_from = 11);

std::vector<int64_t> permutation(Draft& draft, int64_t count, std::string_view label = "order");
// `count` different axes in any order.
std::vector<Axis> some_axes(Draft& draft, int64_t rank, int64_t count, int64_t negatives_from = 11);
std::vector<int64_t> spellings(const std::vector<Axis>& axes);

// Indices into an axis of `length`, which must be positive unless `shape` is empty. The ends come often.
Tensor indices_into(Draft& draft, ElementType type, const Shape& shape, int64_t length, bool negatives);

// A start or an end for an axis of `length`: inside it, just outside, or as extreme as `type` allows.
int64_t slice_bound(Draft& draft, std::string_view label, int64_t length, ElementType type);

// The number of terms in a sum: often 0 under `empty`, around a vector width under `tails`, and hundreds
// under `exact`, where length costs no precision. Otherwise few, so that the bound is tight.
int64_t contraction_length(Draft& draft);

// A shape that broadcasts to `full` in one direction.
Shape shape_broadcastable_to(Draft& draft, const Shape& full);

// Whether to give an optional input. If not, its name is left empty; see trim_omitted_inputs().
bool gives_input(Draft& draft, std::string_view label);
// Drops the empty names at the end of the node's inputs, or now and then keeps them: both are valid.
void trim_omitted_inputs(Draft& draft);

// Uniform on [lowest, highest), rounded to the type.
Tensor uniform(Draft& draft, std::string_view label, ElementType type, const Shape& shape, Real lowest,
               Real highest);

}  // namespace opcert
