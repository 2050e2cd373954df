#include <algorithm>
#include <memory>

#include "reference/ops/common/interval_order.h"
#include "reference/ops/detection/box_measures.h"
#include "reference/ops/detection/greedy_selection.h"
#include "reference/ops/detection/npu_operator.h"

namespace opcert {
namespace {

using enum ElementType;

constexpr Rule kNmsOutputs{
    "NPUNmsV4 gives a list of distinct int32 indices, no more than max_output_size, and their number as an "
    "int32 scalar."};
constexpr Rule kNmsScore{"NPUNmsV4 selects only boxes whose score is strictly above score_threshold."};
constexpr Rule kNmsOverlap{"NPUNmsV4 drops a box whose IoU with a selected one exceeds iou_threshold."};
constexpr Rule kNmsGreedy{
    "NPUNmsV4 selects, best score first and up to max_output_size, every box above score_threshold that is "
    "not dropped."};
constexpr Rule kNmsPadding{
    "With pad_to_max_output_size 1, NPUNmsV4 fills the indices up to max_output_size with zeros."};
constexpr Rule kNmsUnpadded{
    "Sources disagree on NPUNmsV4 without padding: TensorFlow gives only the selected indices, and torch_npu "
    "makes room for max_output_size.",
    Standing::convention};

// A threshold, and what it may become in the type of the boxes.
Bounded nms_threshold(const Node& node, std::string_view name, const Tensor& tensor,
                      const Arithmetic& arithmetic) {
  require(tensor.size() == 1, "input '{}' must be a scalar, not {}", name, to_text(tensor.shape()));
  if (tensor.rank() > 0) node.allow_refusal("a threshold has one element, but is not a scalar");
  return between_neighbours(arithmetic.format(), tensor.real(0));
}

// It stays in one place, because its boxes point to its arithmetic. It outlives the evaluation's profile,
// which only Arithmetic::in() would read.
class ScoredBoxes {
 public:
  ScoredBoxes(const Node& node, const Inputs& in);
  ScoredBoxes(const ScoredBoxes&) = delete;
  ScoredBoxes& operator=(const ScoredBoxes&) = delete;

  bool pads() const { return pads_; }
  Outputs select() const;
  // Either is null if it is not an output of the graph.
  std::optional<Objection> inspect(const Tensor* indices, const Tensor* count) const;

 private:
  Excess overlaps(int64_t a, int64_t b) const;
  GreedySelection selection() const;
  std::optional<Objection> inspect_list(std::vector<int64_t> indices, int64_t count) const;

