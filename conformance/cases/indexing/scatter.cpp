#include <algorithm>
#include <numeric>

#include "conformance/cases/common/strategies.h"
#include "conformance/cases/indexing/indices.h"

namespace opcert {
namespace {

std::string reduction_attribute(Draft& draft) {
  if (!draft.knows("reduction")) return "none";
  const TypeClass kind = class_of(draft.type());
  std::vector<std::string> names{"none"};
  if (kind != TypeClass::string) names.insert(names.end(), {"add", "mul"});
  if (draft.version() >= 18 && is_real(draft.type())) names.insert(names.end(), {"max", "min"});
  if (draft.version() < 18) draft.suggest_wrong_value("reduction", std::string("max"));
  return draft.optional_attribute("reduction", names);
}

// `count` different positions below `length`.
std::vector<int64_t> different_positions(Random& random, int64_t count, int64_t length) {
  std::vector<int64_t> positions(length);
  std::iota(positions.begin(), positions.end(), 0);
  for (int64_t i = 0; i < count; ++i) std::swap(positions[i], positions[random.between(i, length - 1)]);
  positions.resize(count);
  return positions;
}

// The data or the updates. Integers leave room for the result, yet need more bits than a double has.
Tensor scatter_operand(Draft& draft, const std::string& reduction, const Shape& shape, bool is_data) {
  const ElementType type = draft.type();
  const std::string_view label = is_data ? "data" : "updates";
  if (reduction != "add" && reduction != "mul") {
    // The data counts too, and would hide the updates.
    return is_data || draft.is(Theme::special) ? draft.distinct(shape)
                                               : draft.filled(label, type, shape, Fill::wide);
  }
  if (!is_integer(type)) {
    const bool whole = !is_float(type) || draft.one_in("whole numbers", 3);
    return draft.filled(label, type, shape,
                        whole                      ? Fill::small_whole
                        : draft.is(Theme::special) ? Fill::few_special
                                                   : Fill::ordinary);
  }
  if (!is_data) return uniform(draft, label, type, shape, is_signed_integer(type) ? -3 : 0, 4);
  Tensor data = draft.filled(label, type, shape, Fill::wide);
  const int64_t room = reduction == "add" ? 2 : 16;
  for (int64_t i = 0; i < data.size(); ++i) data.set_integer(i, data.integer(i) / room);
  return data;
}

// No two along the axis are the same.
Tensor different_indices(Draft& draft, ElementType type, const Shape& shape, int64_t axis, int64_t length) {
  Tensor indices(type, shape);
  const bool negatives = draft.version() >= 11 && !draft.one_in("no negative indices", 3);
  Random random = draft.random("indices");
  Shape lanes = shape;
  lanes[axis] = 1;
  for_each_index(lanes, [&](Index at, int64_t) {
    for (const int64_t position : different_positions(random, shape[axis], length)) {
      indices.set_integer(offset_of(at, shape),
                          negatives && random.below(2) == 1 ? position - length : position);
      ++at[axis];
    }
  });
  return indices;
}

void scatter_elements(Draft& draft) {
  const Shape shape = indexed_data_shape(draft, 1, 4);
  const int64_t axis = axis_attribute(draft, std::ssize(shape), 1);
  const std::string reduction = reduction_attribute(draft);
  const bool reduces = reduction != "none";
  const int64_t length = shape[axis];
  const int64_t longest = draft.is(Theme::large) ? length / 4 + 1 : reduces ? length + 2 : length;
  const Shape updated = element_indices_shape(draft, shape, axis, longest);
  const ElementType type = draft.type_for("Tind");
  draft.input(scatter_operand(draft, reduction, shape, true));
  if (!reduces) {
    draft.setting(different_indices(draft, type, updated, axis, length));
  } else if (length > 8) {
    // Favouring the ends of a long axis would pile up more updates there than a bound can judge.
    draft.setting(uniform(draft, "indices", type, updated, -length, length));
  } else {
    draft.setting(indices_into(draft, type, updated, length, true));
  }
  draft.input(scatter_operand(draft, reduction, updated, false));
}

void scatter_nd(Draft& draft) {
  const Shape shape = indexed_data_shape(draft, 1, 4);
  const std::string reduction = reduction_attribute(draft);
  const auto slice = shape.begin() + draft.between("coordinates", 1, std::ssize(shape));
  const Shape indexed(shape.begin(), slice);
  const int64_t slots = element_count(indexed);
  Shape arrangement = lookup_shape(draft, shape, slots);
  if (draft.is(Theme::large)) arrangement[0] = slots / 4 + 1;
  const int64_t most = reduction == "none" ? slots : 3 * slots;
  while (element_count(arrangement) > most) --*std::ranges::max_element(arrangement);

  Random random = draft.random("indices");
  std::vector<int64_t> positions(element_count(arrangement));
  if (reduction == "none") {
    positions = different_positions(random, std::ssize(positions), slots);
  } else {
    for (size_t i = 0; i < positions.size(); ++i)
      positions[i] =
          i > 0 && random.below(3) == 0 ? positions[random.below(i)] : random.between(0, slots - 1);
  }
  draft.input(scatter_operand(draft, reduction, shape, true));
  draft.setting(coordinate_tuples(draft, arrangement, indexed, positions));
  arrangement.insert(arrangement.end(), slice, shape.end());
  draft.input(scatter_operand(draft, reduction, arrangement, false));
}

void tensor_scatter(Draft& draft) {
  Shape shape = indexed_data_shape(draft, 2, 4);
  const int64_t rank = std::ssize(shape);
  const bool by_default = rank > 2 && draft.one_in("default axis", 3);
  const int64_t axis = by_default ? rank - 2 : draft.between("axis", 1, rank - 1);
  if (!by_default) draft.attribute("axis", draft.spelled_axis(axis, rank));
  for (const int64_t wrong : {int64_t{0}, -rank, rank}) draft.suggest_wrong_value("axis", wrong);
  const bool circular = draft.pick("circular", {false, true});
  draft.attribute_or_default("mode", std::string(circular ? "circular" : "linear"));
  draft.input(draft.distinct(shape));

  const int64_t capacity = shape[axis];
  const bool writes_nothing = capacity == 0 || (draft.is(Theme::empty) && element_count(shape) > 0);
  shape[axis] = writes_nothing ? 0 : draft.between("sequence length", 1, capacity);
  draft.input(scatter_operand(draft, "none", shape, false));
  if (draft.one_in("writes from the start", 4)) {
    draft.omit_input();
  } else {
    // A ring buffer's position keeps growing.
    const int64_t laps = circular && draft.is(Theme::special) ? int64_t{1} << 32 : 0;
    const int64_t last = circular ? 3 * capacity : capacity - shape[axis];
    draft.setting(uniform(draft, "write indices", ElementType::int64, {shape[0]}, laps, laps + last + 1));
  }
  trim_omitted_inputs(draft);
}

const DefineGenerators kScattering({
    {.name = "Scatter", .themes = kCoreThemes, .generate = scatter_elements},
    {.name = "ScatterElements", .themes = kCoreThemes, .weight = 2, .generate = scatter_elements},
    {.name = "ScatterND", .themes = kCoreThemes, .weight = 2, .generate = scatter_nd},
    {.name = "TensorScatter", .themes = kCoreThemes, .weight = 2, .generate = tensor_scatter},
});

}  // namespace
}  // namespace opcert
