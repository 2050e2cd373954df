#include <algorithm>

#include "conformance/cases/common/broadcasting.h"
#include "conformance/cases/common/strategies.h"

namespace opcert {
namespace {

void transpose(Draft& draft) {
  // Below rank 3, every permutation is its own inverse.
  const int64_t lowest_rank = draft.one_in("any rank", 2) ? 0 : 3;
  Shape shape = draft.shape(lowest_rank, draft.is(Theme::tails) ? 3 : 6);
  const int64_t rank = std::ssize(shape);
  // A kernel that transposes tiles has a tail on two axes.
  if (draft.is(Theme::tails) && element_count(shape) <= 70 && draft.one_in("two long axes", 2))
    *std::ranges::min_element(shape) = draft.pick<int64_t>("second length", {9, 8, 17, 33});
  if (rank > 0 && !draft.one_in("default order", 4)) draft.attribute("perm", permutation(draft, rank));
  draft.input(draft.distinct(shape));
}

void tile(Draft& draft) {
  Shape shape = draft.shape(0, 4);
  std::vector<int64_t> repeats(shape.size());
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    repeats[axis] = draft.pick<int64_t>("repeats", {1, 2, 1, 3});
    if (shape[axis] == 0 && draft.one_in("no repeats", 2)) std::swap(shape[axis], repeats[axis]);
    if (draft.is(Theme::large)) shape[axis] = shape[axis] / repeats[axis] + 1;
  }
  draft.input(draft.distinct(shape));
  draft.setting(Tensor::list(ElementType::int64, repeats));
}

void expand(Draft& draft) {
  const auto [shape, requested] = broadcast_pair(draft);
  draft.input(draft.distinct(shape));
  draft.setting(Tensor::list(ElementType::int64, requested));
}

// N, and the numbers of channels, rows and columns of blocks.
std::pair<Shape, int64_t> blocks(Draft& draft) {
  Shape shape = draft.shape(4, 4);
  const int64_t block = draft.is(Theme::tails) ? 2 : draft.pick<int64_t>("blocksize", {2, 3, 1, 2, 4});
  draft.attribute("blocksize", block);
  if (draft.is(Theme::large))
    return {{shape[0], shape[1], shape[2] / block + 1, shape[3] / block + 1}, block};
  shape[0] = std::min<int64_t>(shape[0], 2);
  return {shape, block};
}

void depth_to_space(Draft& draft) {
  auto [shape, block] = blocks(draft);
  if (draft.knows("mode")) draft.optional_attribute<std::string>("mode", {"DCR", "CRD"});
  shape[1] *= block * block;
  draft.input(draft.distinct(shape));
}

void space_to_depth(Draft& draft) {
  auto [shape, block] = blocks(draft);
  shape[2] *= block;
  shape[3] *= block;
  draft.input(draft.distinct(shape));
}

void reverse_sequence(Draft& draft) {
  const Shape shape = draft.shape(2, 4);
  const int64_t time_axis = draft.between("time axis", 0, 1);
  draft.attribute_or_default("time_axis", time_axis);
  draft.attribute_or_default("batch_axis", 1 - time_axis);
  draft.input(draft.distinct(shape));
  const int64_t steps = shape[time_axis];
  std::vector<int64_t> lengths(shape[1 - time_axis]);
  Random random = draft.random("lengths");
  for (int64_t& length : lengths) length = random.below(4) == 0 ? steps : random.between(0, steps);
  draft.setting(Tensor::list(ElementType::int64, lengths));
}

const DefineGenerators kPermuting({
    {.name = "Transpose", .themes = kCoreThemes, .generate = transpose},
    {.name = "Tile", .themes = kCoreThemes, .generate = tile},
    {.name = "Expand", .themes = kCoreThemes, .generate = expand},
    {.name = "DepthToSpace", .themes = kCoreThemes, .generate = depth_to_space},
    {.name = "SpaceToDepth", .themes = kCoreThemes, .generate = space_to_depth},
    {.name = "ReverseSequence", .themes = kCoreThemes, .generate = reverse_sequence},
});

}  // namespace
}  // namespace opcert
