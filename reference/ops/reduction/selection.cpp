#include <numeric>

#include "reference/ops/common/axes.h"
#include "reference/ops/common/lanes.h"
#include "reference/ops/reduction/ranking.h"
#include "reference/values/text.h"

// ArgMax, ArgMin and TopK.
namespace opcert::reduction {
namespace {

constexpr Rule kIndexInRange{"Even beside a NaN, the index is a position on the axis."};
constexpr Rule kIndicesMatchValues{
    "TopK gives k different positions on the axis, and the values at those positions."};
constexpr Rule kTopKOrder{
    "TopK selects the k largest or smallest elements, the lower index first among equal ones, and in that "
    "order "
    "unless sorted=0."};

Outputs arg_extreme(const Node& node, const Inputs& in, Extreme extreme) {
  const Expected& data = in.tensor(0);
  const int64_t axis = normalize_axis(node.attr<int64_t>("axis"), data.rank());
  if (node.attr<int64_t>("axis") < 0 && node.version() < 11)
    node.allow_refusal("a negative axis is stated only from version 11");
  require(node.version() != 11 || data.size() > 0, "the input must not be empty");
  const Tie tie = node.flag("select_last_index") ? Tie::last_wins : Tie::first_wins;
  if (data.dim(axis) == 0) node.mark_unfair("an empty axis has no index to give");

  const NumberSystem system(node, data.type());
  const Lanes lanes(data.shape(), {axis});
  Expected result(ElementType::int64, reduced_shape(data.shape(), {axis}, node.flag("keepdims")));
  for (int64_t lane = 0; lane < lanes.count(); ++lane) {
    if (lanes.length() == 0) {
      result.leave_open(lane);
      continue;
    }
    const Ranking ranking(system, lanes.numbers(data, lane), extreme, tie);
    const std::vector<int64_t> winners = ranking.winners();
    result.set_integer(lane, winners[0]);
    for (size_t i = 1; i < winners.size(); ++i) result.also_accept(lane, Bounded::exactly(winners[i]));
    if (!ranking.may_hold_nan()) continue;
    result.set(lane, {.value = static_cast<Real>(winners[0]), .low = 0, .high = lanes.length() - 1.0L});
    result.set_rule(lane, kIndexInRange);
  }
  return {result};
}

// One TopK node, which judges a port's selection where more than one is right.
class Selection {
 public:
  Selection(const Node& node, const Expected& x, int64_t axis, int64_t k)
      : system_(node, x.type()),
        shape_(with_length(x.shape(), axis, k)),
        outputs_(shape_, {axis}),
        sorted_(!node.knows("sorted") || node.flag("sorted")) {
    const Extreme extreme =
        !node.knows("largest") || node.flag("largest") ? Extreme::largest : Extreme::smallest;
    const Lanes lanes(x.shape(), {axis});
    for (int64_t lane = 0; lane < lanes.count() && k > 0; ++lane)
      rankings_.emplace_back(system_, lanes.numbers(x, lane), extreme);
  }
  Selection(const Selection&) = delete;
  Selection& operator=(const Selection&) = delete;

  Outputs expected() const {
    Expected values(system_.type, shape_);
    Expected indices(ElementType::int64, shape_);
    for (int64_t lane = 0; lane < std::ssize(rankings_); ++lane) {
      const Ranking& ranking = rankings_[lane];
      const std::vector<int64_t> order = order_of(ranking);
      const bool certain = is_certain(ranking, order);
      for (int64_t place = 0; place < k(); ++place) {
        const int64_t offset = outputs_.offset(lane, place);
        values.set(offset, ranking.value(order[place]));
        indices.set_integer(offset, order[place]);
        if (certain) continue;
        values.leave_open(offset);
        indices.leave_open(offset);
      }
    }
    return {values, indices};
  }

  bool is_mostly_ordered() const {
    return 2 * std::ranges::count_if(rankings_, &Ranking::may_hold_nan) <= std::ssize(rankings_);
  }

  // Either may be null.
  std::optional<Objection> inspect(const Tensor* values, const Tensor* indices) const {
    for (int64_t lane = 0; lane < std::ssize(rankings_); ++lane) {
      std::vector<int64_t> picks;
      auto objection = read_picks(lane, values, indices, picks);
      if (!objection) objection = check_order(rankings_[lane], picks);
      if (!objection) continue;
      objection->got += fmt::format(", in the slice that starts at {}",
                                    to_text(index_at(outputs_.offset(lane, 0), shape_)));
      return objection;
    }
    return std::nullopt;
  }

 private:
  static Shape with_length(Shape shape, int64_t axis, int64_t length) {
    shape[axis] = length;
    return shape;
  }

  static std::vector<int64_t> order_of(const Ranking& ranking) {
    std::vector<int64_t> order(ranking.length());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, [&](int64_t i, int64_t j) { return ranking.precedes(i, j); });
    return order;
  }

  int64_t k() const { return outputs_.length(); }

  bool is_certain(const Ranking& ranking, const std::vector<int64_t>& order) const {
    if (ranking.may_hold_nan() || (!sorted_ && k() > 1)) return false;
    for (int64_t place = 1; place < ranking.length(); ++place) {
      if (!ranking.surely_precedes(order[std::min(place, k()) - 1], order[place])) return false;
    }
    return true;
  }

  bool agrees(const Bounded& element, Real value) const {
    return system_.floats ? element.accepts(value, system_.floats->format()) : element.includes(value);
  }

