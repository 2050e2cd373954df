#include "reference/ops/common/interval_order.h"
#include "reference/ops/common/lanes.h"
#include "reference/ops/common/totals.h"
#include "reference/ops/vision/definition.h"

namespace opcert::vision {
namespace {

using Lane = std::vector<Bounded>;

Bounded sum_of(const Node& node, ElementType type, const Lane& lane) {
  const NumberSystem system(node, type);
  Total total(system);
  for (const Bounded& x : lane) total.add(x);
  return total.result();
}

Bounded mean_of(const Node& node, ElementType type, const Lane& lane) {
  const Arithmetic arithmetic = node.arithmetic(is_float(type) ? type : ElementType::float32);
  Sum sum(arithmetic);
  Real total = 0;
  Real most = 0;
  for (const Bounded& x : lane) {
    sum.add(x);
    total += x.value;
    most += x.high;
  }
  const auto count = static_cast<Real>(lane.size());
  const Bounded mean = sum.times(1 / count);
  if (is_float(type)) return mean;
  // A byte is rounded either way, or truncated from a float that falls just short.
  return {.value = std::floor(total / count),
          .low = std::floor(std::max<Real>(mean.low, 0)),
          .high = std::ceil(most / count)};
}

template <Bounded (PortOrder::*kChoice)(const Bounded&, const Bounded&) const>
Bounded extreme_of(const Node& node, ElementType type, const Lane& lane) {
  const PortOrder order(node, type);
  Bounded best = lane[0];
  for (const Bounded& x : lane) best = (order.*kChoice)(best, x);
  return best;
}

Outputs reduce_image(const Node& node, const Inputs& in) {
  const Expected& image = in.tensor(0);
  require(image.rank() == 2 || image.shape().back() <= 4, "there must be 1 to 4 channels, not {}",
          image.shape().back());
  const int64_t axis = height_axis(image) + (node.one_of("dim", {"height", "width"}) == "width" ? 1 : 0);
  const std::string& operation = node.one_of("operation", {"sum", "mean", "max", "min"});
  const auto formula = operation == "sum"    ? sum_of
                       : operation == "mean" ? mean_of
                       : operation == "max"  ? extreme_of<&PortOrder::larger>
                                             : extreme_of<&PortOrder::smaller>;
  const Lanes lanes(image.shape(), {axis});
  Expected result(image.type(), reduced_shape(image.shape(), {axis}, false));
  for (int64_t i = 0; i < lanes.count(); ++i) {
    const Lane lane = lanes.numbers(image, i);
    result.set(i, formula(node, image.type(), lane));
    if (!std::ranges::all_of(lane, &Bounded::is_finite) || is_ieee_result(result, i))
      result.set_rule(i, kFollowsIeee);
  }
  return {result};
}

const Define kReduce({Definition{
    .name = "Reduce",
    .attributes = {required("dim", AttributeType::string), required("operation", AttributeType::string)},
    .lowest_rank = 2,
    .evaluate = reduce_image,
    .shape_rule = {"Reduce keeps the type, and drops the height or the width."},
    .value_rule =
        {"Reduce gives the sum, the mean, the largest or the smallest along the height or the width; "
         "a mean of bytes may round either way."},
}});

}  // namespace
}  // namespace opcert::vision
