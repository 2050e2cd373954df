#include "device/kernels/detection/box_overlap.h"

#include <array>

#include "device/kernels/conversion/cast.h"
#include "device/kernels/movement/strided_copy.h"

namespace npu {
namespace {

void expect_boxes(std::string_view name, const Tensor& boxes, int64_t axis) {
  boxes.expect_rank(name, 2);
  check(boxes.dim(axis) == 4, "input '{}' has {} numbers for a box along axis {}, not 4", name,
        boxes.dim(axis), axis);
}

Values launch_box_overlap(Executor& executor, const PenalisedIou& form, float eps, const Tensor& boxes,
                          const Tensor& truths) {
  const Layout layout{{form.is_cross ? truths.dim(1) : 1, boxes.dim(1)}};
  const bool has_angles = form.penalty == OverlapPenalty::CIoU;
  const BoxOverlapArguments arguments{
      .form = form,
      .eps = eps,
      .boxes = launch_cast(executor, boxes, OPCERT_FLOAT),
      .truths = launch_cast(executor, truths, OPCERT_FLOAT),
      .overlap = executor.allocate(OPCERT_FLOAT, layout),
      .atan_sub = has_angles ? executor.allocate(OPCERT_FLOAT, layout) : Tensor{}};
  if (arguments.overlap.size() > 0) executor.queue(arguments);
  Values outputs{launch_cast(executor, arguments.overlap, boxes.type)};
  if (has_angles) outputs.emplace_back(launch_cast(executor, arguments.atan_sub, boxes.type));
  return outputs;
}

}  // namespace

std::string Iou::describe() const { return fmt::format("Iou[mode={}, eps={}]", iof ? "iof" : "iou", eps); }

Tensor Iou::launch(Executor& executor, const Operands& in) const {
  expect_boxes("bboxes", in[0], 1);
  expect_boxes("gtboxes", in[1], 1);
  const Tensor boxes = launch_transpose(executor, in[0], {1, 0});
  const Tensor truths = launch_transpose(executor, in[1], {1, 0});
  const PenalisedIou form{.penalty = OverlapPenalty::none, .is_cross = true, .iof = iof};
  return std::get<Tensor>(launch_box_overlap(executor, form, eps, boxes, truths)[0]);
}

std::string PenalisedIou::describe() const {
  constexpr std::array kNames{"IoU", "GIoU", "DIoU", "CIoU"};
  return fmt::format("{}[trans={}, is_cross={}, mode={}]", kNames.at(static_cast<size_t>(penalty)), trans,
                     is_cross, iof ? "iof" : "iou");
}

Values PenalisedIou::launch(Executor& executor, const Operands& in) const {
  expect_boxes("bboxes", in[0], 0);
  expect_boxes("gtboxes", in[1], 0);
  if (!is_cross) in[1].expect_dims("gtboxes", in[0].dims());
  return launch_box_overlap(executor, *this, 0, in[0], in[1]);
}

}  // namespace npu
