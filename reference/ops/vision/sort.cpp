#include <numeric>

#include "reference/ops/common/lanes.h"
#include "reference/ops/vision/definition.h"

// Sort and SortIdx. Nothing is said of where a NaN goes, or of the order of equal values.
namespace opcert::vision {
namespace {

constexpr Rule kEachIndexOnce{"SortIdx gives each position on the axis once."};
constexpr Rule kIndicesInOrder{
    "SortIdx gives the positions of the elements in their order along the axis; equal ones in any order."};

// What each element of a lane may compare as, negated if the largest comes first.
using Keys = std::vector<Bounded>;

Lanes sorted_lanes(const Node& node, const Expected& x) { return {x.shape(), {node.flag("axis") ? 1 : 0}}; }

Keys keys_of(const Node& node, const Expected& x, const Lanes& lanes, int64_t lane) {
  Keys keys = lanes.numbers(x, lane);
  if (node.flag("descending")) std::ranges::transform(keys, keys.begin(), &Bounded::negated);
  if (!is_float(x.type()) || !node.arithmetic(x.type()).may_flush()) return keys;
  // Numbers that count as zero are a tie, so each may stand in the place of another.
  const Real normal = float_format(x.type()).smallest_normal();
  const auto counts_as_zero = [&](const Bounded& key) { return key.low < normal && key.high > -normal; };
  Bounded zeros = Bounded::exactly(0);
  for (const Bounded& key : keys) {
    if (counts_as_zero(key))
      zeros.include({.low = std::max(key.low, -normal), .high = std::min(key.high, normal)});
  }
  for (Bounded& key : keys) {
    if (counts_as_zero(key)) key.include(zeros);
  }
  return keys;
}

bool may_hold_nan(const Keys& keys) { return std::ranges::any_of(keys, &Bounded::may_be_nan); }

// The reference's own order, in which a NaN comes last.
std::vector<int64_t> order_by(const Keys& keys, Real Bounded::* end) {
  std::vector<int64_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](int64_t i, int64_t j) {
    return keys[i].*end < keys[j].*end || (!std::isnan(keys[i].*end) && std::isnan(keys[j].*end));
  });
  return order;
}

// The element at place k lies between the k-th of the lower ends and the k-th of the upper ones.
Keys sorted_keys(const Keys& keys) {
  Keys sorted(keys.size());
  for (Real Bounded::* const end : {&Bounded::value, &Bounded::low, &Bounded::high}) {
    const std::vector<int64_t> order = order_by(keys, end);
    for (size_t place = 0; place < keys.size(); ++place) sorted[place].*end = keys[order[place]].*end;
  }
  return sorted;
}

Outputs sort_values(const Node& node, const Inputs& in) {
  const Expected& x = in.tensor(0);
  const Lanes lanes = sorted_lanes(node, x);
  const bool descending = node.flag("descending");
  Expected result(x.type(), x.shape());
  for (int64_t lane = 0; lane < lanes.count(); ++lane) {
    const Keys keys = keys_of(node, x, lanes, lane);
    const Keys sorted = sorted_keys(keys);
    const bool open = may_hold_nan(keys);
    for (int64_t place = 0; place < lanes.length(); ++place) {
      const int64_t offset = lanes.offset(lane, place);
      result.set(offset, descending ? sorted[place].negated() : sorted[place]);
      if (open) result.leave_open(offset);
      if (!sorted[place].is_finite()) result.set_rule(offset, kFollowsIeee);
    }
  }
  return {result};
}

std::optional<Objection> inspect_lane(const Keys& keys, const std::vector<int64_t>& picks) {
  std::vector<bool> taken(keys.size());
  for (const int64_t pick : picks) {
    if (pick < 0 || pick >= std::ssize(keys) || taken[pick])
      return Objection{fmt::format("index {}", pick), "a position that is not yet taken", &kEachIndexOnce};
    taken[pick] = true;
  }
  if (may_hold_nan(keys)) return std::nullopt;
  // Of the elements so far, the one that surely comes after the most others.
  int64_t latest = picks[0];
  for (const int64_t pick : picks) {
    if (keys[pick].high < keys[latest].low) {
      return Objection{fmt::format("index {} ahead of index {}", latest, pick),
                       fmt::format("index {} first", pick), &kIndicesInOrder};
    }
    if (keys[pick].low > keys[latest].low) latest = pick;
  }
  return std::nullopt;
}

OutputCheck order_check(const Lanes& lanes, std::vector<Keys> all_keys) {
  const bool conclusive = 2 * std::ranges::count_if(all_keys, may_hold_nan) <= lanes.count();
  auto inspect = [lanes, keys = std::move(all_keys)](
                     const std::vector<const Tensor*>& given) -> std::optional<Objection> {
    std::vector<int64_t> picks(lanes.length());
    for (int64_t lane = 0; lane < lanes.count(); ++lane) {
      for (int64_t place = 0; place < lanes.length(); ++place)
        picks[place] = static_cast<int64_t>(given[0]->integer(lanes.offset(lane, place)));
      auto objection = inspect_lane(keys[lane], picks);
      if (!objection) continue;
      objection->got += fmt::format(", in the slice that starts at {}",
                                    to_text(index_at(lanes.offset(lane, 0), given[0]->shape())));
      return objection;
    }
    return std::nullopt;
  };
  return {.inspect = std::move(inspect), .conclusive = conclusive};
}

Outputs sort_indices(const Node& node, const Inputs& in) {
  const Expected& x = in.tensor(0);
  const Lanes lanes = sorted_lanes(node, x);
  Expected result(ElementType::int32, x.shape());
  std::vector<Keys> all_keys;
  for (int64_t lane = 0; lane < lanes.count(); ++lane) {
    const Keys& keys = all_keys.emplace_back(keys_of(node, x, lanes, lane));
    const std::vector<int64_t> order = order_by(keys, &Bounded::value);
    const auto may_tie = [&](int64_t i, int64_t j) { return keys[i].high >= keys[j].low; };
    const bool open = may_hold_nan(keys) || std::ranges::adjacent_find(order, may_tie) != order.end();
    for (int64_t place = 0; place < lanes.length(); ++place) {
      result.set_integer(lanes.offset(lane, place), order[place]);
      if (open) result.leave_open(lanes.offset(lane, place));
    }
  }
  if (!result.is_exact()) node.check_outputs(order_check(lanes, std::move(all_keys)));
  return {result};
}

std::vector<AttributeSchema> sort_attributes() {
  return {required("axis", AttributeType::integer), required("descending", AttributeType::integer)};
}

const Define kSorts({
    {.name = "Sort",
     .attributes = sort_attributes(),
     .lowest_rank = 2,
     .highest_rank = 2,
     .evaluate = sort_values,
     .value_rule = {"Sort orders each column for axis 0, and each row for axis 1."}},
    {.name = "SortIdx",
     .signature = {{{"src", "T"}}, {{"dst", "tensor(int32)"}}, {tensors_of("T", basic_types())}},
     .attributes = sort_attributes(),
     .lowest_rank = 2,
     .highest_rank = 2,
     .evaluate = sort_indices,
     .shape_rule = {"SortIdx gives int32, in the shape of its input."},
     .value_rule = kIndicesInOrder},
});

}  // namespace
}  // namespace opcert::vision
