#include <algorithm>

#include "conformance/cases/common/strategies.h"
#include "conformance/cases/indexing/indices.h"

namespace opcert {
namespace {

void non_zero(Draft& draft) {
  const Shape shape = indexed_data_shape(draft, 0, 4);
  Tensor data = draft.distinct(shape);
  Tensor zeros(draft.type(), {2});
  if (!is_integer(draft.type()) && draft.type() != ElementType::string) zeros.set_real(1, -0.0L);
  const uint64_t zeros_in_four =
      draft.is(Theme::empty) ? 4 : draft.pick<uint64_t>("zeros in four", {2, 1, 3, 0});
  Random random = draft.random("zeros");
  for (int64_t i = 0; i < data.size(); ++i) {
    if (random.below(4) < zeros_in_four) data.set_raw(i, zeros.raw(random.between(0, 1)));
  }
  draft.input(data);
  draft.leave_output_lengths_open();
}

// The few values that make up the data.
Tensor palette(Draft& draft) {
  const ElementType type = draft.type();
  const int64_t count = draft.between("values", 2, draft.is(Theme::tails) ? 24 : 4);
  Tensor values = draft.distinct({count});
  if (!draft.is(Theme::special) || !draft.one_in("near twins", 2)) return values;
  // Two that are equal but look different, or that differ in their last bit only.
  if (is_float(type)) {
    values.set_real(0, 0);
    values.set_real(1, -0.0L);
  } else if (is_integer(type)) {
    values.set_integer(1, values.integer(0) ^ 1);
  } else if (type == ElementType::string) {
    values.set_raw(1, std::string(values.raw(0)) + "a");
  }
  return values;
}

void unique(Draft& draft) {
  const Shape shape = draft.shape(0, 3);
  const Tensor values = palette(draft);
  Random random = draft.random("arrangement");
  Tensor data(draft.type(), shape);
  for (int64_t i = 0; i < data.size(); ++i) data.set_raw(i, values.raw(random.between(0, values.size() - 1)));
  if (!shape.empty() && draft.one_in("has an axis", 2)) {
    const int64_t axis = axis_attribute(draft, std::ssize(shape));
    // Half of the slices repeat an earlier one.
    std::vector<int64_t> originals(shape[axis]);
    for (int64_t i = 0; i < shape[axis]; ++i) originals[i] = random.below(2) == 0 ? i : random.between(0, i);
    for_each_index(shape, [&](Index at, int64_t offset) {
      at[axis] = originals[at[axis]];
      data.set_raw(offset, std::string(data.raw(offset_of(at, shape))));
    });
  }
  draft.optional_flag("sorted");
  draft.input(data);
  for (int64_t left = draft.pick<int64_t>("further outputs", {0, 3, 3, 1, 2, 3}); left > 0; --left) {
    if (left > 1 && draft.one_in("output is skipped", 4)) {
      draft.omit_output();
    } else {
      draft.output();
    }
  }
  draft.leave_output_lengths_open();
}

const DefineGenerators kSearching({
    {.name = "NonZero", .themes = kCoreThemes, .generate = non_zero},
    {.name = "Unique",
     .themes = {Theme::empty, Theme::tails, Theme::special},
     .weight = 3,
     .generate = unique},
});

}  // namespace
}  // namespace opcert
