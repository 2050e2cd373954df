#include <cmath>

#include "reference/ops/common/rearrange.h"
#include "reference/ops/indexing/addressing.h"

// Operators that pick elements by index or by mask.
namespace opcert {
namespace {

constexpr Rule kIndexTruncates{"By convention, OneHot rounds a fractional index toward zero.",
                               Standing::convention};
constexpr Rule kNegativeIndexIsOff{
    "OneHot-9 both forbids a negative index and gives it a row of off_value; it counts from the back only "
    "from version 11.",
    Standing::convention};

Outputs gather(const Node& node, const Inputs& in) {
  const Expected& data = in.tensor(0);
  const Tensor& indices = in.exact(1);
  const int64_t axis = normalize_axis(node.attr<int64_t>("axis"), data.rank());
  Shape shape = data.shape();
  shape.insert(shape.erase(shape.begin() + axis), indices.shape().begin(), indices.shape().end());
  return {slices_at(data, axis, positions_on_axis(node, indices, data.dim(axis))).reshaped(shape)};
}

Expected copy_of(const Expected& data, const NamedElements& named) {
  Expected result(data.type(), named.shape);
  for (int64_t i = 0; i < result.size(); ++i) result.copy(i, data, named.offsets[i]);
  return result;
}

Outputs gather_elements(const Node& node, const Inputs& in) {
  return {copy_of(in.tensor(0), named_along_axis(node, in.tensor(0).shape(), in.exact(1)))};
}

Outputs gather_nd(const Node& node, const Inputs& in) {
  const Tensor& indices = in.exact(1);
  require(indices.rank() >= 1 && indices.shape().back() >= 1, "an index needs at least one coordinate");
  const int64_t batch_dims = node.knows("batch_dims") ? node.at_least("batch_dims", 0) : 0;
  return {copy_of(in.tensor(0), named_by_tuples(in.tensor(0).shape(), indices, batch_dims))};
}

Outputs compress(const Node& node, const Inputs& in) {
  require(in.tensor(0).rank() >= 1, "the input must have at least rank 1");
  const Expected data = node.has("axis") ? in.tensor(0) : in.tensor(0).reshaped({in.tensor(0).size()});
  const int64_t axis = axis_signed_from_11(node, node.attr_or<int64_t>("axis", 0), data.rank());
  const auto condition = integer_list(in.exact(1), "condition");
  if (std::ssize(condition) > data.dim(axis)) node.allow_refusal("the condition is longer than the axis");
  std::vector<int64_t> selected;
  for (int64_t i = 0; i < std::ssize(condition); ++i) {
    if (condition[i] == 0) continue;
    require(i < data.dim(axis), "the condition selects slice {} of {}", i, data.dim(axis));
    selected.push_back(i);
  }
  return {slices_at(data, axis, selected)};
}

bool casts_to_int64(Real value) { return value >= -0x1p63L && value < 0x1p63L; }

int64_t depth_of(const Node& node, const Tensor& input) {
  require(input.rank() <= 1 && input.size() == 1, "'depth' must be a scalar or have the shape [1], not {}",
          to_text(input.shape()));
  const Real depth = input.real(0);
  if (!casts_to_int64(depth)) raise<NoExpectation>("a depth of {} is no int64", depth);
  require(depth > -1, "'depth' cannot be {}", depth);
  if (depth != std::trunc(depth)) node.mark_unfair("nothing says how a fractional depth is rounded");
  if (depth < 1) node.allow_refusal("there are no classes");
  return static_cast<int64_t>(depth);
}

// What one index makes of its row.
struct HotRow {
  // Outside [0, depth) if the whole row is off.
  Real position;
  bool is_open = false;
  const Rule* convention = nullptr;
};

HotRow row_for(const Node& node, ElementType type, Real index, int64_t depth) {
  if (is_float(type) && !casts_to_int64(index)) return {.position = -1, .is_open = true};
  const Real whole = std::trunc(index);
  if (index < 0 && node.version() < 11) {
    node.allow_refusal("one sentence forbids negative indices, and another says what they give");
    return {.position = whole, .convention = &kNegativeIndexIsOff};
  }
  return {.position = whole < 0 ? whole + depth : whole,
          .convention = whole != index ? &kIndexTruncates : nullptr};
}

Outputs one_hot(const Node& node, const Inputs& in) {
  const Tensor& indices = in.exact(0);
  const int64_t depth = depth_of(node, in.exact(1));
  const Expected& values = in.tensor(2);
  require(values.shape() == Shape{2}, "'values' must have the shape [2], not {}", to_text(values.shape()));
  if (indices.rank() == 0) node.allow_refusal("ONNX's own checker wants indices of at least rank 1");
  const int64_t spelled = node.attr<int64_t>("axis");
  const int64_t axis =
      spelled == -1 ? indices.rank() : axis_signed_from_11(node, spelled, indices.rank() + 1);

  Shape shape = indices.shape();
  const int64_t stride = element_count(Shape(shape.begin() + axis, shape.end()));
  shape.insert(shape.begin() + axis, depth);
  Expected result(values.type(), shape);
  for (int64_t i = 0; i < indices.size(); ++i) {
    const HotRow row = row_for(node, indices.type(), indices.real(i), depth);
    for (int64_t position = 0; position < depth; ++position) {
      const int64_t offset = (i / stride * depth + position) * stride + i % stride;
      result.copy(offset, values, position == row.position ? 1 : 0);
      if (row.is_open) result.leave_open(offset);
      if (row.convention != nullptr) result.set_rule(offset, *row.convention);
    }
  }
  return {result};
}

const DefineOperators kGathering({
    {.name = "Gather",
     .versions = {1, 11, 13},
     .evaluate = gather,
     .shape_rule = {"Gather has the shape of the data, with the shape of the indices in place of the axis."},
     .value_rule = {"Gather copies the slice that each index names, bit for bit; a negative index counts "
                    "from the back."}},
    {.name = "GatherElements",
     .versions = {11, 13},
     .evaluate = gather_elements,
     .shape_rule = {"GatherElements has the type of the data and the shape of the indices."},
     .value_rule = {"GatherElements copies the element at the index's own position, with the index as its "
                    "coordinate on the axis; a negative one counts from the back."}},
    {.name = "GatherND",
     .versions = {11, 12, 13},
     .evaluate = gather_nd,
     .shape_rule = {"GatherND has the shape of the indices without their last axis, followed by the axes of "
                    "the data that are neither batch nor indexed."},
     .value_rule = {"GatherND copies the slice that each tuple names within its own batch; a negative "
                    "coordinate counts from the back of its axis."}},
    {.name = "Compress",
     .versions = {9, 11},
     .evaluate = compress,
     .shape_rule = {"Compress has one slice for each true entry of the condition, and flattens the input if "
                    "there is no axis."},
     .value_rule = {"Compress copies the slices whose condition is true, in order and bit for bit."}},
    {.name = "OneHot",
     .versions = {9, 11},
     .evaluate = one_hot,
     .shape_rule =
         {"OneHot has the type of values, and the shape of the indices with depth inserted at the axis."},
     .value_rule = {"OneHot is on_value at each index and off_value elsewhere; a negative index counts from "
                    "the back, and one out of range selects nothing."}},
});

}  // namespace
}  // namespace opcert
