#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "conformance/cases/common/strategies.h"

// NPUIou, NPUGiou, NPUDiou, NPUCiou and NPUNmsV4.
namespace opcert {
namespace {

// Where a case's boxes lie. They start within `field` units of the origin, and are 1 to 4 units long.
struct Scene {
  Real unit;
  Real origin;
  Real field;
};

// A float16 scene stays under 90 across, where no area or squared diagonal comes near overflow.
Scene choose_scene(Draft& draft) {
  const bool is_half = draft.type() == ElementType::float16;
  const Real far = draft.is(Theme::special) && !is_half ? 1000 : 2;
  return {.unit = draft.is(Theme::exact)
                      ? 1
                      : draft.pick<Real>("unit", {1, is_half ? 0.25L : 0.05L, is_half ? 9.0L : 100.0L}),
          .origin = draft.pick<Real>("origin", {0, -3, far}),
          .field = draft.pick<Real>("field", {2, 1, 5})};
}

enum class BoxForm { rows, columns, columns_of_centres };

// Exact boxes have whole corners, so they often touch, nest or coincide. A few special ones are flat or
// inside out: their results are open, but their neighbours' are not.
Tensor boxes_in(Draft& draft, std::string_view label, const Scene& scene, int64_t count, BoxForm form) {
  const bool exact = draft.is(Theme::exact);
  const bool has_degenerate_boxes = draft.is(Theme::special) && draft.one_in("degenerate boxes", 2);
  Tensor boxes(draft.type(), form == BoxForm::rows ? Shape{count, 4} : Shape{4, count});
  Random random = draft.random(label);
  for (int64_t i = 0; i < count; ++i) {
    const auto set = [&](int64_t k, Real value) {
      boxes.set_real(form == BoxForm::rows ? 4 * i + k : k * count + i, value * scene.unit);
    };
    for (const int64_t axis : {0, 1}) {
      const Real offset = random.unit() * scene.field;
      const Real low = scene.origin + (exact ? std::floor(offset) : offset);
      Real size = exact ? random.between(1, 4) : 1 + 3 * random.unit();
      if (has_degenerate_boxes && random.below(24) == 0) size *= random.between(-1, 0);
      set(axis, form == BoxForm::columns_of_centres ? low + size / 2 : low);
      set(axis + 2, form == BoxForm::columns_of_centres ? size : low + size);
    }
  }
  return boxes;
}

int64_t choose_box_count(Draft& draft, int64_t large) {
  if (draft.is(Theme::empty)) return 0;
  if (draft.is(Theme::tails)) return draft.tail_length();
  return draft.is(Theme::large) ? large + draft.between("more boxes", 0, 9) : draft.between("boxes", 1, 10);
}

// Only 1 is true.
bool write_flag(Draft& draft, const std::string& name, bool value) {
  draft.attribute_or_default(name, value ? 1 : draft.pick<int64_t>(name + " when false", {0, 0, 0, 2, -1}));
  return value;
}

void npu_iou(Draft& draft) {
  write_flag(draft, "mode", draft.one_in("iof", 2));
  const Scene scene = choose_scene(draft);
  const int64_t truths =
      draft.is(Theme::large) ? 40 : draft.between("truths", draft.is(Theme::empty) ? 0 : 1, 5);
  std::array counts{choose_box_count(draft, 120), truths};
  if (draft.one_in("counts swapped", 3)) std::swap(counts[0], counts[1]);
  draft.input(boxes_in(draft, "bboxes", scene, counts[0], BoxForm::rows));
  draft.input(boxes_in(draft, "gtboxes", scene, counts[1], BoxForm::rows));
}

// Most cases are pairwise iou, because only the shapes of the others are established.
void npu_penalised_iou(Draft& draft) {
  const int64_t kind = draft.is(Theme::basic) ? draft.between("kind", 0, 8) : 0;
  const bool crosses = write_flag(draft, "is_cross", kind >= 7);
  write_flag(draft, "mode", kind == 6);
  if (draft.knows("atan_sub_flag")) {
    write_flag(draft, "atan_sub_flag", kind == 5 || !draft.one_in("no atan_sub", 6));
    if (kind == 5) draft.output();
  }
  const BoxForm form =
      write_flag(draft, "trans", draft.one_in("centres", 2)) ? BoxForm::columns_of_centres : BoxForm::columns;
  const Scene scene = choose_scene(draft);
  // Some kernels take only multiples of 1024.
  const int64_t count =
      draft.is(Theme::large) ? 1024 * draft.between("blocks", 1, 3) : choose_box_count(draft, 0);
  const int64_t truths = crosses ? draft.between("truths", 1, 5) : count;
  draft.input(boxes_in(draft, "bboxes", scene, count, form));
  draft.input(boxes_in(draft, "gtboxes", scene, truths, form));
}

// A shuffle of the steps from -1 or 0 up to 1. They differ in float16 too, and often meet the threshold.
Tensor distinct_scores(Draft& draft, int64_t count) {
  int64_t steps = 4;
  while (steps < count) steps *= 2;
  std::vector<int64_t> ranks(steps);
  std::iota(ranks.begin(), ranks.end(), 0);
  Random random = draft.random("scores");
  for (int64_t i = steps - 1; i > 0; --i) std::swap(ranks[i], ranks[random.below(i + 1)]);
  const Real lowest = draft.one_in("negative scores", 3) ? -1 : 0;
  Tensor scores(draft.type(), {count});
  for (int64_t i = 0; i < count; ++i) scores.set_real(i, lowest + (1 - lowest) * ranks[i] / steps);
  return scores;
}

void npu_nms_v4(Draft& draft) {
  const int64_t count = choose_box_count(draft, 300);
  const int64_t most =
      draft.is(Theme::large) ? 40 : draft.pick<int64_t>("limit", {count, 2, count + 3, 1, count, 3, 20, 0});
  draft.attribute_or_default("max_output_size", std::min<int64_t>(most, 40));
  write_flag(draft, "pad_to_max_output_size", draft.one_in("padded", 2));
  draft.input(boxes_in(draft, "boxes", choose_scene(draft), count, BoxForm::rows));
  draft.input(distinct_scores(draft, count));
  const ElementType type =
      draft.one_in("any threshold type", 2) ? draft.type_for("T_threshold") : draft.type();
  const Real free = 0.05L + 0.6L * draft.fraction("iou_threshold");
  draft.setting(Tensor::scalar(type, draft.pick<Real>("overlap", {0.5L, 0.25L, free, 0.3L, free, 0, 1})));
  draft.setting(Tensor::scalar(type, draft.pick<Real>("least score", {0, 0.25L, 0.5L, -0.5L, 0.3L})));
  draft.output();
}

std::vector<Generator> box_generators() {
  std::vector<Generator> list;
  for (const std::string_view domain : {std::string_view("npu"), kOnnxDomain}) {
    const auto add = [&](std::string_view name, int weight, void (*generate)(Draft&)) {
      list.push_back({.domain = domain,
                      .name = name,
                      .themes = {Theme::empty, Theme::tails, Theme::special, Theme::exact, Theme::large},
                      .weight = weight,
                      .generate = generate});
    };
    add("NPUIou", 2, npu_iou);
    for (const char* name : {"NPUGiou", "NPUDiou", "NPUCiou"}) add(name, 3, npu_penalised_iou);
    add("NPUNmsV4", 3, npu_nms_v4);
  }
  return list;
}

const DefineGenerators kNpuBoxGenerators(box_generators());

}  // namespace
}  // namespace opcert
