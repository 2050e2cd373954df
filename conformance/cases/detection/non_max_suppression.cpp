#include <algorithm>
#include <cmath>

#include "conformance/cases/common/strategies.h"

namespace opcert {
namespace {

using enum ElementType;

// Boxes crowd into a field a few times their own size. Exact ones have whole corners, so that overlaps often
// equal a threshold and boxes often only touch.
Tensor choose_boxes(Draft& draft, int64_t batches, int64_t count, bool by_centre) {
  const bool exact = draft.is(Theme::exact);
  const Real unit = exact ? 1 : draft.pick<Real>("unit", {1, 0.1L, 60});
  const Real origin = draft.pick<Real>("origin", {0, -3, draft.is(Theme::special) ? 1000.0L : 2.0L});
  const Real field = count > 200 ? 24 : count > 12 ? 6 : 2;
  const bool flips = !by_centre && draft.one_in("flipped corners", 2);
  const bool has_flat_boxes = draft.is(Theme::special);
  Tensor boxes(float32, {batches, count, 4});
  Random random = draft.random("boxes");
  for (int64_t i = 0; i < 2 * batches * count; ++i) {
    const Real offset = random.unit() * field;
    const Real extent = exact ? 1 << random.below(3) : 1 + 2 * random.unit();
    const Real size = has_flat_boxes && random.below(12) == 0 ? 0 : extent * unit;
    const Real low = (origin + (exact ? std::floor(offset) : offset)) * unit;
    const bool flipped = flips && random.below(3) == 0;
    const int64_t at = i / 2 * 4 + i % 2;
    boxes.set_real(at, by_centre ? low + size / 2 : flipped ? low + size : low);
    boxes.set_real(at + 2, by_centre ? size : flipped ? low : low + size);
  }
  return boxes;
}

Tensor choose_scores(Draft& draft, const Shape& shape) {
  // Logits are negative too.
  Tensor scores = uniform(draft, "scores", float32, shape, draft.one_in("negative scores", 3) ? -1 : 0, 1);
  if (draft.is(Theme::special) && draft.one_in("extreme scores", 2))
    scores = draft.filled("scores", float32, shape, Fill::special);
  // Eighths tie with each other and with a threshold.
  const bool coarse = draft.is(Theme::exact) && draft.one_in("tied scores", 2);
  for (int64_t i = 0; i < scores.size(); ++i) {
    if (std::isnan(scores.real(i))) scores.set_real(i, 0);
    if (coarse) scores.set_real(i, std::floor(8 * scores.real(i)) / 8);
  }
  return scores;
}

// The text asks for a scalar, and ONNX's own tests give a list of one.
void scalar_setting(Draft& draft, ElementType type, Real value) {
  draft.setting(Tensor::of(type, draft.one_in("list of one", 2) ? Shape{1} : Shape{}, {value}));
}

void non_max_suppression(Draft& draft) {
  const bool by_centre = draft.optional_flag("center_point_box");
  Shape shape{draft.between("batches", 1, 3), draft.between("classes", 1, 3), draft.between("boxes", 1, 10)};
  if (draft.is(Theme::empty)) shape[draft.between("empty axis", 0, 2)] = 0;
  if (draft.is(Theme::tails)) shape = {1, std::min<int64_t>(shape[1], 2), draft.tail_length()};
  if (draft.is(Theme::large)) shape = {2, 3, draft.between("boxes", 500, 600)};
  draft.input(choose_boxes(draft, shape[0], shape[2], by_centre));
  draft.input(choose_scores(draft, shape));

  // Without a limit nothing is selected. Exporters write the largest int64 for "all".
  if (!draft.is(Theme::large) && draft.one_in("no limit", 12)) {
    draft.omit_input();
  } else {
    const Real all = draft.pick<Real>("all", {static_cast<Real>(shape[2]), 200, 0x1p32L, 0x1p63L - 1});
    scalar_setting(
        draft, int64,
        draft.is(Theme::large) ? 100 : draft.pick<Real>("limit", {all, 2, all, 1, all, 3, all, 0, all, 5}));
  }
  if (draft.one_in("no iou_threshold", 6)) {
    draft.omit_input();
  } else {
    const Real free = draft.is(Theme::exact) ? 0.125L : 0.05L + 0.6L * draft.fraction("iou_threshold");
    scalar_setting(draft, float32, draft.pick<Real>("overlap", {0.5L, 0.25L, free, 0.5L, 0.25L, free, 0, 1}));
  }
  if (gives_input(draft, "score_threshold"))
    scalar_setting(draft, float32, draft.pick<Real>("least score", {0, 0.25L, 0.5L, -0.5L}));
  trim_omitted_inputs(draft);
}

const DefineGenerator kNonMaxSuppression({
    .name = "NonMaxSuppression",
    .themes = {Theme::empty, Theme::tails, Theme::special, Theme::exact, Theme::large},
    .weight = 6,
    .generate = non_max_suppression,
});

}  // namespace
}  // namespace opcert
