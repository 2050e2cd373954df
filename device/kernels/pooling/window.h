#pragma once

#include <string>
#include <vector>

#include "device/runtime/dims.h"

// Sliding windows, as the convolutions and the poolings describe them, over any number of spatial axes.
namespace npu {

enum class AutoPad { notset, same_upper, same_lower, valid };

// The attributes of a node, which are within 32 bits. A list that the node omits is empty.
struct Window {
  Dims kernel;
  Dims strides;
  Dims dilations;
  // All the beginnings, then all the ends.
  Dims pads;
  AutoPad auto_pad = AutoPad::notset;
  bool ceil_mode = false;

  // For an op's description. It leaves out what the node omits.
  std::string describe() const;
};

// From `begin` up to, and not including, `end`, which is not below it.
struct WindowRange {
  int64_t begin = 0;
  int64_t end = 0;

  int64_t size() const { return end - begin; }
};

struct WindowAxis {
  // Of the image, without its padding.
  int64_t length = 1;
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  // Only a transposed convolution has negative ones.
  int64_t pad_begin = 0;
  int64_t pad_end = 0;
  // The length of a pooling's output, and of a transposed convolution's input.
  int64_t windows = 1;

  // From the first tap of a window to its last.
  int64_t extent() const { return (kernel - 1) * dilation + 1; }
  // From the first tap of the first window to the last of the last. Refuses one that no tensor could have.
  int64_t span() const;
  // In the image. Padding lies below 0, and from `length` on.
  int64_t position(int64_t window, int64_t tap) const { return window * stride + tap * dilation - pad_begin; }

  // The taps of a window that are in the image, and those that are in the image or its padding.
  WindowRange taps_inside(int64_t window) const;
  WindowRange padded_taps(int64_t window) const;
  // The windows that have this tap in the image.
  WindowRange windows_inside(int64_t tap) const;
};

// Half goes to each side. What is left over goes to the end for SAME_UPPER, and otherwise to the beginning.
void share_padding(WindowAxis& axis, int64_t total, AutoPad auto_pad);

struct WindowGeometry {
  std::vector<WindowAxis> axes;

  // `front`, and then one member of each axis: `each(&WindowAxis::windows, {batch, channels})`.
  Dims each(int64_t WindowAxis::* member, Dims front = {}) const;
};

// Checks the attributes against a kernel, which `window.kernel` must equal unless it is empty, and gives each
// axis its kernel, stride, dilation and explicit pads. Transposed ops work out the rest from there.
WindowGeometry window_axes(const Window& window, const Dims& kernel);

// The same, and then places the windows on an image [N, C, D1, ..., Dn]. SAME never pads by less than 0.
// ceil_mode acts with explicit pads alone, and adds no window that would start beyond the image.
WindowGeometry place_windows(const Window& window, const Dims& kernel, const Dims& image);

}  // namespace npu
