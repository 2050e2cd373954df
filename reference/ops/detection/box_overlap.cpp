#include "reference/ops/detection/box_overlap.h"

#include <algorithm>
#include <cmath>

#include "reference/values/errors.h"

namespace opcert {
namespace {

const FloatFormat& single() { return float_format(ElementType::float32); }

// With both sides lengthened by `margin`.
Real area_of(Real height, Real width, Real margin) {
  return std::max<Real>(height + margin, 0) * std::max<Real>(width + margin, 0);
}

Real area_of(const OverlapBox& box, Real margin) {
  return area_of(box.high[0] - box.low[0], box.high[1] - box.low[1], margin);
}

}  // namespace

OverlapBox overlap_box(const Tensor& boxes, int64_t index, bool by_centre) {
  OverlapBox box{.quantum = kInfinity};
  Real largest = 0;
  for (const int64_t axis : {0, 1}) {
    const Real first = boxes.real(4 * index + axis);
    const Real second = boxes.real(4 * index + axis + 2);
    if (!std::isfinite(first + second) || (by_centre && second < 0)) {
      raise<NoExpectation>("a box is not finite, or has a negative size");
    }
    box.low[axis] = by_centre ? first - second / 2 : std::min(first, second);
    box.high[axis] = by_centre ? first + second / 2 : std::max(first, second);
    box.quantum = std::min({box.quantum, quantum(first), quantum(by_centre ? second / 2 : second)});
    largest = std::max({largest, -box.low[axis], box.high[axis]});
  }
  const Real rounding = single().epsilon() * largest;
  box.doubt = by_centre && rounding > box.quantum ? rounding : 0;
  // A subnormal corner may be flushed.
  if (box.quantum < single().smallest_normal()) box.doubt += single().smallest_normal();
  return box;
}

Excess overlap_excess(const OverlapBox& a, const OverlapBox& b, Real threshold) {
  const Real height = std::min(a.high[0], b.high[0]) - std::max(a.low[0], b.low[0]);
  const Real width = std::min(a.high[1], b.high[1]) - std::max(a.low[1], b.low[1]);
  const Real doubt = 2 * std::max(a.doubt, b.doubt);
  const Real shared = area_of(height, width, 0);
  const Real both = area_of(a, 0) + area_of(b, 0);
  const bool truly = shared > threshold * (both - shared);

  const Real most_shared = area_of(height, width, doubt);
  const Real least_both = area_of(a, -doubt) + area_of(b, -doubt);
  const Real normal = single().smallest_normal();
  // The ratio may be 0 / 0, or an area may overflow.
  if (least_both < normal || both > single().largest()) return {truly, true, false};
  if (most_shared == 0) return {};
  const Real step = std::min(a.quantum, b.quantum);
  const bool exact = doubt == 0 && both * single().epsilon() <= step * step && step * step >= normal;
  if (exact && shared == threshold * (both - shared)) return {};

  // Nine roundings, some of them magnified by the subtraction in the union.
  const Real growth = 16 * single().epsilon();
  const Real least_shared = std::max<Real>(area_of(height, width, -doubt) - normal, 0);
  const Real most_both = area_of(a, doubt) + area_of(b, doubt);
  return {.truly = truly,
          .possibly = truly || most_shared * (1 + growth) >
                                   (threshold - normal) * (least_both - most_shared - 2 * normal),
          .surely = truly && least_shared * (1 - growth) > (threshold + normal) * (most_both - least_shared)};
}

}  // namespace opcert
