#include <algorithm>
#include <array>

#include "conformance/cases/common/strategies.h"
#include "conformance/cases/indexing/indices.h"

namespace opcert {
namespace {

using enum ElementType;

void gather(Draft& draft) {
  const Shape shape = indexed_data_shape(draft, 1, 4);
  const int64_t axis = axis_attribute(draft, std::ssize(shape), 1);
  draft.input(draft.distinct(shape));
  const ElementType type = draft.type_for("Tind");
  draft.setting(
      indices_into(draft, type, lookup_shape(draft, shape, shape[axis]), shape[axis], draft.version() >= 11));
}

void gather_elements(Draft& draft) {
  const Shape shape = indexed_data_shape(draft, 1, 4);
  const int64_t axis = axis_attribute(draft, std::ssize(shape));
  draft.input(draft.distinct(shape));
  const ElementType type = draft.type_for("Tind");
  draft.setting(indices_into(draft, type, element_indices_shape(draft, shape, axis, shape[axis] + 2),
                             shape[axis], true));
}

void gather_nd(Draft& draft) {
  const Shape shape = indexed_data_shape(draft, 1, 4);
  const int64_t rank = std::ssize(shape);
  const int64_t batch_dims = draft.knows("batch_dims") ? draft.between("batch_dims", 0, rank - 1) : 0;
  if (draft.knows("batch_dims")) {
    draft.attribute_or_default("batch_dims", batch_dims);
    draft.suggest_wrong_value("batch_dims", rank);
  }
  const auto first = shape.begin() + batch_dims;
  const Shape indexed(first, first + draft.between("coordinates", 1, rank - batch_dims));
  const int64_t slots = element_count(indexed);
  Shape arrangement = lookup_shape(draft, shape, slots);
  arrangement.insert(arrangement.begin(), shape.begin(), first);
  draft.input(draft.distinct(shape));
  draft.setting(coordinate_tuples(draft, arrangement, indexed,
                                  indices_into(draft, int64, arrangement, slots, false).integers()));
}

void compress(Draft& draft) {
  const Shape shape = indexed_data_shape(draft, 1, 4);
  const bool flattens = draft.one_in("flattens", 3);
  int64_t length = flattens ? element_count(shape) : shape[axis_attribute(draft, std::ssize(shape))];
  if (length > 1 && draft.one_in("short condition", 3))
    length = draft.between("condition length", length / 2, length - 1);
  const bool selects_nothing = draft.is(Theme::empty) && element_count(shape) > 0;
  if (selects_nothing && draft.one_in("empty condition", 3)) length = 0;
  Tensor condition(boolean, {length});
  Random random = draft.random("condition");
  for (int64_t i = 0; i < length && !selects_nothing; ++i)
    condition.set_bits(i, random.below(3) == 0 ? 0 : 1);
  draft.input(draft.distinct(shape));
  draft.setting(condition);
  draft.leave_output_lengths_open();
}

// Out of range, but in range for a port that narrows it.
Real distant_index(ElementType type, bool negatives, Random& random) {
  const Real highest =
      is_float(type) ? std::min(float_format(type).largest(), 0x1p62L) : static_cast<Real>(highest_of(type));
  const Real size = std::min(highest, std::array{0x1p8L, 0x1p16L, 0x1p32L, highest}[random.below(4)]);
  return negatives && random.below(2) == 1 ? -size : size;
}

Tensor class_indices(Draft& draft, const Shape& shape, int64_t depth) {
  const ElementType type = draft.type();
  // Version 9 leaves these to convention, as every version does fractions.
  const bool negatives = (is_float(type) || is_signed_integer(type)) &&
                         (draft.version() >= 11 || draft.one_in("negative indices", 6));
  const bool fractions = is_float(type) && draft.one_in("fractional indices", 6);
  const bool strays = !draft.one_in("all in range", 3);
  Tensor indices(type, shape);
  Random random = draft.random("indices");
  for (int64_t i = 0; i < indices.size(); ++i) {
    Real index = random.between(negatives ? -depth : 0, depth - 1);
    if (fractions) index += index < 0 ? -0.75L : 0.75L;
    if (strays && random.below(4) == 0) index = negatives && random.below(2) == 1 ? -depth - 1 : depth;
    if (draft.is(Theme::special) && random.below(3) == 0) index = distant_index(type, negatives, random);
    indices.set_real(i, index);
  }
  return indices;
}

void one_hot(Draft& draft) {
  Shape shape = draft.shape(1, 3);
  const int64_t rank = std::ssize(shape);
  int64_t depth = draft.between("depth", 1, 6);
  if (draft.is(Theme::tails) && draft.one_in("many classes", 2)) {
    // Every type can hold this, and the indices just out of range.
    depth = std::min<int64_t>(draft.tail_length(), 126);
    for (int64_t& dim : shape) dim = std::min<int64_t>(dim, 3);
  }
  if (draft.is(Theme::large)) shape[0] = shape[0] / depth + 1;
  axis_attribute(draft, rank + 1);
  draft.input(class_indices(draft, shape, depth));
  // Runtimes have kernels for a few of the many combinations of types.
  const bool usual = !draft.one_in("any types", 3);
  const ElementType depth_type =
      usual ? draft.pick("usual depth", {draft.type(), int64}) : draft.type_for("T2");
  const ElementType value_type = usual ? draft.pick("usual values", {float32, int64}) : draft.type_for("T3");
  draft.setting(
      Tensor::list(depth_type, {depth}).reshaped(draft.one_in("depth is a list", 3) ? Shape{1} : Shape{}));
  draft.setting(draft.distinct(value_type, {2}));
}

const DefineGenerators kGathering({
    {.name = "Gather", .themes = kCoreThemes, .weight = 2, .generate = gather},
    {.name = "GatherElements", .themes = kCoreThemes, .weight = 2, .generate = gather_elements},
    {.name = "GatherND", .themes = kCoreThemes, .weight = 2, .generate = gather_nd},
    {.name = "Compress", .themes = kCoreThemes, .generate = compress},
    {.name = "OneHot", .themes = kCoreThemes, .weight = 3, .generate = one_hot},
});

}  // namespace
}  // namespace opcert
