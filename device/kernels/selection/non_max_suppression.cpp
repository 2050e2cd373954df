#include "device/kernels/selection/non_max_suppression.h"

#include <algorithm>
#include <limits>

#include "device/kernels/indexing/positions.h"
#include "device/kernels/movement/strided_copy.h"
#include "device/kernels/selection/top_k.h"

namespace npu {

double read_iou_threshold(Executor& executor, const Tensor& threshold) {
  const double value = executor.read_real("iou_threshold", threshold);
  check(value >= 0 && value <= 1, "input 'iou_threshold' is {}, outside 0 to 1", value);
  return value;
}

std::string NonMaxSuppression::describe() const {
  return fmt::format("NonMaxSuppression[boxes={}]", has_centre_and_size ? "centre and size" : "corners");
}

Tensor NonMaxSuppression::launch(Executor& executor, const Operands& in) const {
  const Tensor& boxes = in[0];
  const Tensor& scores = in[1];
  scores.expect_rank("scores", 3);
  const int64_t box_count = scores.dim(2);
  boxes.expect_dims("boxes", {scores.dim(0), box_count, 4});
  const int64_t most = in.has(2) ? executor.read_integer("max_output_boxes_per_class", in[2]) : 0;
  const double highest_overlap = in.has(3) ? read_iou_threshold(executor, in[3]) : 0;
  const double lowest_score =
      in.has(4) ? executor.read_real("score_threshold", in[4]) : -std::numeric_limits<double>::infinity();
  if (most <= 0 || scores.size() == 0) return executor.allocate(OPCERT_INT64, {{0, 3}});
  if (box_count > kMaxRankedLength) refuse(OPCERT_UNSUPPORTED, "more than {} boxes", kMaxRankedLength);

  const Tensor positions =
      executor.allocate(OPCERT_INT64, {{scores.size() / box_count, std::min(most, box_count)}});
  const Tensor count = executor.allocate(OPCERT_INT64, {});
  executor.queue(SuppressBoxesArguments{has_centre_and_size, highest_overlap, lowest_score, boxes, scores,
                                        positions, count});
  const Tensor kept = positions.flattened().rows(0, executor.read_integers(count)[0]);
  return launch_transpose(executor, launch_coordinates(executor, scores.dims(), kept), {1, 0});
}

}  // namespace npu
