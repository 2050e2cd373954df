#include "device/kernels/matrix/conv_transpose.h"

#include "device/kernels/elementwise/elementwise.h"
#include "device/kernels/matrix/convolution.h"
#include "device/kernels/matrix/matmul.h"
#include "device/kernels/pooling/col2im.h"

namespace npu {
namespace {

void expect_one_per_axis(std::string_view name, const std::optional<Dims>& list, size_t axes) {
  if (list)
    check(list->size() == axes, "attribute '{}' has {} values, but must have {}", name, list->size(), axes);
}

// A window for each pixel of the input, on an image that is the output.
WindowGeometry transposed_geometry(const ConvTranspose& op, const Tensor& x, const Tensor& w) {
  WindowGeometry geometry = window_axes(op.window, {w.dims().begin() + 2, w.dims().end()});
  expect_one_per_axis("output_padding", op.output_padding, geometry.axes.size());
  expect_one_per_axis("output_shape", op.output_shape, geometry.axes.size());
  const AutoPad auto_pad = op.window.auto_pad;
  for (size_t i = 0; i < geometry.axes.size(); ++i) {
    WindowAxis& axis = geometry.axes[i];
    axis.windows = x.dims()[i + 2];
    const int64_t added = op.output_padding ? (*op.output_padding)[i] : 0;
    check(!op.limits_output_padding || added < std::max(axis.stride, axis.dilation),
          "attribute 'output_padding' is {}, which is below neither the stride nor the dilation", added);
    const int64_t unpadded = axis.span() + added;
    if (op.output_shape || auto_pad == AutoPad::same_upper || auto_pad == AutoPad::same_lower) {
      const int64_t total = unpadded - (op.output_shape ? (*op.output_shape)[i] : axis.windows * axis.stride);
      share_padding(axis, total, auto_pad);
    }
    axis.length = unpadded - axis.pad_begin - axis.pad_end;
    check(axis.length >= 0, "attribute 'pads' leaves the output a length of {}", axis.length);
    axis.pad_end -= added;
  }
  return geometry;
}

}  // namespace

std::string ConvTranspose::describe() const {
  std::string text = fmt::format("ConvTranspose[{}, groups={}", window.describe(), groups);
  if (output_padding) text += ", output_padding=" + dims_text(*output_padding);
  if (output_shape) text += ", output_shape=" + dims_text(*output_shape);
  return text + "]";
}

Tensor ConvTranspose::launch(Executor& executor, const Operands& in) const {
  const Tensor& x = in[0];
  const Tensor& w = in[1];
  if (x.rank() < 3 || w.rank() != x.rank() || x.dim(1) != w.dim(0) || x.dim(1) % groups != 0) {
    refuse(OPCERT_INVALID, "inputs 'X' {} and 'W' {} do not suit each other where attribute 'group' is {}",
           dims_text(x.dims()), dims_text(w.dims()), groups);
  }
  if (in.has(2)) in[2].expect_dims("B", {volume(Dims{groups, w.dim(1)})});
  const WindowGeometry geometry = transposed_geometry(*this, x, w);

  const int64_t depth = x.dim(1) / groups;
  const int64_t shares = volume(w.dims(), 1, w.rank());
  const int64_t pixels = volume(x.dims(), 2, x.rank());
  const Tensor columns = launch_matmul(executor, w.reshaped({groups, depth, shares}),
                                       x.reshaped({x.dim(0), groups, depth, pixels}), /*transpose_a=*/true);
  const Tensor y = launch_col2im(executor, columns.reshaped({x.dim(0), groups * shares, pixels}), geometry);
  return in.has(2) ? launch_binary(executor, BinaryFunction::add, y, along_channels(in[2], y)) : y;
}

}  // namespace npu