  Arithmetic arithmetic_;
  std::vector<MeasuredBox> boxes_;
  std::vector<Real> scores_;
  Bounded iou_threshold_;
  Bounded score_threshold_;
  int64_t most_;
  bool pads_;
};

ScoredBoxes::ScoredBoxes(const Node& node, const Inputs& in)
    : arithmetic_(node.arithmetic(in.tensor(0).type())),
      boxes_(measured_boxes("boxes", in.tensor(0), BoxLayout::rows_of_corners, arithmetic_)),
      scores_(in.exact(1).reals()),
      iou_threshold_(nms_threshold(node, "iou_threshold", in.exact(2), arithmetic_)),
      score_threshold_(nms_threshold(node, "score_threshold", in.exact(3), arithmetic_)),
      most_(int32_attribute(node, "max_output_size", 0)),
      pads_(npu_flag(node, "pad_to_max_output_size")) {
  require(in.tensor(1).shape() == Shape{std::ssize(boxes_)},
          "scores of shape {} do not fit boxes of shape {}", to_text(in.tensor(1).shape()),
          to_text(in.tensor(0).shape()));
  require(0 <= iou_threshold_.value && iou_threshold_.value <= 1, "iou_threshold {} is outside [0, 1]",
          iou_threshold_.value);
  if (score_threshold_.may_be_nan || std::ranges::any_of(scores_, [](Real x) { return std::isnan(x); }))
    raise<NoExpectation>("no source says how a NaN score ranks");
  constexpr Real kStepsPerOverlap = 1 << 12;
  constexpr Real kStepsPerIndex = 1 << 14;
  check_work(kStepsPerOverlap * std::ssize(boxes_) * std::min(most_, std::ssize(boxes_)));
  if (pads_) check_work(kStepsPerIndex * most_);
}

Excess ScoredBoxes::overlaps(int64_t a, int64_t b) const {
  const Bounded ratio = intersection_over_union(boxes_[a], boxes_[b]);
  const bool established = boxes_[a].is_proper() && boxes_[b].is_proper() && ratio.is_finite();
  return {.truly = ratio.value > iou_threshold_.value,
          .possibly = !established || ratio.high > iou_threshold_.low,
          .surely = established && ratio.low > iou_threshold_.high};
}

GreedySelection ScoredBoxes::selection() const {
  const Real flushed_below = arithmetic_.may_flush() ? arithmetic_.format().smallest_normal() : 0;
  const auto qualifies = [this, flushed_below](int64_t box) {
    return Excess{.truly = scores_[box] > score_threshold_.value,
                  .possibly = scores_[box] > score_threshold_.low,
                  .surely = score_is_surely_above(scores_[box], score_threshold_.high, flushed_below)};
  };
  return {.scores = scores_,
          .limit = most_,
          .flushed_below = flushed_below,
          .qualifies = qualifies,
          .overlaps = [this](int64_t a, int64_t b) { return overlaps(a, b); },
          .box_text = [](int64_t box) { return fmt::format("index {}", box); },
          .rules = {&kNmsOutputs, &kNmsScore, &kNmsOverlap, &kNmsGreedy}};
}

Outputs ScoredBoxes::select() const {
  const std::vector<int64_t> picks = selection().select();
  Expected indices(int32, {pads_ ? most_ : std::ssize(picks)});
  for (int64_t i = 0; i < indices.size(); ++i) {
    indices.set_integer(i, i < std::ssize(picks) ? picks[i] : 0);
    indices.leave_open(i);
  }
  Expected count(int32, {});
  count.set_integer(0, std::ssize(picks));
  count.leave_open(0);
  return {indices, count};
}

std::optional<Objection> ScoredBoxes::inspect_list(std::vector<int64_t> indices, int64_t count) const {
  const int64_t length = std::ssize(indices);
  const auto lengths = [&] { return fmt::format("a count of {} for {} indices", count, length); };
  if (count > length || (count < length && length != most_))
    return Objection{lengths(), "their number", &kNmsOutputs};
  for (int64_t i = count; i < length && pads_; ++i) {
    if (indices[i] != 0) return Objection{fmt::format("{} at [{}]", indices[i], i), "0", &kNmsPadding};
  }
  indices.resize(count);
  const GreedySelection list = selection();
  for (int64_t i = 0; i < count; ++i) {
    if (indices[i] < 0 || indices[i] >= std::ssize(scores_))
      return Objection{list.box_text(indices[i]), fmt::format("one of {} boxes", scores_.size()),
                       &kNmsOutputs};
    if (i > 0 && score_is_surely_above(scores_[indices[i]], scores_[indices[i - 1]], list.flushed_below))
      return Objection{list.box_text(indices[i]) + " after a lower score", "falling scores", &kNmsGreedy};
  }
  if (auto objection = list.inspect(indices)) return objection;
  if (count < length && !pads_) return Objection{lengths(), "no more indices than that", &kNmsUnpadded};
  return std::nullopt;
}

std::optional<Objection> ScoredBoxes::inspect(const Tensor* indices, const Tensor* count) const {
  const int64_t stated = count != nullptr ? count->integers()[0] : 0;
  if (stated < 0 || stated > most_)
    return Objection{fmt::format("a count of {}", stated), fmt::format("0 to {}", most_), &kNmsOutputs};
  if (indices == nullptr) return std::nullopt;
  const std::vector<int64_t> list = indices->integers();
  if (count != nullptr) return inspect_list(list, stated);
  // The first of the zeros at the end may be box 0, or padding.
  int64_t length = std::ssize(list);
  while (length > 0 && list[length - 1] == 0) --length;
  if (length < std::ssize(list) && !inspect_list(list, length + 1)) return std::nullopt;
  return inspect_list(list, length);
}

Outputs npu_nms_v4(const Node& node, const Inputs& in) {
  const auto boxes = std::make_shared<const ScoredBoxes>(node, in);
  node.check_outputs(
      {.inspect = [boxes](const auto& outputs) { return boxes->inspect(outputs[0], outputs[1]); },
       .frees_shape = !boxes->pads()});
  return boxes->select();
}

const DefineNpuOperator kNpuNmsV4(
    {.name = "NPUNmsV4",
     .evaluate = npu_nms_v4,
     .shape_rule = {"NPUNmsV4 gives a list of int32 indices, of length max_output_size if it pads, and an "
                    "int32 scalar."},
     .value_rule = kNmsGreedy},
    {.attributes = {integer_attribute("max_output_size", 0), integer_attribute("pad_to_max_output_size", 0)},
     .inputs = {{"boxes", "T"},
                {"scores", "T"},
                {"iou_threshold", "T_threshold"},
                {"score_threshold", "T_threshold"}},
     .outputs = {{"selected_indices", "tensor(int32)"}, {"valid_outputs", "tensor(int32)"}},
     .constraints = {tensors_of("T", {float16, float32}), tensors_of("T_threshold", {float16, float32})}});

}  // namespace
}  // namespace opcert
