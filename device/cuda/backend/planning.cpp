#include "device/cuda/backend/planning.h"

namespace npu::cuda {

void expect_room_for_axis(int rank) {
  if (rank == kMaxAxes) refuse(OPCERT_UNSUPPORTED, "more than {} axes are left after merging", kMaxAxes);
}

StridedWalk strided_walk(const std::vector<Stride>& strides) {
  StridedWalk walk{};
  for (const Stride& stride : strides) {
    StridedWalk::Axis* inner = walk.rank > 0 ? &walk.axes[walk.rank - 1] : nullptr;
    if (inner != nullptr && stride.step == inner->step * inner->length.value) {
      inner->length = Divisor::of(inner->length.value * stride.length);
    } else {
      expect_room_for_axis(walk.rank);
      walk.axes[walk.rank++] = {Divisor::of(stride.length), stride.step};
    }
  }
  if (walk.rank == 0) walk.axes[walk.rank++] = {Divisor::of(1), 1};
  return walk;
}

}  // namespace npu::cuda
