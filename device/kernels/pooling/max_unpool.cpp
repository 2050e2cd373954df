#include "device/kernels/pooling/max_unpool.h"

namespace npu {

std::string MaxUnpool::describe() const { return fmt::format("MaxUnpool[{}]", window.describe()); }

Tensor MaxUnpool::launch(Executor& executor, const Operands& in) const {
  const Tensor& maxima = in[0];
  WindowGeometry geometry = window_axes(window, window.kernel);
  maxima.expect_rank("X", std::ssize(geometry.axes) + 2);
  in[1].expect_dims("I", maxima.dims());

  Dims dims{maxima.dim(0), maxima.dim(1)};
  if (in.has(2)) {
    in[2].expect_dims("output_shape", {maxima.rank()});
    dims = executor.read_integers(in[2]);
    check(dims[0] == maxima.dim(0) && dims[1] == maxima.dim(1),
          "input 'output_shape' is {}, but must have the batch and channels of {}", dims_text(dims),
          dims_text(maxima.dims()));
  } else {
    for (WindowAxis& axis : geometry.axes) {
      axis.windows = maxima.dim(std::ssize(dims));
      dims.push_back(axis.span() - axis.pad_begin - axis.pad_end);
    }
  }
  const Tensor output = executor.allocate(maxima.type, {dims});
  check(output.size() > 0 || maxima.size() == 0, "input 'I' has indices into {}, which is empty",
        dims_text(dims));
  if (output.size() > 0) executor.queue(MaxUnpoolArguments{maxima, in[1], output});
  return output;
}

}  // namespace npu
