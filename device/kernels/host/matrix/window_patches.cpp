#include "device/kernels/host/matrix/window_patches.h"

#include <algorithm>
#include <cstring>
#include <ranges>
#include <utility>

namespace npu {
namespace {

constexpr int64_t kMostBoxWindows = 510;
// Threads get smaller boxes, so that they finish together.
constexpr int64_t kBoxesPerThread = 4;
constexpr int64_t kFewestSharedWindows = 200;
// Half of a small second-level cache.
constexpr size_t kPatchBytes = size_t{256} << 10;
constexpr int64_t kPatchLineBytes = 64;

// Each pixel is a window.
bool is_identity(const WindowAxis& axis) {
  return axis.kernel == 1 && axis.stride == 1 && axis.pad_begin == 0 && axis.pad_end == 0;
}

// Each offset, followed by those that are up to `count - 1` steps further on.
Dims spread(const Dims& offsets, int64_t count, int64_t step) {
  Dims all;
  all.reserve(offsets.size() * count);
  for (const int64_t offset : offsets) {
    for (int64_t i = 0; i < count; ++i) all.push_back(offset + i * step);
  }
  return all;
}

}  // namespace

WindowPatches::WindowPatches(const ConvArguments& args, int64_t thread_count)
    : image_(args.image),
      channel_step_(has_channels_last(image_) ? 1 : volume(image_.dims(), 2, image_.rank())),
      is_depthwise_(args.is_depthwise()) {
  add_axes(args);
  is_in_place_ = channel_step_ == 1 && !is_depthwise_ && std::ranges::all_of(axes_, [](const Axis& axis) {
                   return axis.kernel == 1 && axis.pad_begin == 0 && axis.pad_end == 0;
                 });
  // Each box reads all the weights, so large ones are worth a large patch.
  const auto room = static_cast<int64_t>(std::max(kPatchBytes, args.weights.stored_bytes() / 2) /
                                         element_bytes(image_.type));
  const int64_t windows = args.output.size() / args.output.dim(1);
  const int64_t share = thread_count > 1 ? windows / (kBoxesPerThread * thread_count) : kMostBoxWindows;
  int64_t most_windows = std::clamp(share, kFewestSharedWindows, kMostBoxWindows);
  while ((patch_size_ = shape_box(most_windows)) > room && !is_in_place_ && most_windows > 1)
    most_windows = most_windows * 3 / 4;
  // A depthwise product reads to the end of its last panel.
  patch_size_ += gemm_kernels_for(image_.type).panel_width;
  find_offsets();
}

void WindowPatches::add_axes(const ConvArguments& args) {
  axes_.push_back(
      {{.length = image_.dim(0), .windows = image_.dim(0)}, volume(image_.dims(), 1, image_.rank())});
  for (const WindowAxis& axis : args.geometry.axes) {
    if (axes_.size() > 1 && is_identity(axes_.back()) && is_identity(axis)) {
      axes_.back().length = axes_.back().windows *= axis.length;
    } else {
      axes_.push_back({axis});
    }
    // Without channels nothing is read, and no weights bound the kernel.
    if (args.terms() == 0) axes_.back().kernel = 1;
  }
  int64_t step = has_channels_last(image_) ? image_.dim(1) : 1;
  for (size_t axis = axes_.size() - 1; axis > 0; step *= axes_[axis--].length) axes_[axis].image_step = step;
}

int64_t WindowPatches::shape_box(int64_t most_windows) {
  // Pixels that are an even number of lines apart would crowd into a few sets of the cache.
  const int64_t line = kPatchLineBytes / Cursor(image_).element_size;
  const int64_t channels = image_.dim(1);
  int64_t size = channels > 0 && channels % (4 * line) == 0 ? channels + line : channels;
  for (Axis& axis : std::views::reverse(axes_)) {
    axis.box_length = even_part(axis.windows, most_windows);
    most_windows = std::max<int64_t>(most_windows / axis.windows, 1);
    axis.patch_step = size;
    size *= axis.patch_length();
  }
  return size;
}

void WindowPatches::find_offsets() {
  for (const Axis& axis : axes_) {
    box_count_ *= divide_up(axis.windows, axis.box_length);
    const bool is_by_taps = !is_in_place_ && axis.is_by_taps();
    const int64_t step = is_in_place_ ? axis.image_step : axis.patch_step;
    if (axis.box_length > 1)
      window_offsets_ = spread(window_offsets_, axis.box_length, step * (is_by_taps ? 1 : axis.stride));
    if (axis.kernel > 1)
      tap_offsets_ = spread(tap_offsets_, axis.kernel, step * (is_by_taps ? axis.box_length : axis.dilation));
  }
}

WindowPatches::Patch::Patch(const WindowPatches& patches) : patches_(patches), runs_(patches.axes_.size()) {
  if (patches.is_in_place_) return;
  scratch_ = allocate_scratch(patches.image_.type, patches.patch_size_);
  first_ = {scratch_.get(), patches.image_.type};
}

void WindowPatches::Patch::move_to(int64_t box) {
  if (box == box_) return;
  // The first time, it also clears what lies between pixels and after them.
  bool clears = std::exchange(box_, box) < 0;
  Cursor corner(patches_.image_);
  int64_t first_window = 0;
  int64_t count = 1;
  for (int64_t i = std::ssize(patches_.axes_) - 1, inner_windows = 1; i >= 0; --i) {
    const Axis& axis = patches_.axes_[i];
    const int64_t boxes = divide_up(axis.windows, axis.box_length);
    const int64_t begin = box % boxes * axis.box_length;
    const WindowRange windows{begin, std::min(begin + axis.box_length, axis.windows)};
    if (patches_.is_in_place_) {
      corner = corner + axis.position(begin, 0) * axis.image_step;
    } else {
      clears |= find_runs(i, windows);
    }
    box /= boxes;
    first_window += begin * inner_windows;
    inner_windows *= axis.windows;
    count *= windows.size();
  }
  windows_ = {first_window, first_window + count};
  if (patches_.is_in_place_) {
    first_ = corner;
    return;
  }
  if (clears) std::memset(first_.address, 0, patches_.patch_size_ * first_.element_size);
  if (patches_.image_.size() > 0) copy_runs(0, corner, first_);
}

bool WindowPatches::Patch::find_runs(size_t axis_number, WindowRange windows) {
  const Axis& axis = patches_.axes_[axis_number];
  std::vector<Run>& runs = runs_[axis_number];
  runs.clear();
  if (!axis.is_by_taps()) {
    const int64_t start = axis.position(windows.begin, 0);
    const int64_t begin = std::max<int64_t>(start, 0);
    const int64_t count = std::min(start + axis.reach(windows.size()), axis.length) - begin;
    if (count > 0) runs.push_back({begin, begin - start, count});
    return count < axis.reach(windows.size());
  }
  bool meets_padding = false;
  for (int64_t tap = 0; tap < axis.kernel; ++tap) {
    const WindowRange inside = axis.windows_inside(tap);
    const int64_t begin = std::max(inside.begin, windows.begin);
    const int64_t count = std::min(inside.end, windows.end) - begin;
    if (count > 0)
      runs.push_back({axis.position(begin, tap), tap * axis.box_length + begin - windows.begin, count});
    meets_padding |= count < windows.size();
  }
  return meets_padding;
}

void WindowPatches::Patch::copy_runs(size_t axis_number, Cursor image, Cursor patch) const {
  const Axis& axis = patches_.axes_[axis_number];
  for (const Run& run : runs_[axis_number]) {
    const int64_t spacing = axis.is_by_taps() && run.count > 1 ? axis.stride : 1;
    const MatrixView from{image + run.in_image * axis.image_step, spacing * axis.image_step,
                          patches_.channel_step_};
    const MatrixView to{patch + run.in_patch * axis.patch_step, axis.patch_step};
    if (axis_number + 1 == runs_.size()) {
      copy_matrix(from, to, run.count, patches_.image_.dim(1));
      continue;
    }
    for (int64_t i = 0; i < run.count; ++i)
      copy_runs(axis_number + 1, from.from(i, 0).first, to.from(i, 0).first);
  }
}

LeftFactor WindowPatches::Patch::from_channel(int64_t channel) const {
  return {first_ + channel, std::span(patches_.window_offsets_).first(windows_.size()), patches_.tap_offsets_,
          1, patches_.is_depthwise_};
}

}  // namespace npu
