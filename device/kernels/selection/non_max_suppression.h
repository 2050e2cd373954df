#pragma once

#include "device/runtime/op.h"

namespace npu {

// Inputs: float boxes [batches, count, 4] and scores [batches, classes, count]; and optionally the most boxes
// for a class, the overlap above which a box is suppressed, and the lowest score.
// Gives a row of batch, class and box for each box that is kept, by batch, class and falling score.
struct NonMaxSuppression {
  // Otherwise a box is two opposite corners.
  bool has_centre_and_size = false;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Refuses one that is outside 0 to 1.
double read_iou_threshold(Executor& executor, const Tensor& threshold);

struct SuppressBoxesArguments {
  static constexpr std::string_view kKernel = "SuppressBoxes";
  bool has_centre_and_size;
  double highest_overlap;
  double lowest_score;
  Tensor boxes;
  Tensor scores;
  // [batches * classes, the most for a class]. It is filled from the front, and without gaps, with the
  // positions of the kept boxes' scores.
  Tensor positions;
  Tensor count;
};

}  // namespace npu
