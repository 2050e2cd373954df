#include "device/kernels/detection/non_max_suppression_v4.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "device/kernels/conversion/cast.h"
#include "device/kernels/movement/padding.h"
#include "device/kernels/movement/strided_copy.h"
#include "device/kernels/selection/non_max_suppression.h"

namespace npu {

std::string NonMaxSuppressionV4::describe() const {
  return fmt::format("NonMaxSuppressionV4[pad_to_max_output_size={}]", pad_to_max_output_size);
}

Values NonMaxSuppressionV4::launch(Executor& executor, const Operands& in) const {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const auto in_float = [&](size_t i) { return launch_cast(executor, in[i], OPCERT_FLOAT); };
  in[1].expect_rank("scores", 1);
  const int64_t box_count = in[1].dim(0);
  in[0].expect_dims("boxes", {box_count, 4});
  if (box_count > INT32_MAX) refuse(OPCERT_UNSUPPORTED, "more than {} boxes", INT32_MAX);
  const int64_t most = executor.read_integer("max_output_size", in[2]);
  const double highest_overlap = read_iou_threshold(executor, in_float(3));
  const double score_to_exceed = executor.read_real("score_threshold", in_float(4));

  const Tensor positions = executor.allocate(OPCERT_INT64, {{1, std::min(most, box_count)}});
  int64_t kept = 0;
  if (positions.size() > 0 && score_to_exceed < kInfinity) {
    const Tensor count = executor.allocate(OPCERT_INT64, {});
    // The kernel keeps a score that equals its threshold.
    executor.queue(SuppressBoxesArguments{false, highest_overlap, std::nextafter(score_to_exceed, kInfinity),
                                          in_float(0).reshaped({1, box_count, 4}),
                                          in_float(1).reshaped({1, 1, box_count}), positions, count});
    kept = executor.read_integers(count)[0];
  }
  Tensor indices = launch_cast(executor, positions.flattened().rows(0, kept), OPCERT_INT32);
  if (pad_to_max_output_size)
    indices = launch_pad(executor, indices, {0}, {most - kept}, launch_zeros(executor, OPCERT_INT32, {}));
  return {indices, executor.upload_scalar(OPCERT_INT32, static_cast<int32_t>(kept))};
}

}  // namespace npu
