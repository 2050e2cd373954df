#include "conformance/cases/draft.h"

namespace opcert {
namespace {

std::vector<int64_t> chunk_lengths(Draft& draft, int64_t length) {
  std::vector<int64_t> lengths;
  for (int64_t left = length; left > 0; left -= lengths.back()) {
    lengths.push_back(lengths.size() == 4 ? left : draft.between("chunk", 1, left));
  }
  if (length == 0 || (draft.is(Theme::empty) && draft.one_in("empty chunk", 2))) {
    lengths.insert(lengths.begin() + draft.between("empty chunk at", 0, std::ssize(lengths)), 0);
  }
  return lengths;
}

void split_to_sequence(Draft& draft) {
  // One long axis would only make a very long sequence.
  const Shape shape = draft.shape(draft.is(Theme::large) ? 2 : 1, 5);
  const int64_t rank = std::ssize(shape);
  const int64_t axis = draft.between("axis", 0, rank - 1);
  draft.attribute_or_default("axis", draft.spelled_axis(axis, rank));
  draft.optional_flag("keepdims");
  draft.suggest_wrong_value("axis", rank);
  draft.suggest_wrong_value("axis", -rank - 1);
  draft.input(draft.distinct(shape));

  enum Split { absent, scalar, list };
  const Split split = draft.pick("split", {absent, scalar, list});
  if (split == absent) {
    if (draft.one_in("named as omitted", 4)) draft.omit_input();
  } else if (split == scalar) {
    // Chunks of 1 are where keepdims could be misapplied; one past the length gives a single short chunk.
    const int64_t chunk = draft.one_in("unit chunks", 4) ? 1 : draft.between("chunk", 1, shape[axis] + 1);
    draft.setting(Tensor::scalar(draft.type_for("I"), chunk));
  } else {
    const ElementType index_type = draft.type_for("I");
    draft.setting(Tensor::list(index_type, chunk_lengths(draft, shape[axis])));
  }
}

const DefineGenerator kSplitToSequence({
    .name = "SplitToSequence",
    .themes = {Theme::empty, Theme::tails, Theme::special, Theme::typical, Theme::large},
    .weight = 4,
    .generate = split_to_sequence,
});

}  // namespace
}  // namespace opcert
