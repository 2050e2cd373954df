#include <algorithm>
#include <cmath>

#include "reference/accuracy/number.h"
#include "reference/ops/common/rearrange.h"

namespace opcert {
namespace {

// Of the subtraction, two conversions and the division that give the length, with room to spare.
constexpr Real kRoundingsOfLength = 8;

// Real holds every value of every type that Range takes.
struct Progression {
  Real start;
  Real limit;
  Real delta;
};

// ONNX's function body subtracts in the working type and divides in float, and others do all in double.
bool length_depends_on_precision(const Progression& range, ElementType working) {
  const Real span = range.limit - range.start;
  const Real steps = span / range.delta;
  const FloatFormat& single = float_format(ElementType::float32);
  const FloatFormat& format = is_float(working) ? float_format(working) : single;
  if (!is_float(working) && (span < lowest_of(working) || span > highest_of(working))) return true;
  if (steps <= 0) return false;

  const Real smallest = std::max(format.smallest_normal(), single.smallest_normal());
  const Real largest = std::min(format.largest(), single.largest());
  for (const Real size : {std::fabs(span), std::fabs(range.delta), steps}) {
    if (size < smallest || size > largest) return true;
  }
  const auto is_held = [&](Real value) { return format.holds(value) && single.holds(value); };
  const Real nearest = std::round(steps);
  const bool subtracts_exactly = span + range.start == range.limit && range.limit - span == range.start;
  if (subtracts_exactly && is_held(span) && is_held(range.delta) && is_held(nearest) &&
      nearest * range.delta == span)
    return false;
  return std::fabs(steps - nearest) <=
         kRoundingsOfLength * std::max(format.epsilon(), single.epsilon()) * steps;
}

int64_t length_of(const Progression& range) {
  const Real steps = std::ceil((range.limit - range.start) / range.delta);
  return static_cast<int64_t>(std::clamp<Real>(steps, 0, kMaxElements + 1));
}

ElementType working_type(const Node& node, ElementType type) {
  if (!is_float(type) || bits_of(type) != 16) return type;
  const ElementType stash = node.type_attr("stash_type");
  if (!is_float(stash) || bits_of(stash) < 16)
    raise<NoExpectation>("nothing says how to compute in {}", stash);
  if (stash != ElementType::float32) node.allow_refusal("only a 'stash_type' of float is described");
  return stash;
}

// The text multiplies, and the function body keeps adding.
void fill_floats(const Node& node, const Progression& range, ElementType working, Expected& result) {
  const Arithmetic stored = node.arithmetic(result.type());
  const Arithmetic arithmetic = node.arithmetic(working);
  const Number start(arithmetic, range.start);
  const Number delta(arithmetic, range.delta);
  Number running = start;
  for (int64_t i = 0; i < result.size(); ++i) {
    const Number element = either(start + delta * static_cast<Real>(i), running);
    result.set(i, working == result.type() ? element : element.as(stored));
    running = running + delta;
  }
}

Outputs progression(const Node& node, const Inputs& in) {
  const auto scalar = [&](size_t i) {
    require_lone_element(node, in.tensor(i), node.schema().inputs[i].name);
    return in.exact(i).real(0);
  };
  const Progression range{scalar(0), scalar(1), scalar(2)};
  const ElementType type = in.tensor(0).type();
  const ElementType working = working_type(node, type);
  if (range.delta == 0 || !std::isfinite(range.start + range.limit + range.delta))
    raise<NoExpectation>("a delta of 0, or an input that is not finite, leaves the length undefined");
  if (length_depends_on_precision(range, working))
    node.mark_unfair("the length depends on the precision in which it is computed");

  Expected result(type, {length_of(range)});
  if (is_float(type)) {
    fill_floats(node, range, working, result);
  } else {
    for (int64_t i = 0; i < result.size(); ++i)
      result.set_integer(i, static_cast<Integer>(range.start) + i * static_cast<Integer>(range.delta));
  }
  return {result};
}

const DefineOperator kRange({
    .name = "Range",
    .versions = {11, 27},
    .evaluate = progression,
    .shape_rule = {"Range has max(ceil((limit - start) / delta), 0) elements of its inputs' type."},
    .value_rule = {"Element i of Range is start + i * delta: exact for integers, and computed in stash_type "
                   "for 16-bit floats."},
});

}  // namespace
}  // namespace opcert
