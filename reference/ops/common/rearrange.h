#pragma once

#include "reference/engine/operator.h"
#include "reference/ops/common/axes.h"

// What the operators that move elements have in common.
namespace opcert {

// A tensor of `shape` whose element `at` is the element `from` of the data, as locate(at, from) sets it.
template <class Locate>
Expected rearranged(const Expected& data, const Shape& shape, const Locate& locate) {
  Expected result(data.type(), shape);
  Index from(data.rank());
  for_each_index(shape, [&](const Index& at, int64_t offset) {
    locate(at, from);
    result.copy(offset, data, offset_of(from, data.shape()));
  });
  return result;
}

// The slices at `positions` along an axis, in that order.
Expected slices_at(const Expected& data, int64_t axis, const std::vector<int64_t>& positions);

// Axis i of the result is axis perm[i] of the data.
Expected permuted(const Expected& data, const std::vector<int64_t>& perm);

// Repeats the data along each axis of `shape`, with their last axes aligned.
Expected repeated_to(const Expected& data, const Shape& shape);

// As normalize_axis(), for an operator whose text brings in negative axes with version 11.
int64_t axis_signed_from_11(const Node& node, int64_t axis, int64_t rank);

// A list that is an attribute in old versions, and input `position` in new ones. Nothing if it is omitted.
std::optional<std::vector<int64_t>> attribute_or_input_list(const Node& node, const Inputs& in,
                                                            std::string_view name, size_t position);

// The axes that Slice or Pad acts on, counted from the front: those given, or else the first `count`.
std::vector<int64_t> axes_acted_on(const Node& node, const std::optional<std::vector<int64_t>>& given,
                                   int64_t count, int64_t rank);

// For an input that the text calls a scalar. Exporters often give it the shape [1].
void require_lone_element(const Node& node, const Expected& tensor, std::string_view name);

// A computed length. Throws InvalidModel if no axis can have it.
int64_t as_axis_length(Integer length);

// In [0, length), for a negative position too.
inline int64_t wrapped_position(Integer position, int64_t length) {
  return static_cast<int64_t>((position % length + length) % length);
}

}  // namespace opcert
