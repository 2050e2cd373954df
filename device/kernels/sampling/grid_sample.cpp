#include "device/kernels/sampling/grid_sample.h"

#include <array>

#include "device/kernels/conversion/cast.h"

namespace npu {
namespace {

DataType sampled_type(SampleFilter filter, DataType image) {
  if (filter == SampleFilter::nearest) return image;
  if (image == OPCERT_STRING) refuse(OPCERT_UNSUPPORTED, "strings cannot be interpolated");
  if (kWideIntegers.has(image)) return OPCERT_DOUBLE;
  return kNarrowIntegers.has(image) || image == OPCERT_BOOL ? OPCERT_FLOAT : working_type(image);
}

}  // namespace

std::string GridSample::describe() const {
  constexpr std::array kFilterNames{"linear", "nearest", "cubic"};
  constexpr std::array kPaddingNames{"zeros", "border", "reflection"};
  return fmt::format("GridSample[{}, padding={}, align_corners={}]",
                     kFilterNames.at(static_cast<size_t>(sampler.filter)),
                     kPaddingNames.at(static_cast<size_t>(sampler.padding)), sampler.align_corners);
}

Tensor GridSample::launch(Executor& executor, const Operands& in) const {
  const Tensor& image = in[0];
  const Tensor& grid = in[1];
  if (only_planar) image.expect_rank("X", 4);
  expect_sampled_image(image, sampler.filter);
  grid.expect_rank("grid", image.rank());
  check(grid.dim(0) == image.dim(0) && grid.dim(-1) == image.rank() - 2,
        "input 'grid' is {}, but must be [{},...,{}]", dims_text(grid.dims()), image.dim(0),
        image.rank() - 2);

  Dims dims(grid.dims().begin(), grid.dims().end() - 1);
  dims.insert(dims.begin() + 1, image.dim(1));
  const Tensor output = executor.allocate(sampled_type(sampler.filter, image.type), {dims});
  if (output.size() > 0) {
    check(image.size() > 0 || sampler.padding == SamplePadding::zeros,
          "input 'X' is {}, which has no pixel to repeat", dims_text(image.dims()));
    executor.queue(GridSampleArguments{sampler, launch_cast(executor, image, output.type),
                                       launch_cast(executor, grid, working_type(grid.type)), output});
  }
  return launch_cast(executor, output, image.type);
}

}  // namespace npu
