#include <algorithm>

#include "reference/ops/common/rearrange.h"

// Operators that change or report a shape, and leave the elements alone.
namespace opcert {
namespace {

Outputs flatten(const Node& node, const Inputs& in) {
  const Expected& data = in.tensor(0);
  const int64_t axis = node.at_least("axis", node.version() < 11 ? 0 : -data.rank());
  require(axis <= data.rank(), "axis {} is beyond the rank {}", axis, data.rank());
  const Shape& dims = data.shape();
  const auto cut = dims.begin() + (axis < 0 ? axis + data.rank() : axis);
  return {data.reshaped({element_count(Shape(dims.begin(), cut)), element_count(Shape(cut, dims.end()))})};
}

std::optional<std::vector<int64_t>> listed_axes(const Node& node, const Inputs& in) {
  // ONNX's own function bodies give a single axis as a scalar.
  if (in.has(1) && in.tensor(1).rank() == 0 && node.version() < 23) {
    node.allow_refusal("'axes' is a scalar, not a list");
    return in.exact(1).integers();
  }
  return attribute_or_input_list(node, in, "axes", 1);
}

// How often each axis is listed.
std::vector<int64_t> mentions(const Node& node, const std::vector<int64_t>& axes, int64_t rank) {
  std::vector<int64_t> counts(rank);
  for (const int64_t axis : axes) {
    require(axis >= 0 || node.version() >= 11, "axis {} is negative, which needs version 11", axis);
    ++counts[normalize_axis(axis, rank)];
  }
  return counts;
}

Outputs squeeze(const Node& node, const Inputs& in) {
  const Expected& data = in.tensor(0);
  Shape shape;
  if (const auto axes = listed_axes(node, in)) {
    const auto counts = mentions(node, *axes, data.rank());
    for (int64_t axis = 0; axis < data.rank(); ++axis) {
      if (counts[axis] == 0) shape.push_back(data.dim(axis));
      if (counts[axis] > 1) node.allow_refusal("an axis is listed twice");
      require(counts[axis] == 0 || data.dim(axis) == 1, "axis {} has the length {}, not 1", axis,
              data.dim(axis));
    }
  } else {
    shape = data.shape();
    std::erase(shape, 1);
  }
  return {data.reshaped(shape)};
}

Outputs unsqueeze(const Node& node, const Inputs& in) {
  const Expected& data = in.tensor(0);
  const std::vector<int64_t> axes = listed_axes(node, in).value();
  const auto counts = mentions(node, axes, data.rank() + std::ssize(axes));
  require(std::ranges::all_of(counts, [](int64_t count) { return count <= 1; }), "an axis is listed twice");
  if (std::ssize(counts) > kMaxRank) raise<NoExpectation>("the rank is above the limit of {}", kMaxRank);
  Shape shape(counts.size(), 1);
  int64_t next = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (counts[axis] == 0) shape[axis] = data.dim(next++);
  }
  return {data.reshaped(shape)};
}

Outputs report_shape(const Node& node, const Inputs& in) {
  const Shape& dims = in.tensor(0).shape();
  const int64_t rank = std::ssize(dims);
  const auto clamped = [&](int64_t axis) {
    return std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  const int64_t start = clamped(node.attr_or<int64_t>("start", 0));
  const int64_t end = std::max(start, clamped(node.attr_or<int64_t>("end", rank)));
  return {Expected(Tensor::list(ElementType::int64, Shape(dims.begin() + start, dims.begin() + end)))};
}

Outputs report_size(const Node&, const Inputs& in) {
  return {Expected(Tensor::scalar(ElementType::int64, in.tensor(0).size()))};
}

const DefineOperators kRelabelling({
    {.name = "Flatten",
     .versions = {1, 9, 11, 13, 21, 23, 24, 25},
     .evaluate = flatten,
     .shape_rule =
         {"Flatten gives a matrix: the product of the dimensions before axis, by the product of the rest."},
     .value_rule = {"Flatten keeps every element, bit for bit and in order."}},
    {.name = "Squeeze",
     .versions = {1, 11, 13, 21, 23, 24, 25},
     .evaluate = squeeze,
     .shape_rule =
         {"Squeeze drops the axes that are listed, and every axis of length 1 only if no list is given."},
     .value_rule = {"Squeeze keeps every element, bit for bit and in order."}},
    {.name = "Unsqueeze",
     .versions = {1, 11, 13, 21, 23, 24, 25},
     .evaluate = unsqueeze,
     .shape_rule = {"Unsqueeze has a 1 at each listed axis of the output, whatever the order of the list."},
     .value_rule = {"Unsqueeze keeps every element, bit for bit and in order."}},
    {.name = "Shape",
     .versions = {1, 13, 15, 19, 21, 23, 24, 25},
     .evaluate = report_shape,
     .shape_rule = {"Shape gives one int64 for each axis from start up to end, where both count from the "
                    "back if negative and are then clamped to [0, rank]."},
     .value_rule = {"Shape gives the lengths of the input's axes from start up to end."}},
    {.name = "Size",
     .versions = {1, 13, 19, 21, 23, 24, 25},
     .evaluate = report_size,
     .shape_rule = {"Size gives an int64 scalar."},
     .value_rule = {"Size gives the number of elements, which is 1 for a scalar."}},
});

}  // namespace
}  // namespace opcert
