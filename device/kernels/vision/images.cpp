#include "device/kernels/vision/images.h"

#include "device/kernels/movement/strided_copy.h"

namespace npu {
namespace {

void expect_image(const Tensor& image, int64_t lowest_rank, int64_t highest_rank) {
  check(image.rank() >= lowest_rank && image.rank() <= highest_rank, "rank {} is outside {} to {}",
        image.rank(), lowest_rank, highest_rank);
  if (image.size() == 0)
    refuse(OPCERT_INVALID, "an image cannot be empty, as {} is", dims_text(image.dims()));
}

void expect_colour_image(const Tensor& image) {
  expect_image(image, 3, 4);
  check(image.dim(-1) == 3 || image.dim(-1) == 4, "{} channels are neither 3 nor 4", image.dim(-1));
}

int64_t image_axis(const Tensor& image, ImageAxis axis) {
  return (image.rank() == 4 ? 1 : 0) + static_cast<int64_t>(axis);
}

std::string_view image_axis_name(ImageAxis axis) {
  return axis == ImageAxis::height ? "height" : axis == ImageAxis::width ? "width" : "channels";
}

}  // namespace

std::string CheckImages::describe() const {
  return fmt::format("CheckImages[ranks {} to {}]", lowest_rank, highest_rank);
}

Tensor CheckImages::launch(Executor&, const Operands& in) const {
  expect_image(in[0], lowest_rank, highest_rank);
  for (size_t i = 1; i < in.size(); ++i) expect_same_dims(in[0].dims(), in[i].dims());
  return in[0];
}

std::string SplitChannels::describe() const { return fmt::format("SplitChannels[{}]", channels); }

Values SplitChannels::launch(Executor& executor, const Operands& in) const {
  const Tensor& image = in[0];
  expect_colour_image(image);
  check(image.dim(-1) == channels, "it has {} outputs for {} channels", channels, image.dim(-1));
  Values planes;
  for (int64_t channel = 0; channel < channels; ++channel)
    planes.emplace_back(launch_slice(executor, image, image.rank() - 1, channel, 1));
  return planes;
}

std::string JoinImages::describe() const { return fmt::format("JoinImages[{}]", image_axis_name(along)); }

Tensor JoinImages::launch(Executor& executor, const Operands& in) const {
  const std::vector<Tensor> parts = in.tensors();
  for (const Tensor& part : parts) expect_image(part, along == ImageAxis::channels ? 3 : 2, 4);
  Tensor whole = launch_concat(executor, parts, image_axis(parts[0], along));
  if (along == ImageAxis::channels) expect_colour_image(whole);
  return whole;
}

std::string TransposeImage::describe() const {
  return fmt::format("TransposeImage[axes={}]", dims_text(axes));
}

Tensor TransposeImage::launch(Executor& executor, const Operands& in) const {
  const Tensor& image = in[0];
  expect_image(image, 1, 4);
  check(std::ssize(axes) == image.rank(), "attribute 'axes' has {} entries for rank {}", axes.size(),
        image.rank());
  return launch_transpose(executor, image, resolve_axes("axes", axes, image.rank()));
}

std::string RotateImage::describe() const { return fmt::format("RotateImage[{} degrees]", 90 * quarters); }

// One copy, which walks the source from the corner that becomes the top left.
Tensor RotateImage::launch(Executor& executor, const Operands& in) const {
  const Tensor& image = in[0];
  expect_image(image, 2, 3);
  Dims box = image.dims();
  Strided source = whole_of(image);
  const auto walk_backwards = [&](int64_t axis) {
    source.offset += (box[axis] - 1) * source.steps[axis];
    source.steps[axis] = -source.steps[axis];
  };
  if (quarters != 3) walk_backwards(0);
  if (quarters != 1) walk_backwards(1);
  if (quarters != 2) {
    std::swap(box[0], box[1]);
    std::swap(source.steps[0], source.steps[1]);
  }
  return launch_dense_copy(executor, box, source);
}

std::string ReduceImage::describe() const {
  using enum Reduction;
  const std::string_view name = reduction == sum    ? "sum"
                                : reduction == mean ? "mean"
                                : reduction == max  ? "max"
                                                    : "min";
  return fmt::format("ReduceImage[{}, {}]", name, image_axis_name(along));
}

Tensor ReduceImage::launch(Executor& executor, const Operands& in) const {
  const Tensor& image = in[0];
  expect_image(image, 2, 4);
  check(image.rank() == 2 || image.dim(-1) <= 4, "{} channels are more than 4", image.dim(-1));
  const int64_t axis = image_axis(image, along);
  return launch_reduce(executor, reduction, image, {axis}).reshaped(without_axis(image.dims(), axis));
}

Tensor CheckMultiples::launch(Executor& executor, const Operands& in) const {
  const Tensor& image = in[0];
  expect_image(image, 1, 4);
  in[1].expect_dims("multiples", {image.rank()});
  const Dims multiples = executor.read_integers(in[1]);
  for (int64_t axis = 0; axis < image.rank(); ++axis)
    check(multiples[axis] <= INT32_MAX / image.dim(axis), "attribute 'multiples' makes axis {} too long",
          axis);
  return in[1];
}

}  // namespace npu
