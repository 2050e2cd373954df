#include "device/kernels/sampling/deform_conv.h"

#include <algorithm>

#include "device/kernels/elementwise/elementwise.h"
#include "device/kernels/matrix/matmul.h"
#include "device/kernels/movement/strided_copy.h"
#include "device/kernels/sampling/sampler.h"

namespace npu {
namespace {

enum DeformConvInput { kImage, kWeights, kOffsets, kBias, kMask };

// The columns are many times the image, so images are convolved together only up to so many elements of them.
constexpr int64_t kColumnsAtOnce = int64_t{1} << 22;

WindowGeometry place_deformed_windows(const DeformConv& op, const Operands& in) {
  const Tensor& image = in[kImage];
  const Tensor& weights = in[kWeights];
  expect_sampled_image(image, SampleFilter::linear);
  weights.expect_rank("W", image.rank());
  const int64_t channels = image.dim(1);
  check(
      channels % op.groups == 0 && weights.dim(0) % op.groups == 0 && weights.dim(1) == channels / op.groups,
      "input 'W' is {}, which does not suit {} channels with a 'group' of {}", dims_text(weights.dims()),
      channels, op.groups);
  check(channels % op.offset_groups == 0, "attribute 'offset_group' is {}, which does not divide {} channels",
        op.offset_groups, channels);

  const Dims kernel(weights.dims().begin() + 2, weights.dims().end());
  WindowGeometry geometry = place_windows(op.window, kernel, image.dims());
  const auto per_tap = [&](int64_t values) {
    const int64_t planes = volume(Dims{op.offset_groups, volume(kernel), values});
    return geometry.each(&WindowAxis::windows, {image.dim(0), planes});
  };
  in[kOffsets].expect_dims("offset", per_tap(std::ssize(kernel)));
  if (in.has(kMask)) in[kMask].expect_dims("mask", per_tap(1));
  if (in.has(kBias)) in[kBias].expect_dims("B", {weights.dim(0)});
  return geometry;
}

// Convolves `count` images, and gives [count, groups, filters of a group, windows].
Tensor launch_deformed_images(Executor& executor, const DeformConv& op, const Operands& in,
                              const WindowGeometry& geometry, int64_t first, int64_t count) {
  const Tensor image = in[kImage].rows(first, count);
  const int64_t taps = volume(geometry.each(&WindowAxis::kernel));
  const int64_t windows = volume(geometry.each(&WindowAxis::windows));
  const Tensor columns = executor.allocate(image.type, {{count, image.dim(1), taps, windows}});
  if (columns.size() > 0) {
    const auto mask = in.has(kMask) ? std::optional(in[kMask].rows(first, count)) : std::nullopt;
    executor.queue(DeformIm2ColArguments{geometry, op.offset_groups, image, in[kOffsets].rows(first, count),
                                         mask, columns});
  }
  const int64_t filters = in[kWeights].dim(0) / op.groups;
  const int64_t depth = in[kWeights].dim(1) * taps;
  Tensor products = launch_matmul(executor, in[kWeights].reshaped({op.groups, filters, depth}),
                                  columns.reshaped({count, op.groups, depth, windows}));
  if (!in.has(kBias)) return products;
  return launch_binary(executor, BinaryFunction::add, products, in[kBias].reshaped({op.groups, filters, 1}));
}

}  // namespace

std::string DeformConv::describe() const {
  return fmt::format("DeformConv[{}, groups={}, offset_groups={}]", window.describe(), groups, offset_groups);
}

Tensor DeformConv::launch(Executor& executor, const Operands& in) const {
  const WindowGeometry geometry = place_deformed_windows(*this, in);
  const int64_t batch = in[kImage].dim(0);
  const Dims dims = geometry.each(&WindowAxis::windows, {batch, in[kWeights].dim(0)});
  if (volume(dims) == 0) return executor.allocate(in[kImage].type, {dims});

  const int64_t columns_per_image =
      volume(geometry.each(&WindowAxis::windows, geometry.each(&WindowAxis::kernel, {in[kImage].dim(1)})));
  const int64_t at_once = divide_up(kColumnsAtOnce, std::max<int64_t>(columns_per_image, 1));
  if (batch <= at_once) return launch_deformed_images(executor, *this, in, geometry, 0, batch).reshaped(dims);

  const Tensor output = executor.allocate(in[kImage].type, {dims});
  for (int64_t first = 0; first < batch; first += at_once) {
    const Tensor part =
        launch_deformed_images(executor, *this, in, geometry, first, std::min(at_once, batch - first));
    launch_strided_copy(executor, {part.size()}, {part, 0, {1}},
                        {output, first * (output.size() / batch), {1}});
  }
  return output;
}

}  // namespace npu
