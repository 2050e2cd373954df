#pragma once

#include "device/kernels/host/matrix/gemm.h"
#include "device/kernels/matrix/convolution.h"

namespace npu {

// Cuts the windows of a convolution, counted through all its images, into boxes of consecutive ones. The
// patch of a box is what they read, padding included, with the channels last. So every window finds its taps
// at the same offsets, and the patch can be multiplied as it is.
class WindowPatches {
 public:
  WindowPatches(const ConvArguments& args, int64_t thread_count);

  int64_t box_count() const { return box_count_; }
  int64_t box_size() const { return std::ssize(window_offsets_); }

  // One thread's patch.
  class Patch {
   public:
    explicit Patch(const WindowPatches& patches);

    void move_to(int64_t box);
    WindowRange windows() const { return windows_; }
    // A row for each window, and a term for each tap and each channel from this one on.
    LeftFactor from_channel(int64_t channel) const;

   private:
    // Pixels that are evenly spaced along an axis of the image, and adjacent in the patch.
    struct Run {
      int64_t in_image;
      int64_t in_patch;
      int64_t count;
    };

    // Returns whether any of the taps are padding.
    bool find_runs(size_t axis, WindowRange windows);
    void copy_runs(size_t axis, Cursor image, Cursor patch) const;

    const WindowPatches& patches_;
    Memory scratch_;
    Cursor first_;
    int64_t box_ = -1;
    WindowRange windows_;
    std::vector<std::vector<Run>> runs_;
  };

 private:
  struct Axis : WindowAxis {
    int64_t image_step = 0;
    int64_t patch_step = 0;
    // Of a box, in windows.
    int64_t box_length = 1;

    int64_t reach(int64_t count) const { return (count - 1) * stride + extent(); }
    // Where windows leave gaps, the patch holds each tap's pixels one after the other, and not the gaps.
    bool is_by_taps() const { return kernel * box_length < reach(box_length); }
    int64_t patch_length() const { return std::min(kernel * box_length, reach(box_length)); }
  };

  void add_axes(const ConvArguments& args);
  // Gives the size of the patch.
  int64_t shape_box(int64_t most_windows);
  void find_offsets();

  const Tensor& image_;
  int64_t channel_step_;
  bool is_depthwise_;
  // The batch comes first, as an axis with a kernel of 1.
  std::vector<Axis> axes_;
  // The image serves as the patch.
  bool is_in_place_ = false;
  int64_t patch_size_ = 0;
  int64_t box_count_ = 1;
  Dims window_offsets_{0};
  Dims tap_offsets_{0};
};

}  // namespace npu
