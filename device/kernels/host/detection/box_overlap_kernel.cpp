#include <algorithm>
#include <cmath>
#include <numbers>

#include "device/kernels/detection/box_overlap.h"
#include "device/kernels/host/host_kernel.h"

namespace npu {
namespace {

struct Rectangle {
  float left, top, right, bottom;

  float width() const { return right - left; }
  float height() const { return bottom - top; }
  float area(float eps) const { return std::max(width() + eps, 0.0F) * std::max(height() + eps, 0.0F); }
};

// A tensor [4, count].
class RectangleColumns {
 public:
  RectangleColumns(const Tensor& tensor, bool has_centre_and_size)
      : numbers_(elements<float>(tensor)), count_(tensor.dim(1)), has_centre_and_size_(has_centre_and_size) {}

  Rectangle operator[](int64_t i) const {
    const float x = numbers_[i];
    const float y = numbers_[count_ + i];
    const float third = numbers_[2 * count_ + i];
    const float fourth = numbers_[3 * count_ + i];
    if (!has_centre_and_size_) return {x, y, third, fourth};
    return {x - third / 2, y - fourth / 2, x + third / 2, y + fourth / 2};
  }

 private:
  const float* numbers_;
  int64_t count_;
  bool has_centre_and_size_;
};

// Boxes without a size give 0 / 0.
float share_of(float part, float whole) { return part == 0 ? 0 : part / whole; }

float overlap_of(const BoxOverlapArguments& args, const Rectangle& a, const Rectangle& b, float atan_sub) {
  const Rectangle inner{std::max(a.left, b.left), std::max(a.top, b.top), std::min(a.right, b.right),
                        std::min(a.bottom, b.bottom)};
  const float common = inner.area(args.eps);
  const float covered = a.area(args.eps) + b.area(args.eps) - common;
  const float ratio = share_of(common, args.form.iof ? b.area(args.eps) : covered);
  if (args.form.penalty == OverlapPenalty::none) return ratio;

  const Rectangle outer{std::min(a.left, b.left), std::min(a.top, b.top), std::max(a.right, b.right),
                        std::max(a.bottom, b.bottom)};
  if (args.form.penalty == OverlapPenalty::GIoU)
    return ratio - share_of(outer.area(0) - covered, outer.area(0));

  const float across = ((b.left + b.right) - (a.left + a.right)) / 2;
  const float down = ((b.top + b.bottom) - (a.top + a.bottom)) / 2;
  const float distance_iou =
      ratio - share_of(across * across + down * down,
                       outer.width() * outer.width() + outer.height() * outer.height());
  if (args.form.penalty == OverlapPenalty::DIoU) return distance_iou;

  constexpr auto kScale = static_cast<float>(4 * std::numbers::inv_pi * std::numbers::inv_pi);
  const float v = atan_sub * atan_sub * kScale;
  return distance_iou - share_of(v, std::max(1 - ratio, 0.0F) + v) * v;
}

void box_overlap(const BoxOverlapArguments& args, Threads& threads) {
  constexpr int64_t kCostOfAPair = 40;
  const RectangleColumns boxes(args.boxes, args.form.trans);
  const RectangleColumns truths(args.truths, args.form.trans);
  const int64_t columns = args.overlap.dim(1);
  auto* overlap = elements<float>(args.overlap);
  threads.for_ranges(args.overlap.size(), kCostOfAPair, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const Rectangle box = boxes[i % columns];
      const Rectangle truth = truths[args.form.is_cross ? i / columns : i];
      float atan_sub = 0;
      if (args.form.penalty == OverlapPenalty::CIoU) {
        atan_sub = std::atan2(truth.width(), truth.height()) - std::atan2(box.width(), box.height());
        elements<float>(args.atan_sub)[i] = atan_sub;
      }
      overlap[i] = overlap_of(args, box, truth, atan_sub);
    }
  });
}

const RegisterHostKernel<box_overlap> kBoxOverlap;

}  // namespace
}  // namespace npu
