#include "reference/ops/window/geometry.h"

#include <algorithm>

namespace opcert {
namespace {

using Integers = std::vector<int64_t>;

constexpr Dispute kNegativePaddingShifts{
    "a negative total padding is split like a positive one, not taken as 0"};
constexpr Dispute kNegativeHalfRoundsDown{"half of an odd negative padding rounds down, not toward zero"};
constexpr Dispute kValidObeysCeilMode{
    "ceil_mode applies under auto_pad=VALID too, as in ONNX's shape inference"};
constexpr Dispute kLateWindowStays{"ceil_mode keeps a last window that starts beyond the image"};
constexpr Dispute kSplitAsInVersion11{"ConvTranspose-1 splits an odd padding as version 11 does"};
constexpr Dispute kOutputPaddingAddsToSame{"output_padding adds to the length that auto_pad=SAME gives"};
constexpr Dispute kSameNeverExtends{"auto_pad=SAME does not lengthen what ConvTranspose computes"};

// So that no product of two lengths overflows.
int64_t bounded_length(int64_t length) {
  if (length > kMaxElements) raise<NoExpectation>("a window's length of {} is above the limit", length);
  return length;
}

// Each entry is at least `lowest`, which is also the default.
Integers list_attribute(const Node& node, std::string_view name, size_t count, int64_t lowest) {
  const Integers list = node.attr_or(name, Integers(count, lowest));
  require(list.size() == count, "attribute '{}' must have {} entries, not {}", name, count, list.size());
  for (const int64_t entry : list)
    require(bounded_length(entry) >= lowest, "the entries of '{}' must be at least {}, not {}", name, lowest,
            entry);
  return list;
}

std::string auto_pad_of(const Node& node) {
  if (!node.knows("auto_pad")) return "NOTSET";
  const std::string& mode = node.one_of("auto_pad", {"NOTSET", "SAME_UPPER", "SAME_LOWER", "VALID"});
  require(mode == "NOTSET" || !node.has("pads"), "'pads' cannot be used together with auto_pad={}", mode);
  return mode;
}

// Without the lengths and the numbers of windows.
Windows written_windows(const Node& node, size_t rank, const Shape& kernel) {
  require(kernel.size() == rank, "the kernel {} does not have the image's {} axes", to_text(kernel), rank);
  const Integers strides = list_attribute(node, "strides", rank, 1);
  const Integers dilations = list_attribute(node, "dilations", rank, 1);
  const Integers pads = list_attribute(node, "pads", 2 * rank, 0);
  Windows windows;
  for (size_t i = 0; i < rank; ++i) {
    require(kernel[i] > 0, "the kernel {} must have positive lengths", to_text(kernel));
    windows.axes.push_back({.kernel = bounded_length(kernel[i]),
                            .stride = strides[i],
                            .dilation = dilations[i],
                            .pad_begin = pads[i],
                            .pad_end = pads[rank + i]});
    bounded_length(windows.axes.back().extent());
  }
  return windows;
}

void split_padding(const Node& node, WindowAxis& axis, int64_t total, bool extra_at_end) {
  if (total >= 0) {
    axis.pad_begin = extra_at_end ? total / 2 : total - total / 2;
  } else if (node.takes(kNegativePaddingShifts)) {
    axis.pad_begin = total / 2 - (total % 2 != 0 && node.takes(kNegativeHalfRoundsDown) ? 1 : 0);
  } else {
    axis.pad_begin = 0;
  }
  axis.pad_end = total - axis.pad_begin;
}

int64_t pooling_windows(const Node& node, const WindowAxis& axis, bool rounds_up) {
  const auto starts_late = [&](int64_t count) {
    return count > 0 && axis.position(count - 1, 0) >= axis.length;
  };
  const bool text_drops_it = node.version() >= 22 && node.schema().name != "LpPool";
  WindowAxis longer = axis;
  if (rounds_up) longer.pad_end += axis.stride - 1;
  int64_t count = longer.whole_windows();
  if (rounds_up && starts_late(count) && (text_drops_it || !node.takes(kLateWindowStays))) --count;
  if (starts_late(longer.whole_windows() - (rounds_up ? 1 : 0)) && (rounds_up || text_drops_it))
    node.mark_unfair("the text and the shape inference drop different windows from a wide right padding");
  return count;
}

int64_t window_count(const Node& node, const WindowAxis& axis, bool valid) {
  if (!node.knows("ceil_mode")) return axis.whole_windows();
  const bool has_rest = (axis.length + axis.pad_begin + axis.pad_end - axis.extent()) % axis.stride != 0;
  return pooling_windows(node, axis,
                         node.flag("ceil_mode") && (!valid || (has_rest && node.takes(kValidObeysCeilMode))));
}

int64_t output_padding_on(const Node& node, const WindowAxis& axis, int64_t padding) {
  require(node.version() < 11 || padding < std::max(axis.stride, axis.dilation),
          "'output_padding' {} must be less than the stride or the dilation", padding);
  if (padding >= axis.stride) node.allow_refusal("'output_padding' may have to be less than the stride");
  return padding;
}

// What auto_pad=SAME takes away from the `full` length of a transposed convolution.
int64_t same_transposed_padding(const Node& node, const WindowAxis& axis, int64_t full) {
  int64_t total = full - axis.windows * axis.stride;
  if (full != axis.span() && node.takes(kOutputPaddingAddsToSame)) total -= full - axis.span();
  return total < 0 && node.takes(kSameNeverExtends) ? 0 : total;
}

// Extends each of the `taps` so far by each of the `steps` along one more axis.
std::vector<WindowTap> crossed(const std::vector<WindowTap>& taps, const std::vector<WindowTap>& steps,
                               int64_t kernel_length, int64_t source_length) {
  std::vector<WindowTap> longer;
  longer.reserve(taps.size() * steps.size());
  for (const WindowTap& tap : taps) {
    for (const WindowTap& step : steps)
      longer.push_back({tap.kernel * kernel_length + step.kernel, tap.source * source_length + step.source});
  }
  return longer;
}

}  // namespace

int64_t WindowAxis::whole_windows() const {
  const int64_t room = length + pad_begin + pad_end - extent();
  return (room >= 0 ? room : room - stride + 1) / stride + 1;
}

Shape Windows::each(int64_t WindowAxis::* field, Shape leading) const {
  for (const WindowAxis& axis : axes) leading.push_back(axis.*field);
  return leading;
}

std::vector<WindowTap> Windows::pixels_in(const Index& window) const {
  std::vector<WindowTap> taps{{0, 0}};
  std::vector<WindowTap> steps;
  for (size_t i = 0; i < axes.size(); ++i) {
    steps.clear();
    for (int64_t tap = 0; tap < axes[i].kernel; ++tap) {
      const int64_t pixel = axes[i].position(window[i], tap);
      if (0 <= pixel && pixel < axes[i].length) steps.push_back({tap, pixel});
    }
    taps = crossed(taps, steps, axes[i].kernel, axes[i].length);
  }
  return taps;
}

std::vector<WindowTap> Windows::windows_over(const Index& pixel) const {
  std::vector<WindowTap> taps{{0, 0}};
  std::vector<WindowTap> steps;
  for (size_t i = 0; i < axes.size(); ++i) {
    steps.clear();
    for (int64_t tap = 0; tap < axes[i].kernel; ++tap) {
      const int64_t distance = pixel[i] - axes[i].position(0, tap);
      const int64_t window = distance / axes[i].stride;
      if (distance >= 0 && distance % axes[i].stride == 0 && window < axes[i].windows)
        steps.push_back({tap, window});
    }
    taps = crossed(taps, steps, axes[i].kernel, axes[i].windows);
  }
  return taps;
}

void Windows::check_work_of(Real sums) const {
  Real taps = 1;
  for (const WindowAxis& axis : axes) taps *= std::max<int64_t>(axis.kernel, 1);
  check_work(taps * std::max<Real>(sums, 1));
  check_element_count(static_cast<int64_t>(taps));
}

void for_each_window(const Windows& windows, const Shape& output, bool transposed,
                     const std::function<void(const WindowSite&)>& visit) {
  if (element_count(output) == 0) return;
  windows.check_work_of(element_count(output));
  const Shape image(output.begin() + 2, output.end());
  const int64_t image_size = element_count(image);
  for_each_index(image, [&](const Index& place, int64_t offset) {
    const std::vector<WindowTap> taps = transposed ? windows.windows_over(place) : windows.pixels_in(place);
    for (int64_t n = 0; n < output[0]; ++n) {
      for (int64_t c = 0; c < output[1]; ++c)
        visit({(n * output[1] + c) * image_size + offset, n, c, place, taps});
    }
  });
}

Shape image_shape_of(const Expected& tensor, std::string_view name) {
  require(tensor.rank() >= 3, "input '{}' must have at least 3 axes, not the shape {}", name,
          to_text(tensor.shape()));
  return {tensor.shape().begin() + 2, tensor.shape().end()};
}

Shape kernel_shape_of(const Node& node, const Expected& weights) {
  Shape kernel = image_shape_of(weights, "W");
  require(node.attr_or("kernel_shape", kernel) == kernel, "'kernel_shape' must be that of the weights, {}",
          to_text(kernel));
  return kernel;
}

Windows windows_over_image(const Node& node, const Shape& image, const Shape& kernel) {
  Windows windows = written_windows(node, image.size(), kernel);
  const std::string auto_pad = auto_pad_of(node);
  const bool same = auto_pad.starts_with("SAME");
  if (same) node.flag("ceil_mode");  // It changes nothing here, but must be 0 or 1.
  for (size_t i = 0; i < image.size(); ++i) {
    WindowAxis& axis = windows.axes[i];
    require(image[i] >= 0, "the image {} has a negative length", to_text(image));
    axis.length = bounded_length(image[i]);
    if (same) {
      axis.windows = (axis.length + axis.stride - 1) / axis.stride;
      split_padding(node, axis, axis.span() - axis.length, auto_pad == "SAME_UPPER");
    } else {
      axis.windows = window_count(node, axis, auto_pad == "VALID");
    }
    require(axis.windows >= 0, "a kernel that spans {} does not fit an axis of {} with its padding",
            axis.extent(), axis.length);
    if (axis.windows == 0)
      node.mark_unfair("no window fits, which is an error to some and an empty result to others");
  }
  return windows;
}

Windows image_under_windows(const Node& node, const Shape& windows, const Shape& kernel) {
  Windows result = written_windows(node, windows.size(), kernel);
  const std::string auto_pad = auto_pad_of(node);
  const Integers output_padding = list_attribute(node, "output_padding", windows.size(), 0);
  const Integers output_shape = list_attribute(node, "output_shape", windows.size(), 0);
  const bool has_shape = node.has("output_shape");
  for (size_t i = 0; i < windows.size(); ++i) {
    WindowAxis& axis = result.axes[i];
    axis.windows = bounded_length(windows[i]);
    if (axis.windows == 0)
      node.mark_unfair("the formula for the output's length presumes an input that has one");
    if (has_shape && (output_shape[i] < axis.windows || auto_pad == "VALID"))
      node.mark_unfair("'output_shape' conflicts with the shape inference, or with auto_pad=VALID");
    const int64_t full = axis.span() + output_padding_on(node, axis, output_padding[i]);
    if (has_shape || auto_pad.starts_with("SAME")) {
      const int64_t total = has_shape ? full - output_shape[i] : same_transposed_padding(node, axis, full);
      // The formula of version 1 contradicts its own description of auto_pad.
      const bool swapped = node.version() == 1 && total % 2 == 1 && !node.takes(kSplitAsInVersion11);
      split_padding(node, axis, total, (auto_pad == "SAME_UPPER") != swapped);
    }
    axis.length = full - axis.pad_begin - axis.pad_end;
  }
  return result;
}

}  // namespace opcert
