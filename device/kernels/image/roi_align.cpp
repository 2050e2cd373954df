#include "device/kernels/image/roi_align.h"

#include "device/kernels/conversion/cast.h"
#include "device/kernels/movement/trans_data.h"
#include "device/runtime/refusal.h"

namespace npu {
namespace {

// A bin costs the square of this.
constexpr int32_t kMaxSampleNum = 1024;

}  // namespace

std::string ROIAlign::describe() const {
  return fmt::format("ROIAlign[spatial_scale={}, pooled={}x{}, sample_num={}, roi_end_mode={}, pool_mode={}]",
                     spatial_scale, pooled_height, pooled_width, sample_num, roi_end_mode,
                     pool_max ? "max" : "avg");
}

Tensor ROIAlign::launch(Executor& executor, const Operands& in) const {
  const Tensor& features = in[0];
  const Tensor& rois = in[1];
  check(features.rank() == 4, "the features {} are not [N,C,H,W]", dims_text(features.dims()));
  check(rois.rank() == 2 && rois.dims()[1] == 5, "the boxes with their batch index, {}, are not [K,5]",
        dims_text(rois.dims()));
  const Dims& nchw = features.dims();
  check(nchw[0] > 0 && nchw[2] > 0 && nchw[3] > 0, "the features {} hold no image", dims_text(nchw));
  if (sample_num > kMaxSampleNum)
    refuse(OPCERT_UNSUPPORTED, "more than {} samples along a bin", kMaxSampleNum);

  const Tensor output =
      executor.allocate(features.type, {{rois.dims()[0], nchw[1], pooled_height, pooled_width}});
  if (output.size() == 0) return output;
  Tensor stored = features.storage.format == Format::NC1HWC0 ? features : features.view({nchw, Format::NCHW});
  if (executor.feature_format() == Format::NC1HWC0) stored = launch_to_nc1hwc0(executor, stored);
  executor.queue(
      RoiAlignArguments{*this, stored, launch_cast(executor, rois, working_type(features.type)), output});
  return output;
}

}  // namespace npu
