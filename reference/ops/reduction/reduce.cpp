#include <numeric>

#include "reference/accuracy/error_terms.h"
#include "reference/accuracy/number.h"
#include "reference/ops/common/axes.h"
#include "reference/ops/common/lanes.h"
#include "reference/ops/reduction/ranking.h"

namespace opcert::reduction {
namespace {

using Lane = std::vector<Bounded>;
using Formula = Bounded (*)(const Node&, const NumberSystem&, const Lane&);

constexpr Rule kEmptyByConvention{
    "A reduction over no elements gives what the other versions of the operator state.",
    Standing::convention};
constexpr Dispute kRootInFloat{"ReduceL2-18 takes the root of a double in float, as its function body does"};
constexpr Dispute kUnshiftedExponentials{
    "ReduceLogSumExp-18 fails where an exponential leaves the range of double, as its function body does"};

// The exponential of anything smaller is a normal double, and a sum of them still is.
constexpr Real kSafeExponent = 680;

// ONNX does not say how a real result becomes an integer.
Bounded either_neighbour(const Bounded& real) {
  if (!real.is_finite()) return Bounded::anything(0);
  return {.value = std::trunc(real.value), .low = std::floor(real.low), .high = std::ceil(real.high)};
}

Bounded sum(const Node&, const NumberSystem& system, const Lane& lane) {
  Total total(system);
  for (const Bounded& x : lane) total.add(x);
  return total.result();
}

Bounded l1(const Node&, const NumberSystem& system, const Lane& lane) {
  Total total(system);
  for (const Bounded& x : lane) total.add(magnitudes_of(x));
  return total.result();
}

// The function body rounds each square to the type, whatever the accumulator is.
Bounded sum_square(const Node&, const NumberSystem& system, const Lane& lane) {
  Total total(system);
  for (const Bounded& x : lane) total.add(system.multiply(magnitudes_of(x), magnitudes_of(x)));
  return total.result();
}

Bounded product(const Node&, const NumberSystem& system, const Lane& lane) {
  Product running(system);
  for (const Bounded& x : lane) running.multiply(x);
  return running.result();
}

Bounded mean(const Node& node, const NumberSystem& system, const Lane& lane) {
  if (lane.empty()) {
    if (!system.floats) node.mark_unfair("the mean of no integers is undefined, and may trap");
    return Bounded::anything(kNaN);
  }
  if (system.floats) {
    Sum total(*system.floats);
    for (const Bounded& x : lane) total.add(x);
    return total.times(Real{1} / lane.size());
  }
  const Bounded total = sum(node, system, lane);
  if (total.is_open()) return total;
  const Integer count = std::ssize(lane);
  const auto floor_of = [&](Real dividend) {
    const auto whole = static_cast<Integer>(dividend);
    const Integer quotient = whole / count - (whole % count < 0 ? 1 : 0);
    return static_cast<Real>(quotient);
  };
  return {.value = total.value < 0 ? -floor_of(-total.value) : floor_of(total.value),
          .low = floor_of(total.low),
          .high = -floor_of(-total.high)};
}

Bounded integer_root(const Bounded& squares) {
  if (squares.is_open()) return squares;
  // The function body takes the root in float.
  const Real slack = squares.high > 0x1p24L ? 0x1p-23L : 0;
  return either_neighbour({.value = std::sqrt(squares.value),
                           .low = std::sqrt(squares.low) * (1 - slack),
                           .high = std::sqrt(squares.high) * (1 + slack)});
}

Bounded l2(const Node& node, const NumberSystem& system, const Lane& lane) {
  const Bounded squares = sum_square(node, system, lane);
  if (!system.floats) return integer_root(squares);
  if (squares.is_point() && squares.low == 0) return squares;
  const Arithmetic& arithmetic = *system.floats;
  if (system.type == ElementType::float64 && node.version() >= 18 && node.takes(kRootInFloat)) {
    const Arithmetic single = arithmetic.in(ElementType::float32);
    return sqrt(abs(Number(arithmetic, squares).as(single)));
  }
  Bounded root = sqrt(Number(arithmetic, squares));
  if (!std::isfinite(root.value)) return root;
  // A port that rescales its terms against overflow rounds even where the plain sum is exact.
  const auto terms = std::ranges::count_if(lane, [](const Bounded& x) { return x.magnitude() != 0; });
  const Real growth = error_growth(terms / 2.0L + 4, arithmetic.accumulator().epsilon());
  root.include(Bounded::around(root.value, growth * root.value));
  return root;
}

Bounded log_sum(const Node& node, const NumberSystem& system, const Lane& lane) {
  const Bounded total = sum(node, system, lane);
  if (system.floats) return log(Number(*system.floats, total));
  if (total.low <= 0) return Bounded::anything(0);
  return either_neighbour(
      {.value = std::log(total.value), .low = std::log(total.low), .high = std::log(total.high)});
}

Real largest_of(const Lane& lane, Real Bounded::* end) {
  Real largest = -kInfinity;
  for (const Bounded& x : lane) largest = std::max(largest, x.*end);
  return largest;
}

Real true_log_sum_exp(const Lane& lane, Real Bounded::* end) {
  const Real largest = largest_of(lane, end);
  if (std::isinf(largest)) return largest;
  Real total = 0;
  for (const Bounded& x : lane) total += std::exp(x.*end - largest);
  return largest + std::log(total);
}

Bounded log_sum_exp(const Node& node, const NumberSystem& system, const Lane& lane) {
  if (std::ranges::any_of(lane, [](const Bounded& x) { return !x.has_numbers(); }))
    return Bounded::exactly(kNaN);
  Bounded range = Bounded::exactly(true_log_sum_exp(lane, &Bounded::value));
  if (std::ranges::any_of(lane, &Bounded::may_be_nan)) return Bounded::anything(range.value);
  if (!std::ranges::all_of(lane, &Bounded::is_point)) {
    range.low = true_log_sum_exp(lane, &Bounded::low);
    range.high = true_log_sum_exp(lane, &Bounded::high);
  }
  if (!std::isfinite(range.value)) return system.floats ? range : Bounded::anything(0);
  const Real shift = std::fabs(largest_of(lane, &Bounded::value));
  if (shift > kSafeExponent && node.version() >= 18 && node.takes(kUnshiftedExponentials))
    return Bounded::anything(range.value);

  const Arithmetic arithmetic = system.floats.value_or(node.arithmetic(ElementType::float32));
  const auto terms = static_cast<Real>(lane.size());
  range = widened_by(range, arithmetic.format().epsilon() * (12 + 2 * shift + 8 * std::log(terms)) +
                                terms * arithmetic.accumulator().epsilon() +
                                arithmetic.format().ulp(range.value));
  return system.floats ? arithmetic.finish(range) : either_neighbour(range);
}

Bounded extreme_of(const NumberSystem& system, const Lane& lane, Extreme extreme) {
  const bool largest = extreme == Extreme::largest;
  if (lane.empty() && system.floats) return Bounded::exactly(largest ? -kInfinity : kInfinity);
  if (lane.empty())
    return Bounded::exactly(static_cast<Real>(largest ? lowest_of(system.type) : highest_of(system.type)));
  const Ranking ranking(system, lane, extreme);
  const std::vector<int64_t> winners = ranking.winners();
  Bounded range = ranking.value(winners[0]);
  if (ranking.may_hold_nan()) return Bounded::anything(range.value);
  for (const int64_t i : winners) range.include(ranking.value(i));
  return range;
}

Bounded maximum(const Node&, const NumberSystem& system, const Lane& lane) {
  return extreme_of(system, lane, Extreme::largest);
}

Bounded minimum(const Node&, const NumberSystem& system, const Lane& lane) {
  return extreme_of(system, lane, Extreme::smallest);
}

std::vector<int64_t> axes_of(const Node& node, const Inputs& in) {
  const int64_t rank = in.tensor(0).rank();
  std::vector<int64_t> axes =
      in.has(1) ? integer_list(in.exact(1), "axes") : node.attr_or<std::vector<int64_t>>("axes", {});
  if (node.has("axes") && axes.empty())
    node.mark_unfair("an empty attribute 'axes' may mean all axes or none");
  for (int64_t& axis : axes) {
    if (axis < 0 && node.version() < 11) node.allow_refusal("negative axes are stated only from version 11");
    axis = normalize_axis(axis, rank);
  }
  std::ranges::sort(axes);
  if (std::ranges::adjacent_find(axes) != axes.end())
    node.mark_unfair("ONNX does not say what a repeated axis means");
  if (!node.flag("noop_with_empty_axes") && axes.empty()) {
    axes.resize(rank);
    std::iota(axes.begin(), axes.end(), 0);
  }
  return axes;
}

// The last version before 13 lacks the sentences on rank 0 and on empty sets.
bool has_short_text(const Node& node) { return node.schema().last_opset == 12; }

Outputs reduce(const Node& node, const Inputs& in, Formula formula) {
  const Expected& data = in.tensor(0);
  const std::vector<int64_t> axes = axes_of(node, in);
  if (data.rank() == 0 && has_short_text(node))
    node.allow_refusal("this version does not say that rank 0 is valid");
  const NumberSystem system(node, data.type());
  const Lanes lanes(data.shape(), axes);
  Expected result(data.type(), reduced_shape(data.shape(), axes, node.flag("keepdims")));
  for (int64_t lane = 0; lane < lanes.count(); ++lane) {
    result.set(lane, formula(node, system, lanes.numbers(data, lane)));
    if (lanes.length() == 0 && has_short_text(node)) result.set_rule(lane, kEmptyByConvention);
  }
  if (lanes.length() == 0 && has_short_text(node))
    node.allow_refusal("this version does not say that an empty set can be reduced");
  return {result};
}

Operator reduction(std::string_view name, Formula formula, std::string_view rule,
                   std::vector<int64_t> versions = {1, 11, 13, 18}) {
  return {
      .name = name,
      .versions = std::move(versions),
      .evaluate = [formula](const Node& node, const Inputs& in) { return reduce(node, in, formula); },
      .shape_rule =
          {"A reduction keeps the type and leaves each reduced axis at length 1, or drops it if keepdims=0; "
           "no axes means all, or none if noop_with_empty_axes=1."},
      .value_rule = {rule}};
}

const DefineOperators kReductions({
    reduction("ReduceSum", sum,
              "ReduceSum gives the sum along the axes, in any order, and 0 for no elements.", {1, 11, 13}),
    reduction("ReduceMean", mean,
              "ReduceMean gives the sum along the axes over the number of its terms; an integer may round "
              "either way."),
    reduction("ReduceProd", product,
              "ReduceProd gives the product along the axes, in any order, and 1 for no elements."),
    reduction(
        "ReduceMax", maximum,
        "ReduceMax gives the largest element along the axes, and for none -inf or the type's lowest value.",
        {1, 11, 12, 13, 18, 20}),
    reduction(
        "ReduceMin", minimum,
        "ReduceMin gives the smallest element along the axes, and for none +inf or the type's highest value.",
        {1, 11, 12, 13, 18, 20}),
    reduction("ReduceL1", l1,
              "ReduceL1 sums the absolute values along the axes, and takes them even if no axis is reduced."),
    reduction("ReduceL2", l2,
              "ReduceL2 gives the root of the sum of squares along the axes, and the absolute value if no "
              "axis is reduced."),
    reduction("ReduceSumSquare", sum_square,
              "ReduceSumSquare sums the squares along the axes, and squares even if no axis is reduced."),
    reduction("ReduceLogSum", log_sum,
              "ReduceLogSum gives the logarithm of the sum along the axes, even if no axis is reduced, and "
              "-inf for no elements."),
    reduction("ReduceLogSumExp", log_sum_exp,
              "ReduceLogSumExp gives log(sum(exp(x))) along the axes, without overflow on the way, and -inf "
              "if every term is 0."),
});

}  // namespace
}  // namespace opcert::reduction
