#include <algorithm>

#include "reference/engine/operator.h"
#include "reference/ops/common/axes.h"

namespace opcert {
namespace {

constexpr int64_t kMaxChunks = int64_t{1} << 20;

constexpr std::string_view kZeroLengthChunk = "one sentence on 'split' allows 0, and another forbids it";

std::vector<Range> equal_chunks(int64_t chunk, int64_t length) {
  require(chunk > 0, "a scalar 'split' must be positive, not {}", chunk);
  if (length / chunk > kMaxChunks) raise<NoExpectation>("there are more than {} chunks", kMaxChunks);
  std::vector<Range> ranges;
  for (int64_t start = 0; start < length; start += ranges.back().length) {
    ranges.push_back({start, std::min(chunk, length - start)});
  }
  return ranges;
}

std::vector<Range> listed_chunks(const std::vector<int64_t>& lengths, int64_t length) {
  std::vector<Range> ranges;
  int64_t start = 0;
  for (const int64_t chunk : lengths) {
    require(chunk >= 0, "'split' has the negative entry {}", chunk);
    require(chunk <= length - start, "'split' adds up to more than the axis length {}", length);
    ranges.push_back({start, chunk});
    start += chunk;
  }
  require(start == length, "'split' adds up to {}, not to the axis length {}", start, length);
  return ranges;
}

Outputs split_to_sequence(const Node& node, const Inputs& in) {
  const Expected& data = in.tensor(0);
  const int64_t axis = normalize_axis(node.attr<int64_t>("axis"), data.rank());
  // keepdims is ignored whenever `split` is given.
  const bool squeeze = !in.has(1) && !node.flag("keepdims");

  const Tensor split = in.has(1) ? in.exact(1) : Tensor::scalar(ElementType::int64, 1);
  const auto ranges = split.rank() == 0 ? equal_chunks(split.integers()[0], data.dim(axis))
                                        : listed_chunks(integer_list(split, "split"), data.dim(axis));
  if (ranges.empty()) node.mark_unfair("the output is 'one or more' tensors, but there is nothing to split");
  ExpectedValue chunks(ValueKind::sequence, data.type());
  for (const Range range : ranges) {
    if (range.length == 0) node.allow_refusal(kZeroLengthChunk);
    const Expected chunk = slice(data, axis, range);
    chunks.items.emplace_back(squeeze ? drop_axis(chunk, axis) : chunk);
  }
  return {chunks};
}

const DefineOperator kSplitToSequence({
    .name = "SplitToSequence",
    .versions = {11, 24},
    .evaluate = split_to_sequence,
    .shape_rule =
        {"SplitToSequence cuts the axis into the lengths in split, or into ones; keepdims=0 drops the "
         "axis only when split is absent."},
    .value_rule = {"Each chunk of SplitToSequence is a slice of the input along the axis, bit for bit."},
});

}  // namespace
}  // namespace opcert