  // Where a graph drops the indices, each value stands for the best position that is left for it.
  int64_t position_of(const Ranking& ranking, Real value, const std::vector<bool>& taken) const {
    int64_t best = -1;
    for (int64_t i = 0; i < ranking.length(); ++i) {
      if (!taken[i] && agrees(ranking.value(i), value) && (best < 0 || ranking.precedes(i, best))) best = i;
    }
    return best;
  }

  std::optional<Objection> read_picks(int64_t lane, const Tensor* values, const Tensor* indices,
                                      std::vector<int64_t>& picks) const {
    const Ranking& ranking = rankings_[lane];
    std::vector<bool> taken(ranking.length());
    // Which of several overlapping intervals a value came from cannot be told.
    for (int64_t i = 0; i < ranking.length() && indices == nullptr; ++i) {
      if (ranking.value(i).low < ranking.value(i).high) return std::nullopt;
    }
    for (int64_t place = 0; place < k(); ++place) {
      const int64_t offset = outputs_.offset(lane, place);
      const int64_t pick = indices != nullptr ? static_cast<int64_t>(indices->integer(offset))
                                              : position_of(ranking, values->real(offset), taken);
      if (pick < 0 || pick >= ranking.length() || taken[pick]) {
        return Objection{indices != nullptr ? fmt::format("index {}", pick)
                                            : element_text(system_.type, values->raw(offset)),
                         "an element of the input that is not yet selected", &kIndicesMatchValues};
      }
      if (values != nullptr && !agrees(ranking.value(pick), values->real(offset))) {
        return Objection{
            fmt::format("{} for index {}", element_text(system_.type, values->raw(offset)), pick),
            number_text(system_.type, ranking.value(pick).value), &kIndicesMatchValues};
      }
      taken[pick] = true;
      picks.push_back(pick);
    }
    return std::nullopt;
  }

  std::optional<Objection> check_order(const Ranking& ranking, const std::vector<int64_t>& picks) const {
    if (ranking.may_hold_nan()) return std::nullopt;
    std::vector<bool> taken(ranking.length());
    for (const int64_t pick : picks) taken[pick] = true;
    // The strongest element that the port has put behind the current one.
    std::optional<int64_t> rival;
    const auto challenge = [&](int64_t i) { rival = ranking.stronger(i, rival.value_or(i)); };
    for (int64_t i = 0; i < ranking.length(); ++i) {
      if (!taken[i]) challenge(i);
    }
    for (size_t place = picks.size(); place-- > 0;) {
      if (rival && ranking.surely_precedes(*rival, picks[place])) {
        return Objection{fmt::format("index {} ahead of index {}", picks[place], *rival),
                         fmt::format("index {} first", *rival), &kTopKOrder};
      }
      if (sorted_) challenge(picks[place]);
    }
    return std::nullopt;
  }

  NumberSystem system_;
  Shape shape_;
  Lanes outputs_;
  bool sorted_;
  std::vector<Ranking> rankings_;
};

int64_t k_of(const Node& node, const Inputs& in) {
  if (node.knows("k")) return node.attr<int64_t>("k");
  const std::vector<int64_t> k = integer_list(in.exact(1), "K");
  require(k.size() == 1, "input 'K' must hold one value, not {}", k.size());
  return k[0];
}

Outputs top_k(const Node& node, const Inputs& in) {
  const Expected& x = in.tensor(0);
  const int64_t axis = normalize_axis(node.attr<int64_t>("axis"), x.rank());
  if (node.attr<int64_t>("axis") < -1 && node.version() < 11)
    node.allow_refusal("a negative axis is stated only from version 11");
  const int64_t k = k_of(node, in);
  require(0 <= k && k <= x.dim(axis), "k must be from 1 to the axis length {}, not {}", x.dim(axis), k);
  if (k == 0) node.mark_unfair("k must be positive, though runtimes give an empty result for 0");

  const auto selection = std::make_shared<const Selection>(node, x, axis, k);
  Outputs outputs = selection->expected();
  if (!outputs[1].tensor.is_exact()) {
    node.check_outputs(
        {.inspect = [selection](const auto& given) { return selection->inspect(given[0], given[1]); },
         .conclusive = selection->is_mostly_ordered()});
  }
  return outputs;
}

constexpr Rule kArgShape{"The indices are int64, with the axis at length 1, or dropped if keepdims=0."};

const DefineOperator kArgMax({
    .name = "ArgMax",
    .versions = {1, 11, 12, 13},
    .evaluate = [](const Node& node, const Inputs& in) { return arg_extreme(node, in, Extreme::largest); },
    .shape_rule = kArgShape,
    .value_rule = {"ArgMax gives the position of the largest element: the first such, or the last if "
                   "select_last_index=1."},
});

const DefineOperator kArgMin({
    .name = "ArgMin",
    .versions = {1, 11, 12, 13},
    .evaluate = [](const Node& node, const Inputs& in) { return arg_extreme(node, in, Extreme::smallest); },
    .shape_rule = kArgShape,
    .value_rule = {"ArgMin gives the position of the smallest element: the first such, or the last if "
                   "select_last_index=1."},
});

const DefineOperator kTopK({
    .name = "TopK",
    .versions = {1, 10, 11, 24},
    .evaluate = top_k,
    .shape_rule =
        {"TopK gives values and int64 indices in the shape of its input, with k as the length of the axis."},
    .value_rule = kTopKOrder,
});

}  // namespace
}  // namespace opcert::reduction
