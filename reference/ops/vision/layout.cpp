#include <numeric>

#include "reference/ops/common/concatenate.h"
#include "reference/ops/common/rearrange.h"
#include "reference/ops/vision/definition.h"

// Operators that move elements.
namespace opcert::vision {
namespace {

using Integers = std::vector<int64_t>;

Signature many_inputs() {
  Signature signature = one_input();
  signature.inputs[0].count = Parameter::Count::variadic;
  return signature;
}

Signature many_outputs() {
  Signature signature = one_input();
  signature.outputs[0].count = Parameter::Count::variadic;
  return signature;
}

void require_colours(const Expected& image) {
  const int64_t channels = image.shape().back();
  require(channels == 3 || channels == 4, "there must be 3 or 4 channels, not {}", channels);
}

Outputs split_channels(const Node& node, const Inputs& in) {
  const Expected& image = in.tensor(0);
  require_colours(image);
  const int64_t channels = image.shape().back();
  require(std::cmp_equal(node.output_count(), channels), "there are {} outputs for {} channels",
          node.output_count(), channels);
  Outputs planes;
  for (int64_t c = 0; c < channels; ++c) planes.emplace_back(slice(image, image.rank() - 1, {c, 1}));
  return planes;
}

Outputs merge_channels(const Node&, const Inputs& in) {
  Outputs outputs{concatenate(in.tensors(), in.tensor(0).rank() - 1)};
  require_colours(outputs[0].tensor);
  return outputs;
}

Outputs hstack(const Node&, const Inputs& in) {
  return {concatenate(in.tensors(), height_axis(in.tensor(0)) + 1)};
}
Outputs vstack(const Node&, const Inputs& in) {
  return {concatenate(in.tensors(), height_axis(in.tensor(0)))};
}

Outputs tile_image(const Node& node, const Inputs& in) {
  const Expected& image = in.tensor(0);
  const auto& multiples = node.attr<Integers>("multiples");
  require(std::ssize(multiples) == image.rank(), "'multiples' has {} entries for {} axes", multiples.size(),
          image.rank());
  Shape shape = image.shape();
  for (int64_t axis = 0; axis < image.rank(); ++axis) {
    require(1 <= multiples[axis] && multiples[axis] <= INT32_MAX / shape[axis],
            "{} times {} is no length from 1 to 2^31 - 1", multiples[axis], shape[axis]);
    shape[axis] *= multiples[axis];
  }
  return {repeated_to(image, shape)};
}

Outputs transpose_image(const Node& node, const Inputs& in) {
  const Expected& image = in.tensor(0);
  const auto& axes = node.attr<Integers>("axes");
  Integers all(image.rank());
  std::iota(all.begin(), all.end(), 0);
  require(std::ranges::is_permutation(axes, all), "'axes' must list each of the {} axes once", image.rank());
  return {permuted(image, axes)};
}

// The left column, read upwards, becomes the top row.
Expected turned_clockwise(const Expected& image) {
  Shape shape = image.shape();
  std::swap(shape[0], shape[1]);
  return rearranged(image, shape, [&](const Index& at, Index& from) {
    from = at;
    from[0] = image.dim(0) - 1 - at[1];
    from[1] = at[0];
  });
}

Outputs rotate_image(const Node& node, const Inputs& in) {
  const int64_t angle = node.attr<int64_t>("angle");
  require(angle == 90 || angle == 180 || angle == 270, "attribute 'angle' must be 90, 180 or 270, not {}",
          angle);
  Expected image = turned_clockwise(in.tensor(0));
  for (int64_t turned = 90; turned < angle; turned += 90) image = turned_clockwise(image);
  return {image};
}

const Define kLayout({
    {.name = "Split",
     .signature = many_outputs(),
     .lowest_rank = 3,
     .evaluate = split_channels,
     .shape_rule = {"Split gives one output for each channel, in the input's shape with one channel."},
     .value_rule = {"Output c of Split is channel c, bit for bit."}},
    {.name = "Merge",
     .signature = many_inputs(),
     .lowest_rank = 3,
     .evaluate = merge_channels,
     .shape_rule = {"Merge gives as many channels as its inputs have together."},
     .value_rule = {"Merge joins the channels of its inputs in order, bit for bit."}},
    {.name = "Hstack",
     .signature = many_inputs(),
     .lowest_rank = 2,
     .evaluate = hstack,
     .shape_rule = {"Hstack adds up the widths: axis 2 at rank 4, and otherwise axis 1."},
     .value_rule = {"Hstack puts its inputs side by side in order, bit for bit."}},
    {.name = "Vstack",
     .signature = many_inputs(),
     .lowest_rank = 2,
     .evaluate = vstack,
     .shape_rule = {"Vstack adds up the heights: axis 1 at rank 4, and otherwise axis 0."},
     .value_rule = {"Vstack puts its inputs one below the other in order, bit for bit."}},
    {.name = "Tile",
     .attributes = {required("multiples", AttributeType::integers)},
     .evaluate = tile_image,
     .shape_rule = {"Tile multiplies each dimension by its entry in multiples."},
     .value_rule = {"Tile repeats the whole input along each axis, bit for bit."}},
    {.name = "Transpose",
     .attributes = {required("axes", AttributeType::integers)},
     .evaluate = transpose_image,
     .shape_rule = {"Axis i of Transpose's output is axis axes[i] of its input."},
     .value_rule = {"Transpose moves each element, bit for bit, so that axis i of the output is axis axes[i] "
                    "of the input."}},
    {.name = "Rotate",
     .attributes = {required("angle", AttributeType::integer)},
     .lowest_rank = 2,
     .highest_rank = 3,
     .evaluate = rotate_image,
     .shape_rule = {"Rotate swaps the height and the width, unless the angle is 180."},
     .value_rule = {"Rotate turns the image clockwise, bit for bit."}},
});

}  // namespace
}  // namespace opcert::vision
