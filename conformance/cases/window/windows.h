#pragma once

#include "conformance/cases/draft.h"
#include "reference/ops/window/geometry.h"

// The windows and the summands of convolutions and poolings.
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

// How many rounded terms a sum may have before its bound is too loose to say anything.
int64_t affordable_terms(ElementType type);
// Keeps about `kept` in every `of` elements, and makes the others 0.
Tensor thinned_out(Draft& draft, Tensor tensor, int64_t kept, int64_t of);
// The whole multiples of `step`, up to `steps` of them in size.
Tensor on_a_grid(Draft& draft, std::string_view label, const Shape& shape, int64_t steps, Real step = 1);

}  // namespace opcert
