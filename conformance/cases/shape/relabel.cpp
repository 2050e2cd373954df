#include <algorithm>

#include "conformance/cases/common/strategies.h"

namespace opcert {
namespace {

void flatten(Draft& draft) {
  const Shape shape = draft.shape(0, 5);
  const int64_t rank = std::ssize(shape);
  if (rank == 0 || !draft.one_in("default axis", 4)) {
    const int64_t axis = draft.between("axis", 0, rank);
    draft.attribute("axis", draft.version() >= 11 && axis < rank ? draft.spelled_axis(axis, rank) : axis);
  }
  draft.suggest_wrong_value("axis", rank + 1);
  draft.suggest_wrong_value("axis", -rank - 1);
  draft.input(draft.distinct(shape));
}

// Now and then none, where the list is an input.
int64_t axis_count(Draft& draft) {
  return !draft.knows("axes") && draft.one_in("no axes", 12) ? 0 : draft.between("axes", 1, 3);
}

void give_axes(Draft& draft, const std::vector<Axis>& axes) {
  if (draft.knows("axes")) {
    draft.attribute("axes", spellings(axes));
  } else {
    draft.setting(Tensor::list(ElementType::int64, spellings(axes)));
  }
}

void squeeze(Draft& draft) {
  const Shape kept = draft.shape(0, 3);
  const int64_t count = axis_count(draft);
  std::vector<Axis> axes = some_axes(draft, std::ssize(kept) + count, count);
  // ONNX's checker takes the first version's list to be ascending.
  if (draft.version() < 11) std::ranges::sort(axes, {}, &Axis::index);
  Shape shape(kept.size() + count, -1);
  for (const Axis axis : axes) shape[axis.index] = 1;
  auto next = kept.begin();
  for (int64_t& dim : shape) {
    if (dim != -1) continue;
    dim = *next++;
    // Only an unlisted 1 shows that the list was read.
    if (dim != 0 && draft.one_in("unlisted 1", 3)) dim = 1;
  }
  draft.input(draft.distinct(shape));
  if (!draft.one_in("axes are omitted", 4)) {
    give_axes(draft, axes);
  } else if (!draft.knows("axes") && draft.one_in("named as omitted", 4)) {
    draft.omit_input();
  }
}

void unsqueeze(Draft& draft) {
  const Shape shape = draft.shape(0, 3);
  draft.input(draft.distinct(shape));
  const int64_t count = axis_count(draft);
  give_axes(draft, some_axes(draft, std::ssize(shape) + count, count));
}

// Shape and Size.
void measure(Draft& draft) {
  const Shape shape = draft.shape(0, 5);
  draft.input(make_tensor(draft.type(), shape, Fill::counting, 0));
  for (const std::string name : {"start", "end"}) {
    if (draft.knows(name) && draft.one_in(name + " is given", 2))
      draft.attribute(name, slice_bound(draft, name, std::ssize(shape), ElementType::int64));
  }
}

const DefineGenerators kRelabelling({
    {.name = "Flatten", .themes = {Theme::empty, Theme::special}, .generate = flatten},
    {.name = "Squeeze", .themes = {Theme::empty, Theme::special}, .generate = squeeze},
    {.name = "Unsqueeze", .themes = {Theme::empty, Theme::special}, .generate = unsqueeze},
    {.name = "Shape", .themes = {Theme::empty}, .generate = measure},
    {.name = "Size", .themes = {Theme::empty}, .generate = measure},
});

}  // namespace
}  // namespace opcert
