#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "device/kernels/host/selection/order_keys.h"
#include "device/kernels/selection/non_max_suppression.h"

namespace npu {
namespace {

// In double, where no area of float corners overflows or underflows.
class DetectedBox {
 public:
  DetectedBox(const float* numbers, bool has_centre_and_size) {
    for (int axis = 0; axis < 2; ++axis) {
      const double first = numbers[axis];
      const double second = numbers[axis + 2];
      low_[axis] = has_centre_and_size ? first - std::abs(second) / 2 : std::min(first, second);
      high_[axis] = has_centre_and_size ? first + std::abs(second) / 2 : std::max(first, second);
    }
    area_ = (high_[0] - low_[0]) * (high_[1] - low_[1]);
  }

  // Whether the intersection is more than that share of the union.
  bool overlaps(const DetectedBox& other, double share) const {
    const double common = common_length(other, 0) * common_length(other, 1);
    return common > share * std::max(area_ + other.area_ - common, common);
  }

 private:
  double common_length(const DetectedBox& other, int axis) const {
    return std::max(std::min(high_[axis], other.high_[axis]) - std::max(low_[axis], other.low_[axis]), 0.0);
  }

  std::array<double, 2> low_;
  std::array<double, 2> high_;
  double area_;
};

// Works through one class of one batch at a time, and keeps its buffers for the next.
class BoxSuppressor {
 public:
  explicit BoxSuppressor(const SuppressBoxesArguments& args) : args_(args), box_count_(args.scores.dim(2)) {}

  // Fills that row of the positions from its front, and returns how many it wrote.
  int64_t select(int64_t row) {
    rank_candidates(elements<float>(args_.scores) + row * box_count_);
    const int64_t most = args_.positions.dim(1);
    const float* boxes = elements<float>(args_.boxes) + row / args_.scores.dim(1) * box_count_ * 4;
    int64_t* position = elements<int64_t>(args_.positions) + row * most;
    kept_.clear();
    for (size_t i = 0; i < candidates_.size() && std::ssize(kept_) < most; ++i) {
      const int64_t index = ranked_index(candidates_[i]);
      const DetectedBox box(boxes + index * 4, args_.has_centre_and_size);
      const auto suppresses = [&](const DetectedBox& kept) {
        return kept.overlaps(box, args_.highest_overlap);
      };
      if (std::ranges::any_of(kept_, suppresses)) continue;
      kept_.push_back(box);
      *position++ = row * box_count_ + index;
    }
    return std::ssize(kept_);
  }

 private:
  void rank_candidates(const float* scores) {
    const KeyOrder<int32_t> order(OPCERT_FLOAT, true);
    candidates_.clear();
    for (int64_t i = 0; i < box_count_; ++i) {
      if (scores[i] >= args_.lowest_score) candidates_.push_back(ranked(order.key_at(scores, i), i));
    }
    if (!candidates_.empty()) hwy::VQSort(candidates_.data(), candidates_.size(), hwy::SortAscending());
  }

  const SuppressBoxesArguments& args_;
  int64_t box_count_;
  std::vector<uint64_t> candidates_;
  std::vector<DetectedBox> kept_;
};

void suppress_boxes(const SuppressBoxesArguments& args, Threads& threads) {
  constexpr int64_t kCostOfABox = 8;
  const int64_t rows = args.positions.dim(0);
  std::vector<int64_t> kept(rows);
  threads.for_ranges(rows, args.scores.dim(2) * kCostOfABox, [&](int64_t begin, int64_t end) {
    BoxSuppressor suppressor(args);
    for (int64_t row = begin; row < end; ++row) kept[row] = suppressor.select(row);
  });
  auto* positions = elements<int64_t>(args.positions);
  int64_t count = 0;
  for (int64_t row = 0; row < rows; count += kept[row++])
    std::memmove(positions + count, positions + row * args.positions.dim(1), kept[row] * sizeof(int64_t));
  *elements<int64_t>(args.count) = count;
}

const RegisterHostKernel<suppress_boxes> kSuppressBoxes;

}  // namespace
}  // namespace npu
