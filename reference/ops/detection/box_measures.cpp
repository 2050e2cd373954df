#include "reference/ops/detection/box_measures.h"

#include <numbers>

#include "reference/accuracy/derived_functions.h"
#include "reference/values/errors.h"

namespace opcert {
namespace {

constexpr Real kLargestGuard = 1e-6L;

// Rounding to the nearest at most doubles what is added.
Number guarded(const Number& number) {
  Bounded range = number.range();
  if (range.has_numbers()) range.high += 2 * kLargestGuard;
  return {number.arithmetic(), range};
}

Number as_coordinate(const Number& number) {
  const Arithmetic& arithmetic = number.arithmetic();
  Bounded range = number.range();
  if (!range.is_finite()) return number;
  const Real step = arithmetic.coordinates(arithmetic.type()).ulp(range.magnitude());
  range.low -= step;
  range.high += step;
  return {arithmetic, range};
}

BoxSide side_between(const Number& low, const Number& high) { return {low, high, high - low}; }

// Negative where there is a gap.
Number common_length(const BoxSide& a, const BoxSide& b) { return min(a.high, b.high) - max(a.low, b.low); }
Number enclosing_length(const BoxSide& a, const BoxSide& b) {
  return max(a.high, b.high) - min(a.low, b.low);
}
Number positive_part(const Number& a) { return max(a, Number(a.arithmetic(), 0)); }

BoxAreas guarded_areas(const MeasuredBox& box, const MeasuredBox& truth) {
  const auto area = [](const MeasuredBox& of) { return guarded(of.x.length) * guarded(of.y.length); };
  return {area(box), area(truth),
          positive_part(common_length(box.x, truth.x)) * positive_part(common_length(box.y, truth.y))};
}

Number twice_centre_distance(const BoxSide& a, const BoxSide& b) {
  const Number ends = b.low + b.high;
  return either(ends - (a.low + a.high), ends - a.low - a.high);
}

}  // namespace

bool MeasuredBox::is_proper() const {
  const auto is_positive = [](const Bounded& length) { return length.is_finite() && length.low > 0; };
  return is_positive(x.length) && is_positive(y.length);
}

std::vector<MeasuredBox> measured_boxes(std::string_view name, const Expected& tensor, BoxLayout layout,
                                        const Arithmetic& arithmetic) {
  const bool in_rows = layout == BoxLayout::rows_of_corners;
  require(tensor.rank() == 2 && tensor.dim(in_rows ? 1 : 0) == 4, "input '{}' must be {}, not {}", name,
          in_rows ? "[N, 4]" : "[4, N]", to_text(tensor.shape()));
  const int64_t count = tensor.size() / 4;
  const std::vector<Number> numbers = numbers_of(tensor, arithmetic);
  std::vector<MeasuredBox> boxes;
  for (int64_t i = 0; i < count; ++i) {
    const auto entry = [&](int64_t k) { return as_coordinate(numbers[in_rows ? 4 * i + k : k * count + i]); };
    const auto side = [&](int64_t axis) {
      if (layout != BoxLayout::columns_of_centres) return side_between(entry(axis), entry(axis + 2));
      const Number half = entry(axis + 2) * 0.5L;
      return side_between(entry(axis) - half, entry(axis) + half);
    };
    boxes.push_back({side(0), side(1)});
  }
  return boxes;
}

BoxAreas areas_with_margins(const MeasuredBox& box, const MeasuredBox& truth, Real margin,
                            Real overlap_margin) {
  const auto area = [&](const MeasuredBox& of) { return (of.x.length + margin) * (of.y.length + margin); };
  const auto common = [&](const BoxSide& a, const BoxSide& b) {
    return positive_part(common_length(a, b) + overlap_margin);
  };
  return {area(box), area(truth), common(box.x, truth.x) * common(box.y, truth.y)};
}

Number intersection_over_union(const MeasuredBox& box, const MeasuredBox& truth) {
  const BoxAreas areas = guarded_areas(box, truth);
  return areas.shared / guarded(areas.united());
}

Number intersection_over_truth(const MeasuredBox& box, const MeasuredBox& truth) {
  const BoxAreas areas = guarded_areas(box, truth);
  return areas.shared / guarded(areas.truth);
}

Number generalized_iou(const MeasuredBox& box, const MeasuredBox& truth, const Number& ratio) {
  const Number united = guarded(guarded_areas(box, truth).united());
  const Number enclosing = guarded(enclosing_length(box.x, truth.x) * enclosing_length(box.y, truth.y));
  return either(ratio - (enclosing - united) / enclosing, ratio - 1 + united / enclosing);
}

Number distance_iou(const MeasuredBox& box, const MeasuredBox& truth, const Number& ratio) {
  const Number apart =
      square(twice_centre_distance(box.x, truth.x)) + square(twice_centre_distance(box.y, truth.y));
  const Number diagonal = square(enclosing_length(box.x, truth.x)) + square(enclosing_length(box.y, truth.y));
  return ratio - apart * 0.25L / guarded(diagonal);
}

Number aspect_difference(const MeasuredBox& box, const MeasuredBox& truth) {
  const auto angle = [](const MeasuredBox& of) {
    const Number aspect = guarded(of.x.length) / guarded(of.y.length);
    return Number(aspect.arithmetic(), apply(aspect.arithmetic(), DerivedFunction::atan, aspect.range()));
  };
  return angle(truth) - angle(box);
}

Number complete_iou(const MeasuredBox& box, const MeasuredBox& truth, const Number& ratio) {
  constexpr Real kPi = std::numbers::pi_v<Real>;
  const Number v = square(aspect_difference(box, truth)) * (4 / (kPi * kPi));
  const Number divisor = guarded(either(1 - ratio + v, v - ratio + 1));
  Bounded penalty = either(v / divisor * v, square(v) / divisor);
  // Equal boxes give 0 / 0, which leaves the bound open. The limit is 0.
  if (v.value() == 0) penalty.value = 0;
  return distance_iou(box, truth, ratio) - Number(v.arithmetic(), penalty);
}

}  // namespace opcert
