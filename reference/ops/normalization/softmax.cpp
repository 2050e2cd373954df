#include "reference/engine/operator.h"
#include "reference/ops/common/axes.h"
#include "reference/ops/normalization/groups.h"
#include "reference/ops/normalization/softmax_row.h"

// Softmax, LogSoftmax and Hardmax.
namespace opcert {
namespace {

// Before version 13 the input is coerced to a matrix, whose rows span all axes from `axis` on.
std::vector<int64_t> row_axes(const Node& node, int64_t rank) {
  const int64_t axis = node.attr<int64_t>("axis");
  if (node.version() >= 13) return {normalize_axis(axis, rank)};
  if (node.version() == 1 && axis == rank) {
    node.allow_refusal("version 1 gives no range for `axis`");
    return {};
  }
  return normalized_axes_from(normalize_axis(axis, rank), rank);
}

Outputs softmax(const Node& node, const Inputs& in) {
  const Expected& x = in.tensor(0);
  return {map_softmax_rows(node.arithmetic(x.type()), x, row_axes(node, x.rank()), &SoftmaxRow::probability)};
}

Outputs log_softmax(const Node& node, const Inputs& in) {
  const Expected& x = in.tensor(0);
  return {
      map_softmax_rows(node.arithmetic(x.type()), x, row_axes(node, x.rank()), &SoftmaxRow::log_probability)};
}

// A port may order -0 below +0.
Bounded as_compared(Bounded x) {
  if (x.value == 0 && std::signbit(x.value)) x.low = std::min(x.low, -std::numeric_limits<Real>::min());
  return x;
}

std::vector<size_t> possible_first_maxima(const std::vector<Bounded>& row) {
  const Real surely_reached = std::ranges::max(row, {}, &Bounded::low).low;
  std::vector<size_t> positions;
  Real reached_before = -kInfinity;
  for (size_t i = 0; i < row.size(); ++i) {
    if (row[i].high >= surely_reached && (i == 0 || row[i].high > reached_before)) positions.push_back(i);
    reached_before = std::max(reached_before, row[i].low);
  }
  return positions;
}

Outputs hardmax(const Node& node, const Inputs& in) {
  const Expected& x = in.tensor(0);
  const Arithmetic arithmetic = node.arithmetic(x.type());
  Expected y(x.type(), x.shape());
  for (const NormalizationGroup& group : normalization_groups(x.shape(), row_axes(node, x.rank()))) {
    std::vector<Bounded> row = numbers_in_group(arithmetic, x, group);
    const size_t first = std::ranges::max_element(row, {}, &Bounded::value) - row.begin();
    for (size_t i = 0; i < row.size(); ++i) {
      y.set(group[i], Bounded::exactly(i == first ? 1 : 0));
      row[i] = as_compared(row[i]);
    }
    if (std::ranges::any_of(row, &Bounded::may_be_nan)) {
      for (const int64_t offset : group) y.leave_open(offset);
    } else if (const auto candidates = possible_first_maxima(row); candidates.size() > 1) {
      for (const size_t i : candidates) y.also_accept(group[i], Bounded::exactly(i == first ? 0 : 1));
    }
  }
  return {y};
}

constexpr Rule kSoftmaxKeepsShape{"The output has the type and shape of the input."};

const DefineOperators kSoftmaxes({
    {.name = "Softmax",
     .versions = {1, 11},
     .evaluate = softmax,
     .shape_rule = kSoftmaxKeepsShape,
     .value_rule = {"Before opset 13, Softmax gives exp(x) / sum(exp(x)) over all axes from `axis` on."}},
    {.name = "Softmax",
     .versions = {13},
     .evaluate = softmax,
     .shape_rule = kSoftmaxKeepsShape,
     .value_rule = {"Softmax gives exp(x) / sum(exp(x)) along `axis`."}},
    {.name = "LogSoftmax",
     .versions = {1, 11},
     .evaluate = log_softmax,
     .shape_rule = kSoftmaxKeepsShape,
     .value_rule = {"Before opset 13, LogSoftmax gives x - log(sum(exp(x))) over all axes from `axis` on."}},
    {.name = "LogSoftmax",
     .versions = {13},
     .evaluate = log_softmax,
     .shape_rule = kSoftmaxKeepsShape,
     .value_rule = {"LogSoftmax gives x - log(sum(exp(x))) along `axis`."}},
    {.name = "Hardmax",
     .versions = {1, 11},
     .evaluate = hardmax,
     .shape_rule = kSoftmaxKeepsShape,
     .value_rule = {"Before opset 13, Hardmax gives 1 for the first maximum over all axes from `axis` on, "
                    "and 0 elsewhere."}},
    {.name = "Hardmax",
     .versions = {13},
     .evaluate = hardmax,
     .shape_rule = kSoftmaxKeepsShape,
     .value_rule = {"Hardmax gives 1 for the first maximum along `axis`, and 0 elsewhere."}},
});

}  // namespace
}  // namespace opcert
