#include <algorithm>

#include "reference/ops/detection/npu_operator.h"
#include "reference/ops/detection/roi_sampling.h"

namespace opcert {
namespace {

using enum ElementType;

constexpr Rule kDisputedMinimum{
    "Sources disagree on boxes under one cell; most widen them to one cell in roi_end_mode 1, and not in 3.",
    Standing::convention};
constexpr Rule kDisputedEmptyGrid{
    "Sources disagree on an empty box with adaptive sampling; most take no sample and give zero.",
    Standing::convention};
constexpr Rule kOddBatchIndex{
    "Kernels differ on a batch index that is fractional or out of range; the convention truncates it, and "
    "gives zeros for an image that does not exist.",
    Standing::convention};

Outputs npu_roi_align(const Node& node, const Inputs& in) {
  const Expected& features = in.tensor(0);
  const Expected& rois = in.tensor(1);
  require(features.rank() == 4 && features.dim(0) > 0 && features.dim(2) > 0 && features.dim(3) > 0,
          "input 'features' must be [N, C, H, W] with N, H and W above 0, not {}", to_text(features.shape()));
  require(rois.rank() == 2 && rois.dim(1) == 5, "input 'rois' must be [K, 5], not {}", to_text(rois.shape()));
  const RoiPooling settings{.height = int32_attribute(node, "pooled_height", 1),
                            .width = int32_attribute(node, "pooled_width", 1),
                            .samples_per_axis = int32_attribute(node, "sample_num", 0)};
  const int64_t mode = int32_attribute(node, "roi_end_mode", 0, 3);
  const Real scale = node.attr<float>("spatial_scale");
  require(scale > 0 && std::isfinite(scale), "attribute 'spatial_scale' must be above 0, not {}", scale);

  // The operator fixes this, whatever the tensors' type.
  const FloatFormat& format = float_format(float32);
  std::vector<Region> regions;
  for (int64_t k = 0; k < rois.dim(0); ++k) {
    const Bounded image = rois.number(5 * k);
    if (!image.is_point()) raise<NoExpectation>("a batch index is not known exactly");
    const auto extent = [&](int64_t corner) {
      return extent_between(rois.number(5 * k + corner), rois.number(5 * k + corner + 2), scale,
                            mode >= 2 ? 0.5L : 0, mode == 1 ? 1 : 0, format);
    };
    Region region{.image = static_cast<int64_t>(std::clamp<Real>(image.value, -1, features.dim(0))),
                  .y = extent(2),
                  .x = extent(1)};
    const auto may_be_under = [&](Real size) {
      return region.y.may_be_under(size) || region.x.may_be_under(size);
    };
    if (mode >= 2 && settings.samples_per_axis == 0 && may_be_under(format.smallest_normal())) {
      region.convention = &kDisputedEmptyGrid;
    }
    if (mode % 2 == 1 && may_be_under(1)) region.convention = &kDisputedMinimum;
    if (region.image != image.value || region.image < 0 || region.image >= features.dim(0)) {
      region.convention = &kOddBatchIndex;
    }
    if (mode < 2) {
      region.y = region.y.at_least_one_cell(format);
      region.x = region.x.at_least_one_cell(format);
    }
    regions.push_back(region);
  }
  return {pool_regions(features, regions, settings, node.arithmetic(features.type()))};
}

const DefineNpuOperator kNpuRoiAlign(
    {.name = "NPURoiAlign",
     .evaluate = npu_roi_align,
     .shape_rule = {"NPURoiAlign keeps the type and gives the shape [K, C, pooled_height, pooled_width]."},
     .value_rule =
         {"Each bin of NPURoiAlign averages evenly spaced bilinear samples of its box, as roi_end_mode "
          "places it; a sample more than one cell outside the image counts as zero."}},
    {.attributes = {{.name = "pooled_height", .type = AttributeType::integer, .required = true},
                    {.name = "pooled_width", .type = AttributeType::integer, .required = true},
                    integer_attribute("roi_end_mode", 1),
                    integer_attribute("sample_num", 2),
                    {.name = "spatial_scale", .type = AttributeType::real, .required = true}},
     .inputs = {{"features", "T"}, {"rois", "T"}},
     .outputs = {{"y", "T"}},
     .constraints = {tensors_of("T", {float16, float32})}});

}  // namespace
}  // namespace opcert
