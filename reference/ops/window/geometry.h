#pragma once

#include <functional>
#include <vector>

#include "reference/engine/operator.h"

// Where the windows of a convolution or a pooling lie. An image is the spatial axes of one channel.
namespace opcert {

struct WindowAxis {
  // Of the image.
  int64_t length = 1;
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad_begin = 0;
  int64_t pad_end = 0;
  int64_t windows = 1;

  int64_t extent() const { return (kernel - 1) * dilation + 1; }
  int64_t position(int64_t window, int64_t tap) const { return window * stride - pad_begin + tap * dilation; }
  // The cells from the first window's start to the last one's end.
  int64_t span() const { return (windows - 1) * stride + extent(); }
  // How many windows fit into the padded image. Negative if it is far too short.
  int64_t whole_windows() const;
};

// Two flat offsets: of a cell of the kernel, and of the element that it meets.
struct WindowTap {
  int64_t kernel;
  int64_t source;
};

struct Windows {
  std::vector<WindowAxis> axes;

  // One field of every axis, after the `leading` entries.
  Shape each(int64_t WindowAxis::* field, Shape leading = {}) const;
  int64_t kernel_size() const { return element_count(each(&WindowAxis::kernel)); }

  // The pixels in a window, without the padding.
  std::vector<WindowTap> pixels_in(const Index& window) const;
  // The windows that reach a pixel.
  std::vector<WindowTap> windows_over(const Index& pixel) const;
  // Throws NoExpectation if `sums` such walks over the kernel are too much.
  void check_work_of(Real sums) const;
};

// An element of an output [N, C, ...], and where on the input's image it draws from.
struct WindowSite {
  int64_t offset;
  int64_t batch;
  int64_t channel;
  const Index& place;
  const std::vector<WindowTap>& taps;
};

// Visits each element of an output whose image is the windows or, if `transposed`, the one under them.
void for_each_window(const Windows& windows, const Shape& output, bool transposed,
                     const std::function<void(const WindowSite&)>& visit);

// The axes after the batch and the channels, of which there must be at least one.
Shape image_shape_of(const Expected& tensor, std::string_view name);
// The weights' spatial axes, which `kernel_shape` must repeat if it is given.
Shape kernel_shape_of(const Node& node, const Expected& weights);

// The windows over an image, by the node's strides, dilations, pads, auto_pad and ceil_mode.
Windows windows_over_image(const Node& node, const Shape& image, const Shape& kernel);
// The reverse, for ConvTranspose and MaxUnpool: the image over which there are this many windows.
Windows image_under_windows(const Node& node, const Shape& windows, const Shape& kernel);

}  // namespace opcert
