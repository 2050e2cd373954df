#include "reference/ops/common/axes.h"
#include "reference/ops/common/lanes.h"
#include "reference/ops/common/totals.h"

namespace opcert::reduction {
namespace {

template <class Running, void (Running::*take)(const Bounded&)>
Outputs accumulate(const Node& node, const Inputs& in) {
  const Expected& x = in.tensor(0);
  const Tensor& axis = in.exact(1);
  require(axis.rank() == 0, "input 'axis' must be 0-D, not {}", to_text(axis.shape()));
  const Lanes lanes(x.shape(), {normalize_axis(axis.integers()[0], x.rank())});
  const bool exclusive = node.flag("exclusive");
  const bool reverse = node.flag("reverse");

  const NumberSystem system(node, x.type());
  Expected y(x.type(), x.shape());
  for (int64_t lane = 0; lane < lanes.count(); ++lane) {
    Running running(system);
    for (int64_t step = 0; step < lanes.length(); ++step) {
      const int64_t offset = lanes.offset(lane, reverse ? lanes.length() - 1 - step : step);
      if (exclusive) y.set(offset, running.result());
      (running.*take)(x.number(offset));
      if (!exclusive) y.set(offset, running.result());
    }
  }
  return {y};
}

const DefineOperator kCumSum({
    .name = "CumSum",
    .versions = {11, 14},
    .evaluate = accumulate<Total, &Total::add>,
    .shape_rule = {"CumSum keeps the type and the shape of its input."},
    .value_rule =
        {"CumSum adds the elements up to each position, from the end if reverse=1, and without the position "
         "itself if exclusive=1."},
});

const DefineOperator kCumProd({
    .name = "CumProd",
    .versions = {26},
    .evaluate = accumulate<Product, &Product::multiply>,
    .shape_rule = {"CumProd keeps the type and the shape of its input."},
    .value_rule =
        {"CumProd multiplies the elements up to each position, from the end if reverse=1, and without the "
         "position itself if exclusive=1."},
});

}  // namespace
}  // namespace opcert::reduction
