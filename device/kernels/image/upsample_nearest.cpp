#include "device/kernels/image/upsample_nearest.h"

#include <algorithm>
#include <cmath>

#include "device/kernels/image/index_gather.h"
#include "device/runtime/refusal.h"

namespace npu {
namespace {

size_t first_spatial_axis(const Layout& layout) {
  const size_t rank = layout.format == Format::NLC ? 3 : 4;
  check(layout.format != Format::ND && layout.format != Format::NC1HWC0, "format {} is not NLC, NCHW or NHWC",
        format_name(layout.format));
  check(layout.dims.size() == rank, "shape {} does not suit layout {}", dims_text(layout.dims),
        format_name(layout.format));
  return layout.format == Format::NCHW ? 2 : 1;
}

Layout resized(Layout layout, const Dims& output_size) {
  const size_t first = first_spatial_axis(layout);
  check(output_size.size() == layout.dims.size() - 2,
        "attribute 'output_size' has {} entries, but {} needs {}", output_size.size(),
        format_name(layout.format), layout.dims.size() - 2);
  for (size_t i = 0; i < output_size.size(); ++i) {
    check(output_size[i] > 0, "attribute 'output_size' has the entry {}, which is not positive",
          output_size[i]);
    check(layout.dims[first + i] > 0, "the input has an empty spatial axis");
    layout.dims[first + i] = output_size[i];
  }
  return layout;
}

AxisIndices spatial_indices(int64_t input, int64_t output, float step, bool exact_mode) {
  AxisIndices indices(output);
  for (int64_t d = 0; d < output; ++d) {
    const float position = (static_cast<float>(d) + (exact_mode ? 0.5F : 0.0F)) * step;
    indices[d] = static_cast<int64_t>(std::min<double>(position, static_cast<double>(input - 1)));
  }
  return indices;
}

}  // namespace

Tensor launch_upsample_nearest(Executor& executor, const Tensor& self, const Dims& output_size,
                               float scales_h, float scales_w, bool exact_mode) {
  check(self.type != OPCERT_UNDEFINED, "there is no input");
  check(kUpsampleNearestTypes.has(self.type), "the input cannot be {}", type_name(self.type));
  check(std::isfinite(scales_h) && std::isfinite(scales_w),
        "attributes 'scales_h' and 'scales_w' must be finite");
  Tensor output =
      executor.allocate(self.type, resized(self.original, output_size), resized(self.storage, output_size));
  if (output.size() == 0) return output;

  std::vector<AxisIndices> indices;
  for (const int64_t length : self.storage.dims) indices.push_back(identity_indices(length));
  const size_t first = first_spatial_axis(self.storage);
  for (size_t i = 0; i < output_size.size(); ++i) {
    const int64_t length = self.storage.dims[first + i];
    float step = i == 0 ? scales_h : scales_w;
    if (step <= 0) step = static_cast<float>(length) / static_cast<float>(output_size[i]);
    if (self.rank() == 4 && length == output_size[i]) step = 1;
    indices[first + i] = spatial_indices(length, output_size[i], step, exact_mode);
  }
  launch_index_gather(executor, self, output, std::move(indices));
  return output;
}

std::string UpsampleNearest::describe() const {
  return fmt::format("UpsampleNearest[output_size={}, scales_h={}, scales_w={}, exact_mode={}, layout={}]",
                     dims_text(output_size), scales_h, scales_w, exact_mode,
                     layout ? format_name(*layout) : "by rank");
}

Tensor UpsampleNearest::launch(Executor& executor, const Operands& in) const {
  const Format format = layout.value_or(in[0].rank() == 3 ? Format::NLC : Format::NCHW);
  const Tensor output = launch_upsample_nearest(executor, in[0].view({in[0].dims(), format}), output_size,
                                                scales_h, scales_w, exact_mode);
  return output.view({output.dims()});
}

}  // namespace npu
