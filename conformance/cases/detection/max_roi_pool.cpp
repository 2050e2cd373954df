#include <algorithm>
#include <array>
#include <cmath>

#include "conformance/cases/draft.h"

namespace opcert {
namespace {

enum class BoxKind { inside, whole_image, overhanging, point, inverted, outside };

// The first and the last pixel of a box along one axis.
std::array<int64_t, 2> box_ends(Draft& draft, BoxKind kind, int64_t length) {
  const int64_t first = draft.between("first pixel", 0, (length - 1) / 2);
  const int64_t last = draft.between("last pixel", (length - 1) / 2, length - 1);
  switch (kind) {
    case BoxKind::inside:
      return {first, last};
    case BoxKind::whole_image:
      return {0, length - 1};
    case BoxKind::overhanging:
      return {first - 3, last + 3};
    case BoxKind::point:
      return {last, last};
    case BoxKind::inverted:
      return {last, first - 1};
    default:
      return {length + first, length + last + 2};
  }
}

// The image, x1, y1, x2, y2.
std::array<Real, 5> choose_box(Draft& draft, const Shape& features, float scale) {
  using enum BoxKind;
  const BoxKind kind = draft.pick("box", {inside, inside, inside, inside, whole_image, overhanging,
                                          overhanging, point, inverted, outside});
  std::array<Real, 5> box{static_cast<Real>(draft.between("image", 0, features[0] - 1))};
  for (const size_t corner : {0, 1}) {
    const auto ends = box_ends(draft, draft.one_in("plain axis", 4) ? inside : kind, features[3 - corner]);
    for (const size_t end : {0, 1}) {
      // Half a pixel is a tie for the rounding.
      const double offset =
          draft.is(Theme::exact) ? draft.pick("tie", {0.0, 0.5}) : 0.9 * draft.fraction("offset") - 0.45;
      box[1 + corner + 2 * end] = (static_cast<double>(ends[end]) + offset) / scale;
    }
  }
  return box;
}

void max_roi_pool(Draft& draft) {
  Shape features{draft.between("images", 1, 3), draft.between("channels", 1, 3),
                 draft.between("height", 1, 9), draft.between("width", 1, 9)};
  int64_t boxes = draft.between("boxes", 1, 4);
  std::vector<int64_t> bins{draft.between("bins", 1, 4), draft.between("bins", 1, 4)};
  const float scale = draft.pick("scale", {1.0F, 0.5F, draft.is(Theme::exact) ? 0.25F : 0.3F, 2.0F, 0.0625F});
  if (draft.is(Theme::empty)) (draft.one_in("no channels", 2) ? features[1] : boxes) = 0;
  if (draft.is(Theme::tails)) {
    features = {1, draft.tail_length(), features[2] / 2 + 1, features[3] / 2 + 1};
    boxes = 1;
  }
  if (draft.is(Theme::large)) {
    features = {2, draft.between("channels", 33, 36), draft.between("height", 18, 22),
                draft.between("width", 18, 22)};
    boxes = 13;
    bins = {7, 7};
  }
  draft.attribute("pooled_shape", bins);
  draft.attribute_or_default("spatial_scale", scale);

  const Fill fill = draft.is(Theme::special)
                        ? draft.pick("features", {Fill::few_special, Fill::wide, Fill::tiny})
                        : Fill::ordinary;
  Tensor data = draft.filled("features", draft.type(), features, fill);
  // A maximum that starts from zero is only wrong where every pixel is negative.
  if (draft.one_in("all negative", 4)) {
    for (int64_t i = 0; i < data.size(); ++i) data.set_real(i, -std::abs(data.real(i)));
  }
  std::vector<Real> rows;
  for (int64_t k = 0; k < boxes; ++k)
    std::ranges::copy(choose_box(draft, features, scale), std::back_inserter(rows));
  draft.input(std::move(data));
  draft.input(Tensor::of(draft.type(), {boxes, 5}, rows));
}

const DefineGenerator kMaxRoiPool({
    .name = "MaxRoiPool",
    .themes = {Theme::empty, Theme::tails, Theme::special, Theme::exact, Theme::large},
    .weight = 3,
    .generate = max_roi_pool,
});

}  // namespace
}  // namespace opcert
