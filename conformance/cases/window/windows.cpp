#include "conformance/cases/window/windows.h"

#include <algorithm>

namespace opcert {
namespace {

using Integers = std::vector<int64_t>;

// What the axes of one case have in common, so that plain cases stay frequent at every rank.
struct Features {
  int64_t rank;
  bool same, strided, dilated, padded, wide_pads;
};

void draw_kernel(Draft& draft, const WindowStyle& style, const Features& features, WindowAxis& axis) {
  // An even kernel makes the padding of SAME odd.
  const int64_t usual = features.rank == 3 ? 2 : features.same ? 4 : 3;
  axis.kernel =
      features.rank == 1 ? draft.between("kernel", 1, 5) : draft.pick<int64_t>("kernel", {1, 2, 3, usual});
  if (features.dilated) axis.dilation = draft.between("dilation", 1, features.rank == 3 ? 2 : 3);
  if (features.strided) axis.stride = draft.pick("stride", {1, 2, 2, 3});
  if (style.disjoint) axis.stride += axis.extent() - 1;
  if (!features.padded) return;
  const int64_t widest = features.wide_pads ? axis.extent() + (features.rank == 3 ? 0 : 1) : axis.kernel - 1;
  axis.pad_begin = draft.between("pad before", 0, widest);
  axis.pad_end = draft.between("pad after", 0, widest);
}

void count_windows(const DrawnWindows& windows, WindowAxis& axis) {
  axis.windows = windows.is_same() ? (axis.length + axis.stride - 1) / axis.stride : axis.whole_windows();
}

void draw_length(Draft& draft, const WindowStyle& style, const DrawnWindows& windows, bool has_tail,
                 WindowAxis& axis) {
  const auto rank = std::ssize(windows.axes);
  const int64_t spare = draft.is(Theme::tails) || rank == 3 ? 2 : rank == 2 ? 4 : 7;
  const int64_t pads = axis.pad_begin + axis.pad_end;
  if (style.transposed) {
    axis.windows = has_tail ? draft.tail_length() : draft.between("length", 1, spare);
    while (axis.span() <= pads) ++axis.windows;
    axis.length = axis.span() - pads;
    return;
  }
  // Under SAME, the kernel may be longer than the image.
  const int64_t shortest = windows.is_same() ? 1 : std::max<int64_t>(axis.extent() - pads, 1);
  const int64_t extra =
      has_tail ? (draft.tail_length() - 1) * (draft.one_in("tail in the output", 2) ? axis.stride : 1)
               : draft.between("length", 0, spare + axis.stride - (windows.is_same() ? 0 : 1));
  axis.length = shortest + extra;
  count_windows(windows, axis);
}

void write_list(Draft& draft, const std::string& name, const Integers& values, int64_t usual) {
  if (!draft.knows(name)) return;
  if (std::ranges::count(values, usual) != std::ssize(values) || draft.one_in(name + " is written", 3))
    draft.attribute(name, values);
  draft.suggest_wrong_value(name, Integers(values.size(), usual - 1));
}

}  // namespace

DrawnWindows any_windows(Draft& draft, const WindowStyle& style) {
  DrawnWindows windows;
  if (draft.knows("auto_pad") && draft.one_in("automatic padding", 2))
    windows.auto_pad = draft.pick<std::string>("auto_pad", {"VALID", "SAME_UPPER", "SAME_LOWER"});
  Features features{.rank = std::max<int64_t>(style.lowest_rank,
                                              draft.pick("rank", {1, 2, 2, draft.is(Theme::tails) ? 1 : 3}))};
  features.same = windows.is_same();
  features.strided = !draft.one_in("unit strides", 3);
  features.dilated =
      draft.knows("dilations") && draft.one_in("dilated", windows.auto_pad == "NOTSET" ? 3 : 2);
  features.padded = windows.auto_pad == "NOTSET" && !draft.one_in("unpadded", 4);
  features.wide_pads = !style.pads_below_kernel && draft.one_in("wide pads", 3);
  windows.axes.resize(features.rank);
  for (WindowAxis& axis : windows.axes) {
    draw_kernel(draft, style, features, axis);
    draw_length(draft, style, windows,
                draft.is(Theme::tails) && !style.short_axes && &axis == &windows.axes.back(), axis);
  }
  return windows;
}

DrawnWindows model_windows(Draft& draft, int64_t kernel, int64_t stride, int64_t pad, bool transposed) {
  DrawnWindows windows;
  // Models that come from TensorFlow.
  if (draft.knows("auto_pad") && 2 * pad + 1 == kernel && draft.one_in("same padding", 4)) {
    windows.auto_pad = "SAME_UPPER";
    pad = 0;
  }
  for (int i = 0; i < 2; ++i) {
    const int64_t size =
        draft.is(Theme::large) ? draft.between("size", 42, 48) : draft.pick("size", {4, 5, 7, 8});
    WindowAxis axis{.length = size, .kernel = kernel, .stride = stride, .pad_begin = pad, .pad_end = pad};
    count_windows(windows, axis);
    if (transposed) {
      axis.windows = size / stride;
      axis.length = axis.span() - 2 * pad;
    }
    windows.axes.push_back(axis);
  }
  return windows;
}

void write_windows(Draft& draft, const DrawnWindows& windows) {
  if (draft.knows("auto_pad")) draft.attribute_or_default("auto_pad", windows.auto_pad);
  const Integers pads = windows.each(&WindowAxis::pad_end, windows.each(&WindowAxis::pad_begin));
  if (windows.auto_pad == "NOTSET") write_list(draft, "pads", pads, 0);
  write_list(draft, "strides", windows.each(&WindowAxis::stride), 1);
  write_list(draft, "dilations", windows.each(&WindowAxis::dilation), 1);
}

}  // namespace opcert
