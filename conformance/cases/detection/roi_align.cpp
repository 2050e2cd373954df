#include <algorithm>
#include <array>

#include "conformance/cases/draft.h"

namespace opcert {
namespace {

// What RoiAlign and NPURoiAlign have in common, under their different names.
struct Pooling {
  Shape features;
  int64_t boxes = 0;
  // Height, then width.
  std::array<int64_t, 2> bins{};
  int64_t samples = 0;
  float scale = 1;
};

// How a mode turns cells of the feature map back into the corners that the node is given.
struct Placement {
  double shift = 0;
  double grow = 0;
};

Pooling choose_pooling(Draft& draft) {
  Pooling pooling{.features = {draft.between("images", 1, 3), draft.between("channels", 1, 3),
                               draft.between("height", 2, 9), draft.between("width", 2, 9)},
                  .boxes = draft.between("boxes", 1, 4),
                  .bins = {draft.between("bins", 1, 4), draft.between("bins", 1, 4)},
                  .samples = draft.pick<int64_t>("samples", {0, 2, 1, 0, 3}),
                  .scale = draft.pick("scale", {1.0F, 0.5F, 1.0F, 0.3F, 2.0F, 0.0625F})};
  if (draft.one_in("one cell", 12)) pooling.features[draft.between("one cell axis", 2, 3)] = 1;
  if (draft.is(Theme::empty)) (draft.one_in("no channels", 2) ? pooling.features[1] : pooling.boxes) = 0;
  if (draft.is(Theme::tails)) {
    pooling.boxes = std::min<int64_t>(pooling.boxes, 2);
    const int64_t length = draft.tail_length();
    (draft.one_in("wide output", 4) ? pooling.bins[1] : pooling.features[1]) = length;
  }
  if (draft.is(Theme::typical)) {
    pooling.features = {pooling.features[0], draft.pick("whole blocks", {4, 16}), 12, 16};
    pooling.boxes = std::min<int64_t>(pooling.boxes, 2);
    pooling.bins = {7, 7};
    pooling.samples = draft.pick("usual samples", {2, 0});
  }
  if (draft.is(Theme::large)) {
    pooling.features = {2, draft.between("channels", 33, 40), draft.between("height", 25, 32),
                        draft.between("width", 25, 32)};
    pooling.boxes = draft.between("boxes", 20, 28);
    pooling.bins = {7, 7};
  }
  if (draft.is(Theme::exact)) {
    // The narrower the type, the fewer terms it can add up without rounding.
    const int64_t most = bits_of(draft.type()) == 16 ? 2 : 16;
    pooling.bins = {draft.pick<int64_t>("bins", {1, 2}), draft.pick<int64_t>("bins", {1, 2, 4})};
    pooling.samples = draft.pick<int64_t>("exact samples", {1, 2, 0, most});
    pooling.scale = draft.pick("exact scale", {1.0F, 0.5F, 2.0F, 0.25F});
  }
  return pooling;
}

struct Span {
  double start;
  double size;
};

// Every sample falls on a whole or a half cell. Some fall exactly on the limits of the image.
Span exact_span(Draft& draft, const Pooling& pooling, int64_t bins, int64_t length) {
  const int64_t per_bin =
      pooling.samples > 0 ? std::min<int64_t>(pooling.samples, 4) : draft.pick<int64_t>("cells", {1, 2});
  const int64_t size = bins * per_bin;
  const int64_t inside = std::max<int64_t>(2 * (length - size), 0) - 1;
  const int64_t half_cells = draft.one_in("at the limit", 5)
                                 ? draft.pick<int64_t>("limit", {-3, -4, inside + 2, inside + 3})
                                 : draft.between("half cells", -1, inside);
  return {static_cast<double>(half_cells) / 2, static_cast<double>(size)};
}

enum class RoiKind { inside, overhanging, whole_image, tiny, point, inverted, far_outside, vast };

Span free_span(Draft& draft, RoiKind kind, int64_t length) {
  const auto last = static_cast<double>(length - 1);
  const double a = draft.fraction("corner");
  const double b = draft.fraction("extent");
  switch (kind) {
    case RoiKind::inside: {
      const double size = std::min(1.05, last) + b * std::max(last - 1.05, 0.0);
      return {a * (last - size), size};
    }
    case RoiKind::overhanging:
      return {a * (last + 2) - 2.5, 1.5 + b * (last + 3)};
    case RoiKind::whole_image:
      return {0, last + 1};
    case RoiKind::tiny:
      return {a * last, 0.05 + 0.9 * b};
    case RoiKind::point:
      return {a * last, 0};
    case RoiKind::inverted:
      return {a * last, -0.1 - b * last};
    case RoiKind::far_outside:
      return {a < 0.5 ? -8 - 20 * a : last + 20 * a, 1 + 4 * b};
    default:
      return {-20 * a, 20 + last + 10 * b};
  }
}

// x1, y1, x2, y2.
std::array<Real, 4> choose_box(Draft& draft, const Pooling& pooling, Placement placement) {
  using enum RoiKind;
  const RoiKind kind =
      draft.pick("box", {inside, inside, inside, inside, inside, overhanging, overhanging, whole_image, tiny,
                         point, inverted, far_outside, draft.is(Theme::special) ? vast : tiny});
  std::array<Real, 4> box{};
  for (const size_t corner : {0, 1}) {
    const int64_t length = pooling.features[3 - corner];
    // An odd box may be odd along one axis only.
    const Span span = draft.is(Theme::exact)
                          ? exact_span(draft, pooling, pooling.bins[1 - corner], length)
                          : free_span(draft, draft.one_in("plain axis", 4) ? inside : kind, length);
    box[corner] = (span.start + placement.shift) / pooling.scale;
    box[corner + 2] = (span.start + span.size + placement.shift) / pooling.scale - placement.grow;
  }
  return box;
}

Tensor choose_features(Draft& draft, const Pooling& pooling) {
  const Fill fill = draft.is(Theme::exact) ? Fill::small_whole
                    : draft.is(Theme::special)
                        ? draft.pick("features", {Fill::few_special, Fill::wide, Fill::tiny})
                        : draft.pick("features", {Fill::counting, Fill::ordinary, Fill::ordinary});
  Tensor features = draft.filled("features", draft.type(), pooling.features, fill);
  // A maximum that starts from zero is only wrong where every sample is negative.
  if (draft.one_in("all negative", 6)) {
    for (int64_t i = 0; i < features.size(); ++i) features.set_real(i, -std::abs(features.real(i)));
  }
  return features;
}

void roi_align(Draft& draft) {
  const Pooling pooling = choose_pooling(draft);
  draft.attribute_or_default("output_height", pooling.bins[0]);
  draft.attribute_or_default("output_width", pooling.bins[1]);
  draft.attribute_or_default("sampling_ratio", pooling.samples);
  draft.attribute_or_default("spatial_scale", pooling.scale);
  draft.optional_attribute<std::string>("mode", {"avg", "max"});
  const bool half_pixel = draft.version() >= 16 && draft.optional_attribute<std::string>(
                                                       "coordinate_transformation_mode",
                                                       {"half_pixel", "output_half_pixel"}) == "half_pixel";
  std::vector<Real> corners;
  std::vector<int64_t> images;
  for (int64_t k = 0; k < pooling.boxes; ++k) {
    images.push_back(draft.between("image", 0, pooling.features[0] - 1));
    std::ranges::copy(choose_box(draft, pooling, {.shift = half_pixel ? 0.5 : 0}),
                      std::back_inserter(corners));
  }
  draft.input(choose_features(draft, pooling));
  draft.input(Tensor::of(draft.type(), {pooling.boxes, 4}, corners));
  draft.input(Tensor::list(ElementType::int64, images));
}

void npu_roi_align(Draft& draft) {
  const Pooling pooling = choose_pooling(draft);
  draft.attribute("pooled_height", pooling.bins[0]);
  draft.attribute("pooled_width", pooling.bins[1]);
  draft.attribute("spatial_scale", pooling.scale);
  draft.attribute_or_default("sample_num", pooling.samples);
  const int64_t mode = draft.optional_attribute<int64_t>("roi_end_mode", {0, 1, 2, 3});
  const Placement placement{.shift = mode >= 2 ? 0.5 : 0, .grow = mode == 1 ? 1.0 : 0};
  std::vector<Real> rows;
  for (int64_t k = 0; k < pooling.boxes; ++k) {
    rows.push_back(draft.between("image", 0, pooling.features[0] - 1));
    std::ranges::copy(choose_box(draft, pooling, placement), std::back_inserter(rows));
  }
  draft.input(choose_features(draft, pooling));
  draft.input(Tensor::of(draft.type(), {pooling.boxes, 5}, rows));
}

Generator generator(std::string_view domain, std::string_view name, void (*generate)(Draft&)) {
  return {.domain = domain, .name = name, .themes = kFullThemes, .weight = 6, .generate = generate};
}

const DefineGenerator kRoiAlign(generator(kOnnxDomain, "RoiAlign", roi_align));
const DefineGenerator kNpuRoiAlign(generator("npu", "NPURoiAlign", npu_roi_align));
const DefineGenerator kNpuRoiAlignInOnnx(generator(kOnnxDomain, "NPURoiAlign", npu_roi_align));

}  // namespace
}  // namespace opcert
