#include "device/kernels/pooling/window.h"

#include <algorithm>
#include <array>
#include <limits>

#include "device/runtime/refusal.h"

namespace npu {
namespace {

// With these, no position overflows.
constexpr int64_t kLongestKernel = std::numeric_limits<int32_t>::max();
constexpr int64_t kLongestSpan = int64_t{1} << 60;

// The `i` below `count` for which `first + i * step` is from 0 up to, and not including, `limit`.
WindowRange steps_within(int64_t first, int64_t step, int64_t count, int64_t limit) {
  const auto steps_to = [&](int64_t target) {
    return target <= first ? 0 : std::min(count, divide_up(target - first, step));
  };
  return {steps_to(0), steps_to(limit)};
}

Dims list_or_default(std::string_view name, const Dims& given, size_t size, int64_t fallback) {
  check(given.empty() || given.size() == size, "attribute '{}' has {} values, but must have {}", name,
        given.size(), size);
  return given.empty() ? Dims(size, fallback) : given;
}

void pad_to_same(WindowAxis& axis, AutoPad auto_pad) {
  axis.windows = divide_up(axis.length, axis.stride);
  share_padding(axis, std::max<int64_t>(axis.span() - axis.length, 0), auto_pad);
}

void count_windows(WindowAxis& axis, bool rounds_up) {
  const int64_t padded = axis.length + axis.pad_begin + axis.pad_end;
  const int64_t room = padded - axis.extent() + (rounds_up ? axis.stride - 1 : 0);
  check(room >= 0, "a kernel that spans {} does not fit a padded length of {}", axis.extent(), padded);
  axis.windows = room / axis.stride + 1;
  if (rounds_up && axis.position(axis.windows - 1, 0) >= axis.length) --axis.windows;
}

}  // namespace

std::string Window::describe() const {
  constexpr std::array kAutoPadNames{"NOTSET", "SAME_UPPER", "SAME_LOWER", "VALID"};
  std::string text = fmt::format("auto_pad={}", kAutoPadNames.at(static_cast<size_t>(auto_pad)));
  const auto add = [&](std::string_view name, const Dims& list) {
    if (!list.empty()) text += fmt::format(", {}={}", name, dims_text(list));
  };
  add("kernel", kernel);
  add("strides", strides);
  add("dilations", dilations);
  add("pads", pads);
  return ceil_mode ? text + ", ceil_mode" : text;
}

int64_t WindowAxis::span() const {
  int64_t last_start = 0;
  check(!__builtin_mul_overflow(windows - 1, stride, &last_start) && last_start <= kLongestSpan,
        "{} windows with a stride of {} span too much", windows, stride);
  return last_start + extent();
}

WindowRange WindowAxis::taps_inside(int64_t window) const {
  return steps_within(position(window, 0), dilation, kernel, length);
}

WindowRange WindowAxis::padded_taps(int64_t window) const {
  return steps_within(window * stride, dilation, kernel, pad_begin + length + pad_end);
}

WindowRange WindowAxis::windows_inside(int64_t tap) const {
  return steps_within(position(0, tap), stride, windows, length);
}

void share_padding(WindowAxis& axis, int64_t total, AutoPad auto_pad) {
  axis.pad_begin = auto_pad == AutoPad::same_upper ? total / 2 : total - total / 2;
  axis.pad_end = total - axis.pad_begin;
}

Dims WindowGeometry::each(int64_t WindowAxis::* member, Dims front) const {
  for (const WindowAxis& axis : axes) front.push_back(axis.*member);
  return front;
}

WindowGeometry window_axes(const Window& window, const Dims& kernel) {
  const size_t rank = kernel.size();
  check(rank > 0, "the kernel has no spatial axis");
  check(window.kernel.empty() || window.kernel == kernel,
        "attribute 'kernel_shape' is {}, but the kernel is {}", dims_text(window.kernel), dims_text(kernel));
  const Dims strides = list_or_default("strides", window.strides, rank, 1);
  const Dims dilations = list_or_default("dilations", window.dilations, rank, 1);
  const Dims pads = list_or_default("pads", window.pads, 2 * rank, 0);

  WindowGeometry geometry;
  for (size_t i = 0; i < rank; ++i) {
    check(kernel[i] > 0, "the kernel has a length of {}", kernel[i]);
    if (kernel[i] > kLongestKernel) refuse(OPCERT_UNSUPPORTED, "a kernel longer than {}", kLongestKernel);
    geometry.axes.push_back({.kernel = kernel[i],
                             .stride = strides[i],
                             .dilation = dilations[i],
                             .pad_begin = pads[i],
                             .pad_end = pads[rank + i]});
  }
  return geometry;
}

WindowGeometry place_windows(const Window& window, const Dims& kernel, const Dims& image) {
  check(image.size() == kernel.size() + 2, "the image {} does not have the {} spatial axes of the kernel {}",
        dims_text(image), kernel.size(), dims_text(kernel));
  // Refuses lengths that are negative, or so large that padding them would overflow.
  volume(image);
  WindowGeometry geometry = window_axes(window, kernel);
  for (size_t i = 0; i < kernel.size(); ++i) {
    WindowAxis& axis = geometry.axes[i];
    axis.length = image[i + 2];
    if (window.auto_pad == AutoPad::same_upper || window.auto_pad == AutoPad::same_lower) {
      pad_to_same(axis, window.auto_pad);
    } else {
      count_windows(axis, window.ceil_mode && window.auto_pad == AutoPad::notset);
    }
  }
  return geometry;
}

}  // namespace npu
