#include "conformance/cases/normalization/groups.h"

#include <algorithm>

#include "reference/ops/normalization/groups.h"

namespace opcert {
namespace {

constexpr int64_t kLargeElements = 40'000;

int64_t group_length(const Shape& shape, const std::vector<int64_t>& axes) {
  int64_t length = 1;
  for (const int64_t axis : axes) length *= shape[axis];
  return length;
}

Real magnitude(Draft& draft, int64_t length, ElementType steps) {
  if (steps == ElementType::float16) return 1;
  const Real small = draft.type() == ElementType::float16 ? 0x1p-8L : 0x1p-14L;
  // A lone element has no variance, so only a small one is sure to leave epsilon in place.
  if (length == 1) return small;
  return draft.pick<Real>("magnitude", {1, 1, 1, small, 0x1p-9L, 128});
}

void fill_evenly(Tensor& x, const NormalizationGroup& group, Real size, Random& random) {
  const Real spread = size * (1 + 3 * random.unit());
  const Real center = spread * (random.unit() - 0.5);
  for (const int64_t offset : group) x.set_real(offset, center + spread * (2 * random.unit() - 1));
}

// In bfloat16 the variance is bounded only if the mean is small, and one outlier makes the result telling.
void fill_with_outlier(Tensor& x, const NormalizationGroup& group, Real size, Random& random) {
  const Real outlier = size * (8 * random.unit() - 4);
  for (const int64_t offset : group) x.set_real(offset, outlier * (random.unit() - 1) / group.size());
  x.set_real(group[random.below(group.size())], outlier);
}

}  // namespace

Shape normalization_shape(Draft& draft, int64_t lowest_rank, int64_t highest_rank) {
  Shape shape = draft.shape(lowest_rank, highest_rank);
  while (element_count(shape) > kLargeElements) {
    int64_t& longest = *std::ranges::max_element(shape);
    longest -= 1 + longest / 8;
  }
  return shape;
}

void fit_group_length(Draft& draft, Shape& shape, const std::vector<int64_t>& axes, int64_t fewest,
                      int64_t most) {
  const int64_t count = element_count(shape);
  if (count == 0) return;
  while (group_length(shape, axes) > most) {
    int64_t& longest = shape[std::ranges::max(axes, {}, [&](int64_t axis) { return shape[axis]; })];
    longest = (longest + 1) / 2;
  }
  while (group_length(shape, axes) < fewest) ++shape[axes.back()];
  for (int64_t axis = 0; draft.is(Theme::large) && axis < std::ssize(shape); ++axis) {
    if (std::ranges::count(axes, axis) == 0)
      shape[axis] *= std::max<int64_t>(count / element_count(shape), 1);
  }
}

int64_t longest_telling_sum(ElementType type) {
  return type == ElementType::bfloat16 ? 8 : type == ElementType::float16 ? 40 : kLargeElements;
}

void fit_standardized_groups(Draft& draft, Shape& shape, const std::vector<int64_t>& axes,
                             ElementType steps) {
  const bool may_be_alone = draft.knows("epsilon") && draft.one_in("lone elements", 3);
  const int64_t fewest = bits_of(steps) == 16 ? 4 : may_be_alone ? 1 : 2;
  fit_group_length(draft, shape, axes, fewest, longest_telling_sum(steps));
}

Tensor standardized_data(Draft& draft, const Shape& shape, const std::vector<int64_t>& axes,
                         ElementType steps) {
  Tensor x(draft.type(), shape);
  const Real size = magnitude(draft, group_length(shape, axes), steps);
  Random random = draft.random("X");
  const std::vector<NormalizationGroup> groups = normalization_groups(shape, axes);
  for (const NormalizationGroup& group : groups)
    (steps == ElementType::bfloat16 ? fill_with_outlier : fill_evenly)(x, group, size, random);
  if (!draft.is(Theme::special)) return x;

  // Only in every third group, since many special values leave theirs open.
  const Tensor special = draft.filled("special", draft.type(), {std::ssize(groups)}, Fill::special);
  for (size_t i = 1; i < groups.size(); i += 3) {
    const bool constant = random.below(3) == 0;
    if (!constant) x.set_raw(groups[i][random.below(groups[i].size())], special.raw(i));
    for (size_t j = 0; constant && j < groups[i].size(); ++j) x.set_real(groups[i][j], 0);
  }
  return x;
}

void epsilon_attribute(Draft& draft) {
  if (!draft.one_in("default epsilon", 3))
    draft.attribute("epsilon", draft.pick("epsilon", {0.5F, 1e-3F, 3.0F, 1e-6F, 1e-12F, 0.0F}));
}

void sprinkle_value(Draft& draft, Tensor& tensor, Real value, uint64_t count) {
  Random random = draft.random("sprinkled");
  for (int64_t i = 0; i < tensor.size(); ++i) {
    if (random.below(count) == 0) tensor.set_real(i, value);
  }
}

}  // namespace opcert
