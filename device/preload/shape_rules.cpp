#include "device/preload/shape_rules.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

namespace npu::preload {
namespace {

std::string shape_text(const Shape& shape) { return fmt::format("'{}'", fmt::join(shape, ",")); }

void complain_of_output(const Shape& output, std::string_view expected, Complaints& complaints) {
  complaints.push_back(fmt::format("output shape is {}; expected {}", shape_text(output), expected));
}

void expect_each(std::string_view side, const Shapes& shapes, const Shape& expected, std::string_view why,
                 Complaints& complaints) {
  for (size_t i = 0; i < shapes.size(); ++i) {
    if (shapes[i] == expected) continue;
    complaints.push_back(fmt::format("{} {} has shape {}; expected {}, {}", side, i, shape_text(shapes[i]),
                                     shape_text(expected), why));
  }
}

void expect_either(const Shape& output, const Shape& one, const Shape& other, std::string_view why,
                   Complaints& complaints) {
  if (output == one || output == other) return;
  complain_of_output(
      output, fmt::format("{}{}, {}", shape_text(one), one == other ? "" : " or " + shape_text(other), why),
      complaints);
}

void expect_channels(std::string_view side, const Shape& shape, int64_t fewest, Complaints& complaints) {
  if (shape.back() >= fewest && shape.back() <= 4) return;
  complaints.push_back(
      fmt::format("the {} has C = {} in its last dimension; expected {} to 4", side, shape.back(), fewest));
}

void joined(const Shapes& inputs, const Shape& output, size_t axis, char axis_name, Complaints& complaints) {
  const size_t before = complaints.size();
  Shape sum = inputs[0];
  for (size_t i = 1; i < inputs.size(); ++i) {
    Shape fitting = inputs[0];
    if (inputs[i].size() == fitting.size()) fitting[axis] = inputs[i][axis];
    if (inputs[i] != fitting) {
      complaints.push_back(fmt::format("input {} has shape {}; expected {}, as input 0, but for {}", i,
                                       shape_text(inputs[i]), shape_text(inputs[0]), axis_name));
    }
    // A value has room for 512 shapes, so 64 bits hold the sum.
    sum[axis] += fitting[axis];
  }
  if (complaints.size() > before) return;
  if (sum[axis] > kLongestDimension) {
    complaints.push_back(fmt::format("the inputs' {} adds up to {}; expected at most {}", axis_name,
                                     sum[axis], kLongestDimension));
  } else if (output != sum) {
    complain_of_output(output, fmt::format("{}, the inputs joined along {}", shape_text(sum), axis_name),
                       complaints);
  }
}

}  // namespace

void same_shapes(const Shapes& inputs, const Shapes& outputs, Complaints& complaints) {
  expect_each("input", inputs, inputs[0], "the same shape as input 0: there is no broadcasting", complaints);
  expect_each("output", outputs, inputs[0], "the same shape as input 0", complaints);
}

void split_channels(const Shapes& inputs, const Shapes& outputs, Complaints& complaints) {
  Shape plane = inputs[0];
  const int64_t channels = std::exchange(plane.back(), 1);
  expect_channels("input", inputs[0], 3, complaints);
  if ((channels == 3 || channels == 4) && std::ssize(outputs) != channels) {
    complaints.push_back(fmt::format("wrong count of outputs: {}; expected {}, one for each channel",
                                     outputs.size(), channels));
  }
  expect_each("output", outputs, plane, "the input with C = 1", complaints);
}

void merged_channels(const Shapes& inputs, const Shapes& outputs, Complaints& complaints) {
  expect_channels("output", outputs[0], 3, complaints);
  joined(inputs, outputs[0], inputs[0].size() - 1, 'C', complaints);
}

void stacked_along_width(const Shapes& inputs, const Shapes& outputs, Complaints& complaints) {
  joined(inputs, outputs[0], height_axis(inputs[0].size()) + 1, 'W', complaints);
}

void stacked_along_height(const Shapes& inputs, const Shapes& outputs, Complaints& complaints) {
  joined(inputs, outputs[0], height_axis(inputs[0].size()), 'H', complaints);
}

void tiled(const Shapes& inputs, const Shapes& outputs, Complaints& complaints) {
  if (std::ranges::equal(inputs[0], outputs[0], [](int64_t from, int64_t to) { return to % from == 0; }))
    return;
  complain_of_output(outputs[0], "a multiple of each dimension of " + shape_text(inputs[0]), complaints);
}

void permuted(const Shapes& inputs, const Shapes& outputs, Complaints& complaints) {
  if (!std::ranges::is_permutation(inputs[0], outputs[0]))
    complain_of_output(outputs[0], "a permutation of " + shape_text(inputs[0]), complaints);
}

void rotated(const Shapes& inputs, const Shapes& outputs, Complaints& complaints) {
  Shape turned = inputs[0];
  std::swap(turned[0], turned[1]);
  expect_either(outputs[0], inputs[0], turned, "with H and W kept or swapped", complaints);
}

void reduced(const Shapes& inputs, const Shapes& outputs, Complaints& complaints) {
  const Shape& image = inputs[0];
  const auto without = [&](size_t axis) {
    Shape rest = image;
    rest.erase(rest.begin() + static_cast<ptrdiff_t>(axis));
    return rest;
  };
  if (image.size() > 2) expect_channels("input", image, 1, complaints);
  const size_t height = height_axis(image.size());
  expect_either(outputs[0], without(height), without(height + 1), "the input without H or W", complaints);
}

}  // namespace npu::preload
