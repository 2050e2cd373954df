#pragma once

#include "conformance/cases/draft.h"
#include "reference/ops/window/geometry.h"

// The windows of convolutions and poolings.
namespace opcert {

struct WindowStyle {
  int64_t lowest_rank = 1;
  // Keeps the last axis short under `tails`, for a case whose tail is in the channels.
  bool short_axes = false;
  // Keeps a pixel in nearly every window.
  bool pads_below_kernel = false;
  // No pixel lies in two windows.
  bool disjoint = false;
  // Whether the drawn lengths count windows, as for ConvTranspose, and not pixels.
  bool transposed = false;
};

struct DrawnWindows : Windows {
  std::string auto_pad = "NOTSET";

  bool is_same() const { return auto_pad.starts_with("SAME"); }
};

// Any geometry that the operator's attributes can express. The number of windows is that without ceil_mode.
DrawnWindows any_windows(Draft& draft, const WindowStyle& style);
// The square windows of a real model, on an image of the size that the theme asks for.
DrawnWindows model_windows(Draft& draft, int64_t kernel, int64_t stride, int64_t pad,
                           bool transposed = false);
// Writes auto_pad, pads, strides and dilations, or now and then leaves out one that has its default.
void write_windows(Draft& draft, const DrawnWindows& windows);

}  // namespace opcert
