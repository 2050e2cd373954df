#include <algorithm>
#include <numeric>

#include "reference/ops/common/rearrange.h"

// Operators that reorder or repeat the elements of one tensor.
namespace opcert {
namespace {

Outputs transpose(const Node& node, const Inputs& in) {
  const Expected& data = in.tensor(0);
  std::vector<int64_t> reversed(data.rank());
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  const auto perm = node.attr_or("perm", reversed);
  require(std::ranges::is_permutation(perm, reversed), "'perm' must list each of the {} axes once",
          data.rank());
  return {permuted(data, perm)};
}

Outputs tile(const Node&, const Inputs& in) {
  const Expected& data = in.tensor(0);
  const auto repeats = integer_list(in.exact(1), "repeats");
  require(std::ssize(repeats) == data.rank(), "'repeats' has {} entries for {} axes", repeats.size(),
          data.rank());
  Shape shape(repeats.size());
  for (int64_t axis = 0; axis < data.rank(); ++axis) {
    require(repeats[axis] >= 0, "'repeats' has the negative entry {}", repeats[axis]);
    shape[axis] = as_axis_length(Integer{data.dim(axis)} * repeats[axis]);
  }
  return {repeated_to(data, shape)};
}

Outputs expand(const Node&, const Inputs& in) {
  const Expected& data = in.tensor(0);
  const Shape requested = integer_list(in.exact(1), "shape");
  if (std::ssize(requested) > kMaxRank) raise<NoExpectation>("the rank is above the limit of {}", kMaxRank);
  for (const int64_t dim : requested) require(dim >= 0, "'shape' has the negative entry {}", dim);
  return {repeated_to(data, broadcast_shape(data.shape(), requested))};
}

int64_t block_size(const Node& node, const Expected& data) {
  require(data.rank() == 4, "the input must have rank 4, not {}", data.rank());
  return node.at_least("blocksize", 1);
}

Outputs depth_to_space(const Node& node, const Inputs& in) {
  const Expected& data = in.tensor(0);
  const int64_t block = block_size(node, data);
  const bool depth_first = !node.knows("mode") || node.one_of("mode", {"DCR", "CRD"}) == "DCR";
  require(data.dim(1) % (Integer{block} * block) == 0, "{} channels do not fill blocks of {}", data.dim(1),
          block);
  const int64_t channels = data.dim(1) / block / block;
  const Shape shape{data.dim(0), channels, as_axis_length(Integer{data.dim(2)} * block),
                    as_axis_length(Integer{data.dim(3)} * block)};
  return {rearranged(data, shape, [&](const Index& at, Index& from) {
    const int64_t cell = at[2] % block * block + at[3] % block;
    const int64_t channel = depth_first ? cell * channels + at[1] : at[1] * block * block + cell;
    from = {at[0], channel, at[2] / block, at[3] / block};
  })};
}

Outputs space_to_depth(const Node& node, const Inputs& in) {
  const Expected& data = in.tensor(0);
  const int64_t block = block_size(node, data);
  require(data.dim(2) % block == 0 && data.dim(3) % block == 0, "blocks of {} do not cover {} by {} cells",
          block, data.dim(2), data.dim(3));
  const int64_t channels = data.dim(1);
  const int64_t depth = as_axis_length(Integer{as_axis_length(Integer{channels} * block)} * block);
  const Shape shape{data.dim(0), depth, data.dim(2) / block, data.dim(3) / block};
  return {rearranged(data, shape, [&](const Index& at, Index& from) {
    const int64_t cell = at[1] / channels;
    from = {at[0], at[1] % channels, at[2] * block + cell / block, at[3] * block + cell % block};
  })};
}

Outputs reverse_sequence(const Node& node, const Inputs& in) {
  const Expected& data = in.tensor(0);
  require(data.rank() >= 2, "the input must have at least rank 2, not {}", data.rank());
  const int64_t batch_axis = node.flag("batch_axis") ? 1 : 0;
  const int64_t time_axis = node.flag("time_axis") ? 1 : 0;
  require(batch_axis != time_axis, "axis {} cannot be both the batch and the time", time_axis);
  const auto lengths = integer_list(in.exact(1), "sequence_lens");
  require(std::ssize(lengths) == data.dim(batch_axis), "'sequence_lens' has {} entries for a batch of {}",
          lengths.size(), data.dim(batch_axis));
  for (const int64_t length : lengths)
    require(0 <= length && length <= data.dim(time_axis), "a sequence cannot have {} of {} steps", length,
            data.dim(time_axis));
  return {rearranged(data, data.shape(), [&](const Index& at, Index& from) {
    from = at;
    const int64_t length = lengths[at[batch_axis]];
    if (at[time_axis] < length) from[time_axis] = length - 1 - at[time_axis];
  })};
}

const DefineOperators kPermuting({
    {.name = "Transpose",
     .versions = {1, 13, 21, 23, 24, 25},
     .evaluate = transpose,
     .shape_rule =
         {"Axis i of Transpose's output is axis perm[i] of its input; by default the axes are reversed."},
     .value_rule = {"Transpose moves each element, bit for bit, so that axis i of the output is axis perm[i] "
                    "of the input."}},
    {.name = "Tile",
     .versions = {6, 13},
     .evaluate = tile,
     .shape_rule = {"Tile multiplies each dimension by its entry in repeats."},
     .value_rule = {"Tile repeats the whole input along each axis, bit for bit."}},
    {.name = "Expand",
     .versions = {8, 13},
     .evaluate = expand,
     .shape_rule = {"Expand broadcasts the input's shape and the requested one together, so a requested 1 "
                    "keeps the input's length."},
     .value_rule = {"Expand repeats the input along each axis of length 1, bit for bit."}},
    {.name = "DepthToSpace",
     .versions = {1, 11, 13},
     .evaluate = depth_to_space,
     .shape_rule = {"DepthToSpace gives [N, C / blocksize^2, H * blocksize, W * blocksize]."},
     .value_rule = {"DepthToSpace reads the channels as [row, column, depth], or as [depth, row, column] in "
                    "mode CRD, and copies bit for bit."}},
    {.name = "SpaceToDepth",
     .versions = {1, 13},
     .evaluate = space_to_depth,
     .shape_rule = {"SpaceToDepth gives [N, C * blocksize^2, H / blocksize, W / blocksize]."},
     .value_rule =
         {"SpaceToDepth undoes DepthToSpace: it writes the channels as [row, column, depth], bit for bit."}},
    {.name = "ReverseSequence",
     .versions = {10},
     .evaluate = reverse_sequence,
     .shape_rule = {"ReverseSequence keeps the type and the shape."},
     .value_rule = {"ReverseSequence reverses the first sequence_lens[i] steps of sequence i, and copies the "
                    "later ones."}},
});

}  // namespace
}  // namespace opcert
