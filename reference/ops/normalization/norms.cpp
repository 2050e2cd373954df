#include "reference/accuracy/number.h"
#include "reference/accuracy/sum.h"
#include "reference/engine/operator.h"
#include "reference/ops/common/axes.h"
#include "reference/ops/normalization/groups.h"

// LpNormalization and LRN, which divide each element by a norm of its neighbours.
namespace opcert {
namespace {

std::vector<Number> lane_of(const Arithmetic& arithmetic, const Expected& x,
                            const NormalizationGroup& group) {
  std::vector<Number> lane;
  lane.reserve(group.size());
  for (const int64_t offset : group) lane.emplace_back(arithmetic, x.number(offset));
  return lane;
}

Outputs lp_normalization(const Node& node, const Inputs& in) {
  const Expected& x = in.tensor(0);
  const int64_t axis = normalize_axis(node.attr<int64_t>("axis"), x.rank());
  const int64_t p = node.attr<int64_t>("p");
  require(p == 1 || p == 2, "attribute 'p' must be 1 or 2, not {}", p);
  const Arithmetic arithmetic = node.arithmetic(x.type());
  Expected y(x.type(), x.shape());
  for (const NormalizationGroup& group : normalization_groups(x.shape(), {axis})) {
    const std::vector<Number> lane = lane_of(arithmetic, x, group);
    Sum sum(arithmetic);
    for (const Number& number : lane) sum.add(p == 1 ? abs(number) : square(number));
    const Number total(arithmetic, sum.total());
    const Number norm = p == 1 ? total : sqrt(total);
    const bool all_zero = total.range().is_point() && total.value() == 0;
    for (size_t i = 0; i < group.size(); ++i) {
      Bounded quotient = all_zero ? Bounded::exactly(0) : (lane[i] / norm).range();
      if (norm.value() == 0) quotient.value = 0;
      y.set(group[i], quotient);
    }
  }
  return {y};
}

// bias + alpha / size * square_sum, for each channel.
std::vector<Number> lrn_bases(const Node& node, const Arithmetic& arithmetic,
                              const std::vector<Number>& lane) {
  const int64_t size = node.attr<int64_t>("size");
  const int64_t channels = std::ssize(lane);
  const Arithmetic of_attributes = arithmetic.in(ElementType::float32);
  const Number factor = (Number(of_attributes, node.attr<float>("alpha")) / size).as(arithmetic);
  const Number bias(arithmetic, node.attr<float>("bias"));
  std::vector<Number> squares;
  squares.reserve(channels);
  for (const Number& number : lane) squares.push_back(square(number));

  std::vector<Number> bases;
  // A port may slide one sum along the channels, and so keep the rounding errors of the earlier ones.
  Real drift = 0;
  for (int64_t c = 0; c < channels; ++c) {
    Sum sum(arithmetic);
    const int64_t last = std::min(channels - 1, c + size / 2);
    for (int64_t i = std::max<int64_t>(0, c - (size - 1) / 2); i <= last; ++i) sum.add(squares[i]);
    Bounded base = bias + factor * Number(arithmetic, sum.total());
    const Real error = arithmetic.accumulator().epsilon() * base.magnitude();
    if (base.is_finite()) base.include(Bounded::around(base.value, base.radius() + drift));
    if (std::isfinite(error)) drift += 2 * error;
    bases.emplace_back(arithmetic, base);
  }
  return bases;
}

Outputs lrn(const Node& node, const Inputs& in) {
  const Expected& x = in.tensor(0);
  require(x.rank() >= 2, "X must have a batch axis and a channel axis, but has rank {}", x.rank());
  if (x.rank() == 2) node.allow_refusal("the input has no spatial axis");
  check_work(static_cast<Real>(x.size()) * std::min(node.at_least("size", 1), x.dim(1)));
  const Arithmetic arithmetic = node.arithmetic(x.type());
  const Number beta(arithmetic, node.attr<float>("beta"));
  Expected y(x.type(), x.shape());
  for (const NormalizationGroup& group : normalization_groups(x.shape(), {1})) {
    const std::vector<Number> lane = lane_of(arithmetic, x, group);
    const std::vector<Number> bases = lrn_bases(node, arithmetic, lane);
    for (size_t c = 0; c < group.size(); ++c) y.set(group[c], lane[c] / pow(bases[c], beta));
  }
  return {y};
}

constexpr Rule kNormKeepsShape{"The output has the type and shape of the input."};

const DefineOperators kNorms({
    {.name = "LpNormalization",
     .versions = {1, 22},
     .evaluate = lp_normalization,
     .shape_rule = kNormKeepsShape,
     .value_rule =
         {"LpNormalization divides by the L1 or L2 norm along `axis`, and gives 0 where that norm is 0."}},
    {.name = "LRN",
     .versions = {1, 13},
     .evaluate = lrn,
     .shape_rule = kNormKeepsShape,
     .value_rule = {"LRN gives X / (bias + alpha / size * square_sum) ^ beta, summing the channels from c - "
                    "floor((size - 1) / 2) to c + ceil((size - 1) / 2)."}},
});

}  // namespace
}  // namespace opcert
