#include "device/kernels/pooling/col2im.h"

#include "device/kernels/conversion/cast.h"

namespace npu {

std::string Col2Im::describe() const { return fmt::format("Col2Im[{}]", window.describe()); }

Tensor Col2Im::launch(Executor& executor, const Operands& in) const {
  Dims image = executor.read_list("image_shape", in[1]);
  check(image.size() >= 2, "input 'image_shape' is {}, but must have two lengths or more", dims_text(image));
  in[2].expect_dims("block_shape", in[1].dims());
  image.insert(image.begin(), {1, 1});
  return launch_col2im(executor, in[0], place_windows(window, executor.read_integers(in[2]), image));
}

Tensor launch_col2im(Executor& executor, const Tensor& columns, const WindowGeometry& geometry) {
  const int64_t taps = volume(geometry.each(&WindowAxis::kernel));
  const int64_t windows = volume(geometry.each(&WindowAxis::windows));
  check(columns.rank() == 3 && columns.dim(1) % taps == 0 && columns.dim(2) == windows,
        "input 'input' is {}, but must be [N,C*{},{}]", dims_text(columns.dims()), taps, windows);

  const DataType working = working_type(columns.type);
  const Tensor image = executor.allocate(
      working, {geometry.each(&WindowAxis::length, {columns.dim(0), columns.dim(1) / taps})});
  if (image.size() > 0)
    executor.queue(Col2ImArguments{geometry, launch_cast(executor, columns, working), image});
  return launch_cast(executor, image, columns.type);
}

}  // namespace npu
