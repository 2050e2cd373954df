#pragma once

#include "device/runtime/op.h"

namespace npu {

// Inputs: boxes [N, 4] and ground truths [M, 4], as corners. Gives [M, N].
struct Iou {
  // Added to the sides of the boxes and of their overlap.
  float eps = 0;
  // Divides by the ground truth's area, and not by the union.
  bool iof = false;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

enum class OverlapPenalty { none, GIoU, DIoU, CIoU };

// The ops GIoU, DIoU and CIoU. Inputs: boxes [4, N] and ground truths [4, M]. Gives [M, N] if it crosses
// them, and otherwise [1, N]. CIoU also gives the differences of atan(width / height).
struct PenalisedIou {
  OverlapPenalty penalty = OverlapPenalty::GIoU;
  // The rows are x, y, width and height, and not corners.
  bool trans = false;
  bool is_cross = false;
  bool iof = false;

  std::string describe() const;
  Values launch(Executor& executor, const Operands& in) const;
};

// All of its tensors are float.
struct BoxOverlapArguments {
  static constexpr std::string_view kKernel = "BoxOverlap";
  PenalisedIou form;
  float eps;
  // [4, N] and [4, M]
  Tensor boxes;
  Tensor truths;
  Tensor overlap;
  // For CIoU alone.
  Tensor atan_sub;
};

}  // namespace npu
