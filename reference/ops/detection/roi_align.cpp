#include "reference/engine/operator.h"
#include "reference/ops/common/axes.h"
#include "reference/ops/detection/roi_sampling.h"

namespace opcert {
namespace {

constexpr Dispute kWeightedCorners{
    "RoiAlign's max is the largest weighted corner term, as in ONNX's own test"};

constexpr Rule kBorder{
    "RoiAlign does not describe samples beyond the outermost pixels; the convention clamps those within one "
    "cell of the image and counts the others as zero.",
    Standing::convention};
constexpr Rule kSmallBox{
    "RoiAlign does not describe boxes under one cell; the convention widens them to one cell, except with "
    "half_pixel.",
    Standing::convention};

Pooling pooling_of(const Node& node) {
  if (node.one_of("mode", {"avg", "max"}) == "avg") return Pooling::average;
  return node.takes(kWeightedCorners) ? Pooling::max_of_weighted_corners : Pooling::max_of_samples;
}

Outputs roi_align(const Node& node, const Inputs& in) {
  const Expected& features = in.tensor(0);
  const Expected& rois = in.tensor(1);
  const std::vector<int64_t> images = integer_list(in.exact(2), "batch_indices");
  require(features.rank() == 4, "input 'X' must be 4-D, not {}", to_text(features.shape()));
  require(rois.shape() == Shape{std::ssize(images), 4}, "input 'rois' must have shape [{}, 4], not {}",
          images.size(), to_text(rois.shape()));
  const RoiPooling settings{.height = node.at_least("output_height", 0),
                            .width = node.at_least("output_width", 0),
                            .samples_per_axis = node.at_least("sampling_ratio", 0),
                            .pooling = pooling_of(node),
                            .border_convention = &kBorder};
  const bool half_pixel =
      node.version() >= 16 &&
      node.one_of("coordinate_transformation_mode", {"half_pixel", "output_half_pixel"}) == "half_pixel";
  const Real scale = node.attr<float>("spatial_scale");
  if (!(scale > 0) || settings.height == 0 || settings.width == 0) {
    raise<NoExpectation>(
        "the specification gives no meaning to a scale or an output size that is not positive");
  }

  const Arithmetic arithmetic = node.arithmetic(features.type());
  // Common implementations keep the coordinates of a 16-bit tensor in that same type.
  const FloatFormat& format =
      arithmetic.coordinates(bits_of(rois.type()) == 16 ? rois.type() : ElementType::float32);
  std::vector<Region> regions;
  for (int64_t k = 0; k < std::ssize(images); ++k) {
    if (images[k] < 0 || images[k] >= features.dim(0))
      raise<NoExpectation>("there is no image {}", images[k]);
    const auto extent = [&](int64_t corner) {
      return extent_between(rois.number(4 * k + corner), rois.number(4 * k + corner + 2), scale,
                            half_pixel ? 0.5L : 0, 0, format);
    };
    Region region{.image = images[k], .y = extent(1), .x = extent(0)};
    if (region.y.may_be_under(1) || region.x.may_be_under(1)) region.convention = &kSmallBox;
    if (region.y.may_be_under(format.smallest_normal()) || region.x.may_be_under(format.smallest_normal())) {
      node.allow_refusal("RoiAlign does not describe empty or inverted boxes");
    }
    if (!half_pixel) {
      region.y = region.y.at_least_one_cell(format);
      region.x = region.x.at_least_one_cell(format);
    }
    regions.push_back(region);
  }
  return {pool_regions(features, regions, settings, arithmetic)};
}

const DefineOperator kRoiAlign({
    .name = "RoiAlign",
    .versions = {10, 16, 22},
    .evaluate = roi_align,
    .shape_rule = {"RoiAlign keeps the type and gives the shape [num_rois, C, output_height, output_width]."},
    .value_rule = {"Each bin of RoiAlign pools evenly spaced bilinear samples of its box, which is scaled by "
                   "spatial_scale and, with half_pixel, shifted by -0.5."},
});

}  // namespace
}  // namespace opcert
