#include <algorithm>

#include "reference/engine/operator.h"
#include "reference/ops/detection/box_overlap.h"
#include "reference/ops/detection/greedy_selection.h"

namespace opcert {
namespace {

constexpr Rule kRows{
    "NonMaxSuppression gives int64 rows of [batch, class, box], each at most once, and no more than "
    "max_output_boxes_per_class for each batch and class."};
constexpr Rule kScoreThreshold{
    "NonMaxSuppression removes the boxes whose score is less than score_threshold."};
constexpr Rule kSuppression{
    "NonMaxSuppression suppresses a box whose IoU with a selected one is strictly greater than "
    "iou_threshold."};
constexpr Rule kGreedy{
    "NonMaxSuppression selects, best score first and up to the limit, every box that is not suppressed and "
    "whose "
    "score is not less than score_threshold."};
constexpr Rule kRowOrder{
    "NonMaxSuppression does not say how its rows are ordered; the convention is by batch, then by class, "
    "then by "
    "falling score.",
    Standing::convention};

// The boxes and scores of a node. A group is one class of one batch.
class Detections {
 public:
  Detections(const Node& node, const Inputs& in);

  Tensor select() const;
  std::optional<Objection> inspect(const Tensor& rows) const;

 private:
  Real score(int64_t group, int64_t box) const { return scores_[group * count_ + box]; }
  bool surely_above(Real a, Real b) const { return score_is_surely_above(a, b, flushed_below_); }
  GreedySelection selection(int64_t group) const;

  std::vector<OverlapBox> boxes_;
  std::vector<Real> scores_;
  int64_t batches_ = 0;
  int64_t classes_ = 0;
  int64_t count_ = 0;
  // None if there are no boxes.
  int64_t groups_ = 0;
  int64_t limit_ = 0;
  Real iou_threshold_;
  Real score_threshold_;
  Real flushed_below_ = 0;
};

Real scalar_input(const Inputs& in, size_t i, std::string_view name, Real fallback) {
  if (!in.has(i)) return fallback;
  // ONNX's own tests give a list of one for each of these scalars.
  require(in.tensor(i).size() == 1, "input '{}' must be a scalar, not {}", name,
          to_text(in.tensor(i).shape()));
  return in.exact(i).real(0);
}

Detections::Detections(const Node& node, const Inputs& in)
    : iou_threshold_(scalar_input(in, 3, "iou_threshold", 0)),
      score_threshold_(scalar_input(in, 4, "score_threshold", -kInfinity)) {
  const Tensor& boxes = in.exact(0);
  const Tensor& scores = in.exact(1);
  require(boxes.rank() == 3 && boxes.dim(2) == 4, "input 'boxes' cannot have shape {}",
          to_text(boxes.shape()));
  require(scores.rank() == 3 && scores.dim(0) == boxes.dim(0) && scores.dim(2) == boxes.dim(1),
          "scores of shape {} do not fit boxes of shape {}", to_text(scores.shape()), to_text(boxes.shape()));
  require(0 <= iou_threshold_ && iou_threshold_ <= 1, "iou_threshold {} is outside [0, 1]", iou_threshold_);
  const bool by_centre = node.flag("center_point_box");
  batches_ = scores.dim(0);
  classes_ = scores.dim(1);
  count_ = scores.dim(2);
  groups_ = count_ == 0 ? 0 : batches_ * classes_;
  const Real limit = scalar_input(in, 2, "max_output_boxes_per_class", 0);
  if (limit < 0) node.mark_unfair("a negative max_output_boxes_per_class has no meaning");
  limit_ = static_cast<int64_t>(std::clamp<Real>(limit, 0, count_));
  check_work(static_cast<Real>(scores.size()) * limit_);

  scores_ = scores.reals();
  if (std::isnan(score_threshold_) || std::ranges::any_of(scores_, [](Real x) { return std::isnan(x); })) {
    raise<NoExpectation>("the specification does not say how a NaN score ranks");
  }
  for (int64_t i = 0; i < boxes.size() / 4; ++i) boxes_.push_back(overlap_box(boxes, i, by_centre));
  const Arithmetic arithmetic = node.arithmetic(ElementType::float32);
  if (arithmetic.may_flush()) flushed_below_ = arithmetic.format().smallest_normal();
}

GreedySelection Detections::selection(int64_t group) const {
  const auto qualifies = [this, group](int64_t box) {
    const bool truly = score(group, box) >= score_threshold_;
    return Excess{
        .truly = truly, .possibly = !surely_above(score_threshold_, score(group, box)), .surely = truly};
  };
  const auto overlaps = [this, first = group / classes_ * count_](int64_t a, int64_t b) {
    return overlap_excess(boxes_[first + a], boxes_[first + b], iou_threshold_);
  };
  const auto row_text = [this, group](int64_t box) {
    return "row " + to_text({group / classes_, group % classes_, box});
  };
  return {.scores = std::span(scores_).subspan(group * count_, count_),
          .limit = limit_,
          .flushed_below = flushed_below_,
          .qualifies = qualifies,
          .overlaps = overlaps,
          .box_text = row_text,
          .rules = {&kRows, &kScoreThreshold, &kSuppression, &kGreedy}};
}

Tensor Detections::select() const {
  std::vector<int64_t> rows;
  for (int64_t group = 0; group < groups_; ++group) {
    for (const int64_t box : selection(group).select())
      rows.insert(rows.end(), {group / classes_, group % classes_, box});
  }
  return Tensor::list(ElementType::int64, rows).reshaped({std::ssize(rows) / 3, 3});
}

std::optional<Objection> Detections::inspect(const Tensor& rows) const {
  if (rows.dim(1) != 3) return Objection{"shape " + to_text(rows.shape()), "3 columns", &kRows};
  const std::vector<int64_t> entries = rows.integers();
  std::vector<GreedySelection::Picks> picks(groups_);
  std::optional<Objection> disorder;
  int64_t last_group = 0;
  for (auto row = entries.begin(); row != entries.end(); row += 3) {
    const Index index(row, row + 3);
    if (std::ranges::min(index) < 0 || index[0] >= batches_ || index[1] >= classes_ || index[2] >= count_) {
      return Objection{"row " + to_text(index), "indices into " + to_text({batches_, classes_, count_}),
                       &kRows};
    }
    const int64_t group = index[0] * classes_ + index[1];
    const bool rises =
        !picks[group].empty() && surely_above(score(group, index[2]), score(group, picks[group].back()));
    if (!disorder && (group < last_group || rises))
      disorder = {"row " + to_text(index) + " late", "the same row earlier", &kRowOrder};
    picks[group].push_back(index[2]);
    last_group = group;
  }
  for (int64_t group = 0; group < groups_; ++group) {
    if (auto objection = selection(group).inspect(picks[group])) return objection;
  }
  return disorder;
}

Outputs non_max_suppression(const Node& node, const Inputs& in) {
  Detections detections(node, in);
  Expected rows = detections.select();
  rows.leave_all_open();
  node.check_outputs({.inspect = [detections = std::move(detections)](
                                     const auto& outputs) { return detections.inspect(*outputs[0]); },
                      .frees_shape = true});
  return {rows};
}

const DefineOperator kNonMaxSuppression({
    .name = "NonMaxSuppression",
    .versions = {10, 11},
    .evaluate = non_max_suppression,
    .shape_rule = kRows,
    .value_rule = kGreedy,
});

}  // namespace
}  // namespace opcert
