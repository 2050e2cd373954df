#include <algorithm>
#include <numeric>

#include "reference/ops/common/concatenate.h"
#include "reference/ops/common/rearrange.h"

// Operators that join tensors, or cut pieces from one.
namespace opcert {
namespace {

constexpr Dispute kBackwardStartAsInNumpy{
    "a backward Slice that starts before the first element is empty, as in numpy"};
constexpr Dispute kLargestEndIsOpen{"an end of INT_MAX takes a backward Slice through to the first element"};

Outputs concat(const Node& node, const Inputs& in) {
  return {
      concatenate(in.tensors(), axis_signed_from_11(node, node.attr<int64_t>("axis"), in.tensor(0).rank()))};
}

std::vector<int64_t> even_lengths(const Node& node, int64_t length) {
  const auto count = static_cast<int64_t>(node.output_count());
  if (node.knows("num_outputs")) {
    require(node.has("num_outputs"), "either 'split' or 'num_outputs' is required");
    const int64_t stated = node.attr<int64_t>("num_outputs");
    require(stated == count, "'num_outputs' is {}, but there are {} outputs", stated, count);
  } else {
    require(length % count == 0, "a length of {} has no {} equal parts", length, count);
  }
  const int64_t part = length / count + (length % count != 0 ? 1 : 0);
  const Integer last = length - Integer{part} * (count - 1);
  if (last < 0) node.mark_unfair("the equal parts use up the axis before the last one");
  if (last == 0 && length > 0) node.allow_refusal("the equal parts leave nothing for the last one");
  std::vector<int64_t> lengths(count);
  for (int64_t& next : lengths) {
    next = std::min(part, length);
    length -= next;
  }
  return lengths;
}

Outputs split(const Node& node, const Inputs& in) {
  const Expected& data = in.tensor(0);
  const int64_t axis = axis_signed_from_11(node, node.attr<int64_t>("axis"), data.rank());
  const auto given = attribute_or_input_list(node, in, "split", 1);
  require(!given || !node.has("num_outputs"), "'split' and 'num_outputs' cannot both be given");
  const std::vector<int64_t> lengths = given ? *given : even_lengths(node, data.dim(axis));
  require(lengths.size() == node.output_count(), "'split' has {} entries for {} outputs", lengths.size(),
          node.output_count());
  require(std::ranges::min(lengths) >= 0, "'split' has a negative entry");
  const Integer total = std::accumulate(lengths.begin(), lengths.end(), Integer{0});
  require(total == data.dim(axis), "'split' adds up to {}, not to the axis length {}", total, data.dim(axis));

  Outputs parts;
  int64_t start = 0;
  for (const int64_t length : lengths) {
    parts.emplace_back(slice(data, axis, {start, length}));
    start += length;
  }
  return parts;
}

// The positions that Slice takes from one axis.
struct Walk {
  int64_t start = 0;
  int64_t step = 1;
  int64_t count = 0;
};

Walk walk_along(const Node& node, int64_t length, int64_t start, int64_t end, int64_t step) {
  require(step != 0, "a step cannot be 0");
  if (length == 0) return {};
  // The clamps of a backward slice are stated only from version 13.
  const bool unclear = step < 0 && node.version() < 13;
  if (unclear && (end == INT32_MAX || end == INT64_MAX) && node.takes(kLargestEndIsOpen)) end = INT64_MIN;
  if (unclear && start < -length && end < -length && node.takes(kBackwardStartAsInNumpy)) return {};

  const int64_t highest = step > 0 ? length : length - 1;
  start = std::clamp<int64_t>(start < 0 ? start + length : start, 0, highest);
  end = std::clamp<int64_t>(end < 0 ? end + length : end, step > 0 ? 0 : -1, highest);
  const int64_t distance = end - start;
  if (distance == 0 || (distance > 0) != (step > 0)) return {};
  return {start, step, distance / step + (distance % step != 0 ? 1 : 0)};
}

Outputs strided_slice(const Node& node, const Inputs& in) {
  const Expected& data = in.tensor(0);
  const auto starts = attribute_or_input_list(node, in, "starts", 1).value();
  const auto ends = attribute_or_input_list(node, in, "ends", 2).value();
  const auto given_axes = attribute_or_input_list(node, in, "axes", 3);
  const auto steps =
      attribute_or_input_list(node, in, "steps", 4).value_or(std::vector<int64_t>(starts.size(), 1));
  const auto axes = axes_acted_on(node, given_axes, std::ssize(starts), data.rank());
  require(ends.size() == starts.size() && axes.size() == starts.size() && steps.size() == starts.size(),
          "'starts', 'ends', 'axes' and 'steps' must be equally long");
  if (!given_axes && std::ssize(starts) < data.rank() && node.version() >= 10)
    node.allow_refusal("'axes' defaults to every axis, but 'starts' is shorter");

  Shape shape = data.shape();
  std::vector<Walk> walks(data.rank());
  for (size_t i = 0; i < axes.size(); ++i) {
    walks[axes[i]] = walk_along(node, data.dim(axes[i]), starts[i], ends[i], steps[i]);
    shape[axes[i]] = walks[axes[i]].count;
  }
  return {rearranged(data, shape, [&](const Index& at, Index& from) {
    for (size_t axis = 0; axis < at.size(); ++axis)
      from[axis] = walks[axis].start + at[axis] * walks[axis].step;
  })};
}

const DefineOperators kCutting({
    {.name = "Concat",
     .versions = {4, 11, 13},
     .evaluate = concat,
     .shape_rule = {"Concat adds up its inputs' lengths along the axis, and keeps their other dimensions."},
     .value_rule = {"Concat puts its inputs one after another along the axis, bit for bit."}},
    {.name = "Split",
     .versions = {2, 11, 13, 18},
     .evaluate = split,
     .shape_rule = {"Split cuts the axis into the lengths in split, or else into parts of ceil(length / "
                    "outputs), of which only the last may be shorter."},
     .value_rule = {"The outputs of Split are consecutive slices of the input along the axis, bit for bit."}},
    {.name = "Slice",
     .versions = {1, 10, 11, 13},
     .evaluate = strided_slice,
     .shape_rule = {"Slice adds the length to a negative start or end and clamps both to [0, length]; going "
                    "backward, it clamps the start to [0, length - 1] and the end to [-1, length - 1]."},
     .value_rule =
         {"Slice copies the elements at start, start + step and so on along each listed axis, bit for bit."}},
});

}  // namespace
}  // namespace opcert
