#pragma once

#include "reference/engine/operator.h"

// Which elements of the data a tensor of indices names, for gathering and scattering alike. All of these
// throw InvalidModel for an index that is out of bounds.
namespace opcert {

// Each index as a position on an axis of `length`.
std::vector<int64_t> positions_on_axis(const Node& node, const Tensor& indices, int64_t length);

// The offsets of the elements that are named, arranged in `shape`.
struct NamedElements {
  Shape shape;
  std::vector<int64_t> offsets;
};

// Each index replaces one coordinate of its own position: that on the node's "axis".
NamedElements named_along_axis(const Node& node, const Shape& data, const Tensor& indices);

// The last axis of the indices holds the leading coordinates of a slice, after `batch_dims` shared ones.
NamedElements named_by_tuples(const Shape& data, const Tensor& indices, int64_t batch_dims);

}  // namespace opcert
