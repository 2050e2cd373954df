#include <algorithm>
#include <numeric>

#include "reference/ops/common/rearrange.h"
#include "reference/ops/indexing/addressing.h"
#include "reference/ops/indexing/scatter_reduction.h"

// Operators that write updates into a copy of their data.
namespace opcert {
namespace {

constexpr Dispute kWrapsLeadingAxes{
    "a circular TensorScatter wraps the axes before the sequence too, as its pseudocode does"};

ScatterReduction reduction_of(const Node& node) {
  if (!node.knows("reduction")) return ScatterReduction::none;
  std::vector<std::string_view> names{"none", "add", "mul"};
  if (node.version() >= 18) names.insert(names.end(), {"max", "min"});
  return static_cast<ScatterReduction>(std::ranges::find(names, node.one_of("reduction", names)) -
                                       names.begin());
}

Expected scattered(const Node& node, const Expected& data, const NamedElements& named,
                   const Expected& updates) {
  require(updates.shape() == named.shape, "the updates must have the shape {}, not {}", to_text(named.shape),
          to_text(updates.shape()));
  const ScatterReduction reduction = reduction_of(node);
  if (reduction != ScatterReduction::none && data.type() == ElementType::boolean)
    node.allow_refusal("nothing says how bools are reduced");
  const auto target_of = [&](int64_t source) { return named.offsets[source]; };
  std::vector<int64_t> by_target(updates.size());
  std::iota(by_target.begin(), by_target.end(), 0);
  std::ranges::stable_sort(by_target, {}, target_of);

  Expected result = data;
  for (auto first = by_target.begin(); first != by_target.end();) {
    const int64_t target = target_of(*first);
    const auto last =
        std::find_if(first, by_target.end(), [&](int64_t source) { return target_of(source) != target; });
    if (reduction != ScatterReduction::none) {
      reduce_scattered(node, reduction, updates, {first, last}, result, target);
    } else {
      result.copy(target, updates, *(last - 1));
      if (last - first > 1) {
        node.mark_unfair("two updates name one element, and there is no reduction");
        result.leave_open(target);
      }
    }
    first = last;
  }
  return result;
}

Outputs scatter_elements(const Node& node, const Inputs& in) {
  return {
      scattered(node, in.tensor(0), named_along_axis(node, in.tensor(0).shape(), in.exact(1)), in.tensor(2))};
}

Outputs scatter_nd(const Node& node, const Inputs& in) {
  const NamedElements named = named_by_tuples(in.tensor(0).shape(), in.exact(1), 0);
  if (in.tensor(1).shape().back() == 0)
    node.allow_refusal("an index has no coordinates, which GatherND forbids");
  return {scattered(node, in.tensor(0), named, in.tensor(2))};
}

void check_linear_writes(const Node& node, const Tensor& starts, int64_t length, int64_t capacity) {
  for (const int64_t start : starts.integers()) {
    require(start <= capacity - length, "{} entries from {} on do not fit a cache of {}", length, start,
            capacity);
    if (start < 0) node.mark_unfair("nothing says what a negative write index means in linear mode");
  }
}

Outputs tensor_scatter(const Node& node, const Inputs& in) {
  const Expected& cache = in.tensor(0);
  const Expected& update = in.tensor(1);
  const int64_t axis = normalize_axis(node.attr<int64_t>("axis"), cache.rank());
  require(axis != 0, "the sequence cannot be the batch axis");
  const int64_t capacity = cache.dim(axis);
  Shape widened = update.shape();
  if (update.rank() == cache.rank()) widened[axis] = std::max(widened[axis], capacity);
  require(widened == cache.shape(), "an update of shape {} does not fit a cache of shape {}",
          to_text(update.shape()), to_text(cache.shape()));
  const Tensor starts = in.has(2) ? in.exact(2) : Tensor(ElementType::int64, {cache.dim(0)});
  require(starts.shape() == Shape{cache.dim(0)}, "'write_indices' must have one entry for each sample");
  const bool circular = node.one_of("mode", {"linear", "circular"}) == "circular";
  if (!circular) check_linear_writes(node, starts, update.dim(axis), capacity);
  const bool wraps_leading_axes = circular &&
                                  *std::max_element(widened.begin(), widened.begin() + axis) > capacity &&
                                  node.takes(kWrapsLeadingAxes);

  Expected result = cache;
  Index to;
  for_each_index(update.shape(), [&](const Index& at, int64_t offset) {
    to = at;
    to[axis] = wrapped_position(starts.integer(at[0]) + at[axis], capacity);
    for (int64_t leading = 0; wraps_leading_axes && leading < axis; ++leading) to[leading] %= capacity;
    result.copy(offset_of(to, cache.shape()), update, offset);
  });
  return {result};
}

constexpr Rule kKeepsShape{"A scatter has the type and the shape of its data."};
constexpr Rule kScattersElements{
    "Each update goes to its own position, with its index as the coordinate on the axis, counted from the "
    "back if negative; the other elements keep the data."};

const DefineOperators kScattering({
    {.name = "Scatter",
     .versions = {9},
     .evaluate = scatter_elements,
     .shape_rule = kKeepsShape,
     .value_rule = kScattersElements},
    {.name = "ScatterElements",
     .versions = {11, 13, 16, 18},
     .evaluate = scatter_elements,
     .shape_rule = kKeepsShape,
     .value_rule = kScattersElements},
    {.name = "ScatterND",
     .versions = {11, 13, 16, 18},
     .evaluate = scatter_nd,
     .shape_rule = kKeepsShape,
     .value_rule = {"ScatterND writes each slice of the updates where its tuple points, counting negative "
                    "coordinates from the back; the other elements keep the data."}},
    {.name = "TensorScatter",
     .versions = {24},
     .evaluate = tensor_scatter,
     .shape_rule = kKeepsShape,
     .value_rule = {"TensorScatter writes each sample's update from its write index on, wrapping around in "
                    "circular mode; the other elements keep the cache."}},
});

}  // namespace
}  // namespace opcert
