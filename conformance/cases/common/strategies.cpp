#include "conformance/cases/common/strategies.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace opcert {
namespace {

Axis spell(Draft& draft, int64_t index, int64_t rank, int64_t negatives_from) {
  return {index, draft.version() >= negatives_from ? draft.spelled_axis(index, rank) : index};
}

}  // namespace

Axis any_axis(Draft& draft, int64_t rank, int64_t negatives_from) {
  return spell(draft, draft.between("axis", 0, rank - 1), rank, negatives_from);
}

int64_t axis_attribute(Draft& draft, int64_t rank, int64_t negatives_from) {
  draft.suggest_wrong_value("axis", rank);
  draft.suggest_wrong_value("axis", -rank - 1);
  if (const auto& fallback = draft.schema().attribute("axis")->default_value) {
    const int64_t axis = std::get<int64_t>(*fallback);
    if (-rank <= axis && axis < rank && draft.one_in("default axis", 4)) return axis < 0 ? axis + rank : axis;
  }
  const Axis axis = any_axis(draft, rank, negatives_from);
  draft.attribute("axis", axis.spelled);
  return axis.index;
}

std::vector<int64_t> permutation(Draft& draft, int64_t count, std::string_view label) {
  std::vector<int64_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (int64_t i = 0; i + 1 < count; ++i) std::swap(order[i], order[draft.between(label, i, count - 1)]);
  return order;
}

std::vector<Axis> some_axes(Draft& draft, int64_t rank, int64_t count, int64_t negatives_from) {
  const std::vector<int64_t> order = permutation(draft, rank);
  std::vector<Axis> axes(count);
  for (int64_t i = 0; i < count; ++i) axes[i] = spell(draft, order.at(i), rank, negatives_from);
  return axes;
}

std::vector<int64_t> spellings(const std::vector<Axis>& axes) {
  std::vector<int64_t> spelled(axes.size());
  std::ranges::transform(axes, spelled.begin(), &Axis::spelled);
  return spelled;
}

Tensor indices_into(Draft& draft, ElementType type, const Shape& shape, int64_t length, bool negatives) {
  Tensor indices(type, shape);
  negatives = negatives && !draft.one_in("no negative indices", 3);
  Random random = draft.random("indices");
  for (int64_t i = 0; i < indices.size(); ++i) {
    const uint64_t kind = random.below(6);
    const int64_t index = kind == 0 ? 0 : kind == 1 ? length - 1 : random.between(0, length - 1);
    indices.set_integer(i, negatives && random.below(2) == 1 ? index - length : index);
  }
  return indices;
}

int64_t slice_bound(Draft& draft, std::string_view label, int64_t length, ElementType type) {
  const std::string name(label);
  if (!draft.one_in(name + " is extreme", 4)) return draft.between(label, 0, 2 * length + 4) - length - 2;
  const auto highest = static_cast<int64_t>(highest_of(type));
  // The last two turn small when a port narrows them to 32 bits.
  const int64_t wraps = std::min(highest, (int64_t{1} << 32) + 1);
  return draft.pick<int64_t>(name + " extreme",
                             {highest, -highest - 1, -highest, INT32_MAX, INT32_MIN, wraps, -wraps});
}

int64_t contraction_length(Draft& draft) {
  if (draft.is(Theme::empty) && draft.one_in("no terms", 2)) return 0;
  if (draft.is(Theme::tails) && !draft.one_in("few terms", 3)) return draft.tail_length();
  if (draft.is(Theme::exact) && draft.one_in("many terms", 2)) return draft.between("terms", 17, 600);
  return draft.between("terms", 1, 6);
}

Shape shape_broadcastable_to(Draft& draft, const Shape& full) {
  Shape shape = full;
  if (!draft.one_in("broadcasts", 2)) return shape;
  for (int64_t& dim : shape) {
    if (draft.one_in("stretched axis", 2)) dim = 1;
  }
  shape.erase(shape.begin(), shape.begin() + draft.between("missing axes", 0, std::ssize(shape)));
  return shape;
}

bool gives_input(Draft& draft, std::string_view label) {
  if (draft.one_in(std::string(label) + " is given", 2)) return true;
  draft.omit_input();
  return false;
}

void trim_omitted_inputs(Draft& draft) {
  std::vector<std::string>& names = draft.node().inputs;
  if (names.empty() || !names.back().empty() || draft.one_in("named as omitted", 4)) return;
  while (!names.empty() && names.back().empty()) names.pop_back();
}

Tensor uniform(Draft& draft, std::string_view label, ElementType type, const Shape& shape, Real lowest,
               Real highest) {
  Tensor tensor(type, shape);
  Random random = draft.random(label);
  for (int64_t i = 0; i < tensor.size(); ++i) {
    const Real value = lowest + random.unit() * (highest - lowest);
    tensor.set_real(i, is_float(type) ? value : std::floor(value));
  }
  return tensor;
}

}  // namespace opcert
