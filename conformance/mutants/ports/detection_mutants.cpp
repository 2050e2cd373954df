#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "conformance/mutants/ports/mutant.h"

// NonMaxSuppression and MaxRoiPool, in float.
namespace opcert::mutants {
namespace {

struct SuppressionStyle {
  bool prefers_the_later_of_equals = false;
  bool multiplies_out_the_ratio = false;

  bool suppresses_at_the_threshold = false;
  bool drops_scores_at_the_threshold = false;
  bool drops_negative_scores = false;
  bool trusts_the_corner_order = false;
  bool counts_both_end_pixels = false;
  bool suppressed_boxes_suppress = false;
  bool narrows_the_limit = false;
};

using Corners = std::array<float, 4>;

Corners corners_of(const SuppressionStyle& style, Call& call, int64_t index) {
  Corners box{};
  for (int64_t k = 0; k < 4; ++k) box[k] = static_cast<float>(operand(call, 0).real(4 * index + k));
  const auto [a, b, c, d] = box;
  if (attribute<int64_t>(call, "center_point_box", 0) == 1)
    return {a - c / 2, b - d / 2, a + c / 2, b + d / 2};
  return style.trusts_the_corner_order
             ? box
             : Corners{std::min(a, c), std::min(b, d), std::max(a, c), std::max(b, d)};
}

bool suppresses(const SuppressionStyle& style, const Corners& a, const Corners& b, float threshold) {
  const float extra = style.counts_both_end_pixels ? 1 : 0;
  const auto area = [&](const Corners& box) {
    return std::max(box[2] - box[0] + extra, 0.0F) * std::max(box[3] - box[1] + extra, 0.0F);
  };
  const float shared =
      area({std::max(a[0], b[0]), std::max(a[1], b[1]), std::min(a[2], b[2]), std::min(a[3], b[3])});
  const float either = area(a) + area(b) - shared;
  if (style.multiplies_out_the_ratio) return shared > threshold * either;
  return shared > 0 &&
         (style.suppresses_at_the_threshold ? shared / either >= threshold : shared / either > threshold);
}

Real setting_or(Call& call, size_t input, Real fallback) {
  return find_operand(call, input) != nullptr ? operand(call, input).real(0) : fallback;
}

std::vector<int64_t> selected(const SuppressionStyle& style, Call& call, int64_t batch,
                              std::span<const Real> scores) {
  auto limit = static_cast<int64_t>(setting_or(call, 2, 0));
  if (style.narrows_the_limit) limit = static_cast<int32_t>(limit);
  const auto overlap = static_cast<float>(setting_or(call, 3, 0));
  const Real least = setting_or(call, 4, style.drops_negative_scores ? 0 : -kInfinity);
  std::vector<int64_t> ranking(scores.size());
  std::iota(ranking.begin(), ranking.end(), 0);
  if (style.prefers_the_later_of_equals) std::ranges::reverse(ranking);
  std::ranges::stable_sort(ranking, std::greater<>(), [&](int64_t box) { return scores[box]; });

  std::vector<int64_t> picks;
  std::vector<Corners> rivals;
  for (const int64_t box : ranking) {
    const bool at_threshold = scores[box] == least && std::isfinite(least);
    if (std::ssize(picks) >= limit || scores[box] < least ||
        (style.drops_scores_at_the_threshold && at_threshold))
      break;
    const Corners own = corners_of(style, call, batch * std::ssize(scores) + box);
    const bool kept = std::ranges::none_of(
        rivals, [&](const Corners& rival) { return suppresses(style, rival, own, overlap); });
    if (kept) picks.push_back(box);
    if (kept || style.suppressed_boxes_suppress) rivals.push_back(own);
  }
  return picks;
}

Run suppressing(const SuppressionStyle& style) {
  return altering([style](Call& call, Value& output) {
    const Shape shape = operand(call, 1).shape();
    const std::vector<Real> scores = operand(call, 1).reals();
    std::vector<int64_t> rows;
    for_each_index({shape[0], shape[1]}, [&](const Index& group, int64_t offset) {
      for (const int64_t box :
           selected(style, call, group[0], std::span(scores).subspan(offset * shape[2], shape[2]))) {
        rows.insert(rows.end(), {group[0], group[1], box});
      }
    });
    output.tensor = Tensor::list(ElementType::int64, rows).reshaped({std::ssize(rows) / 3, 3});
  });
}

struct PoolingStyle {
  bool rounds_half_to_even = false;
  bool leaves_out_the_last_pixel = false;
  bool starts_from_zero = false;
  bool reads_the_first_image = false;
};

// Caffe's division of a box.
std::array<int64_t, 2> bin_of(const PoolingStyle& style, Call& call, const Index& index, int64_t axis,
                              int64_t bins) {
  const auto corner = [&](int64_t column) {
    const float x = static_cast<float>(operand(call, 1).real(5 * index[0] + column)) *
                    attribute(call, "spatial_scale", 1.0F);
    return style.rounds_half_to_even ? std::rint(x) : std::round(x);
  };
  const float first = corner(4 - axis);
  const float size =
      std::max(corner(6 - axis) - first + (style.leaves_out_the_last_pixel ? 0.0F : 1.0F), 1.0F) /
      static_cast<float>(bins);
  const auto inside = [&](float x) {
    return std::clamp<int64_t>(static_cast<int64_t>(first + x), 0, operand(call, 0).dim(axis));
  };
  const auto bin = static_cast<float>(index[axis]);
  return {inside(std::floor(bin * size)), inside(std::ceil((bin + 1) * size))};
}

Run pooling(const PoolingStyle& style) {
  return altering([style](Call& call, Value& result) {
    const Tensor& data = operand(call, 0);
    Tensor& output = result.tensor;
    for_each_index(output.shape(), [&](const Index& index, int64_t offset) {
      const auto [top, bottom] = bin_of(style, call, index, 2, output.dim(2));
      const auto [left, right] = bin_of(style, call, index, 3, output.dim(3));
      const int64_t image =
          style.reads_the_first_image ? 0 : static_cast<int64_t>(operand(call, 1).real(5 * index[0]));
      Real best = top >= bottom || left >= right || style.starts_from_zero ? 0 : -kInfinity;
      for (int64_t y = top; y < bottom; ++y) {
        for (int64_t x = left; x < right; ++x)
          best = std::max(best, data.real(offset_of({image, index[1], y, x}, data.shape())));
      }
      output.set_real(offset, best);
    });
  });
}

Mutant suppression(const std::string& name, const SuppressionStyle& style) {
  return {"nonmaxsuppression-" + name, "NonMaxSuppression", suppressing(style), "", "11"};
}

Mutant roi_pool(const std::string& name, const PoolingStyle& style) {
  return {"maxroipool-" + name, "MaxRoiPool", pooling(style), "float", "22"};
}

const DefineMutants<Kind::wrong> kWrong({
    suppression("suppresses-at-the-threshold", {.suppresses_at_the_threshold = true}),
    suppression("drops-scores-at-the-threshold", {.drops_scores_at_the_threshold = true}),
    suppression("drops-negative-scores", {.drops_negative_scores = true}),
    suppression("trusts-the-corner-order", {.trusts_the_corner_order = true}),
    suppression("counts-both-end-pixels", {.counts_both_end_pixels = true}),
    suppression("suppressed-boxes-suppress", {.suppressed_boxes_suppress = true}),
    suppression("narrows-the-limit", {.narrows_the_limit = true}),
    roi_pool("rounds-half-to-even", {.rounds_half_to_even = true}),
    roi_pool("leaves-out-the-last-pixel", {.leaves_out_the_last_pixel = true}),
    roi_pool("starts-from-zero", {.starts_from_zero = true}),
    roi_pool("reads-the-first-image", {.reads_the_first_image = true}),
});

const DefineMutants<Kind::right> kRight({
    suppression("in-float", {}),
    suppression("prefers-later-boxes-and-multiplies",
                {.prefers_the_later_of_equals = true, .multiplies_out_the_ratio = true}),
    roi_pool("in-float", {}),
});

}  // namespace
}  // namespace opcert::mutants
