#include "reference/ops/detection/box_measures.h"
#include "reference/ops/detection/npu_operator.h"
#include "reference/values/text.h"

// NPUIou, NPUGiou, NPUDiou and NPUCiou.
namespace opcert {
namespace {

using enum ElementType;

constexpr Real kIouMargin = 0.01L;
constexpr Real kStepsPerPairOfBoxes = 1 << 12;

constexpr Dispute kBareOverlap{"the overlap gets less than the 0.01 that the boxes get"};
constexpr Rule kMarginInOverlap{
    "Sources disagree on NPUIou's overlap: the open kernel adds 0.01 to its sides, and values published for "
    "Ascend 910 add nothing.",
    Standing::convention};

// Sets one element, and leaves it open unless it is established.
void set_measure(Expected& result, int64_t i, const Bounded& measure, bool established) {
  result.set(i, measure);
  if (!established || !measure.is_finite()) result.leave_open(i);
}

Expected table_for_boxes(const Node& node, ElementType type, const Shape& shape) {
  check_work(kStepsPerPairOfBoxes * shape[0] * shape[1]);
  Expected table(type, shape);
  if (table.size() == 0) node.allow_refusal("no source says whether there may be no boxes");
  return table;
}

OutputCheck advising_against_all_but(Expected preferred) {
  return {.inspect = [preferred = std::move(preferred)](const auto& outputs) -> std::optional<Objection> {
    const ElementType type = preferred.type();
    for (int64_t i = 0; i < preferred.size(); ++i) {
      const Real got = outputs[0]->real(i);
      if (preferred.bound(i)->accepts(got, float_format(type))) continue;
      const Bounded range = preferred.number(i);
      return Objection{
          fmt::format("{} at {}", number_text(type, got), to_text(index_at(i, preferred.shape()))),
          number_text(type, range.low) + " to " + number_text(type, range.high), &kMarginInOverlap};
    }
    return std::nullopt;
  }};
}

Outputs npu_iou(const Node& node, const Inputs& in) {
  const Arithmetic arithmetic = node.arithmetic(in.tensor(0).type());
  const auto boxes = measured_boxes("bboxes", in.tensor(0), BoxLayout::rows_of_corners, arithmetic);
  const auto truths = measured_boxes("gtboxes", in.tensor(1), BoxLayout::rows_of_corners, arithmetic);
  const bool over_truth = npu_flag(node, "mode");
  const auto ratios = [&](Real overlap_margin) {
    Expected table = table_for_boxes(node, arithmetic.type(), {std::ssize(truths), std::ssize(boxes)});
    for (int64_t i = 0; i < table.size(); ++i) {
      const MeasuredBox& box = boxes[i % boxes.size()];
      const MeasuredBox& truth = truths[i / boxes.size()];
      const BoxAreas areas = areas_with_margins(box, truth, kIouMargin, overlap_margin);
      set_measure(table, i, areas.shared / (over_truth ? areas.truth : areas.united()),
                  box.is_proper() && truth.is_proper());
    }
    return table;
  };
  Expected preferred = ratios(kIouMargin);
  if (!node.takes(kBareOverlap)) return {preferred};

  // A port that misses the open kernel's values fails outside the hull of both readings, and is advised
  // inside it.
  Expected hull = ratios(0);
  for (int64_t i = 0; i < hull.size(); ++i) {
    Bounded range = *hull.bound(i);
    range.include(*preferred.bound(i));
    hull.set(i, range);
  }
  node.check_outputs(advising_against_all_but(std::move(preferred)));
  return {hull};
}

enum class Penalty { enclosure, distance, distance_and_aspect };

Bounded penalised(Penalty penalty, const MeasuredBox& box, const MeasuredBox& truth, bool over_truth) {
  const Number ratio = over_truth ? intersection_over_truth(box, truth) : intersection_over_union(box, truth);
  const auto measure = penalty == Penalty::enclosure  ? generalized_iou
                       : penalty == Penalty::distance ? distance_iou
                                                      : complete_iou;
  Bounded result = measure(box, truth, ratio);
  // Its terms may cancel.
  result.term_size = static_cast<double>(ratio.value());
  return result;
}

template <Penalty kPenalty>
Outputs npu_penalised_iou(const Node& node, const Inputs& in) {
  const Arithmetic arithmetic = node.arithmetic(in.tensor(0).type());
  const BoxLayout layout =
      npu_flag(node, "trans") ? BoxLayout::columns_of_centres : BoxLayout::columns_of_corners;
  const auto boxes = measured_boxes("bboxes", in.tensor(0), layout, arithmetic);
  const auto truths = measured_boxes("gtboxes", in.tensor(1), layout, arithmetic);
  const bool crosses = npu_flag(node, "is_cross");
  const bool over_truth = npu_flag(node, "mode");
  require(crosses || boxes.size() == truths.size(), "{} boxes cannot be paired with {}", boxes.size(),
          truths.size());
  if (kPenalty == Penalty::distance_and_aspect && !npu_flag(node, "atan_sub_flag"))
    node.allow_refusal("the open kernel takes only atan_sub_flag 1");
  if (node.has_output(1)) node.allow_refusal("the exporter never writes the second output");
  if (crosses || over_truth) node.allow_refusal("only pairwise iou is established");

  constexpr bool kTransposes = kPenalty == Penalty::enclosure;
  const int64_t rows = crosses ? std::ssize(truths) : 1;
  const int64_t columns = std::ssize(boxes);
  Expected overlap =
      table_for_boxes(node, arithmetic.type(), kTransposes ? Shape{columns, rows} : Shape{rows, columns});
  Expected aspects(arithmetic.type(), node.has_output(1) ? overlap.shape() : Shape{0});
  for (int64_t i = 0; i < overlap.size(); ++i) {
    const int64_t row = kTransposes ? i % rows : i / columns;
    const int64_t column = kTransposes ? i / rows : i % columns;
    const MeasuredBox& box = boxes[column];
    const MeasuredBox& truth = truths[crosses ? row : column];
    set_measure(overlap, i, penalised(kPenalty, box, truth, over_truth),
                !crosses && !over_truth && box.is_proper() && truth.is_proper());
    if (node.has_output(1)) set_measure(aspects, i, aspect_difference(box, truth), false);
  }
  return {overlap, aspects};
}

Schema overlap_schema(std::vector<AttributeSchema> attributes,
                      std::vector<Parameter> outputs = {{"overlap", "T"}}) {
  return {.attributes = std::move(attributes),
          .inputs = {{"bboxes", "T"}, {"gtboxes", "T"}},
          .outputs = std::move(outputs),
          .constraints = {tensors_of("T", {float16, float32})}};
}

Schema pairwise_schema() {
  return overlap_schema(
      {integer_attribute("is_cross", 0), integer_attribute("mode", 0), integer_attribute("trans", 0)});
}

const DefineNpuOperator kNpuIou(
    {.name = "NPUIou",
     .evaluate = npu_iou,
     .shape_rule = {"NPUIou keeps the type, and gives [M, N] for bboxes [N, 4] and gtboxes [M, 4]."},
     .value_rule = {"NPUIou adds 0.01 to the sides of each box, and divides the overlap by the union, or in "
                    "mode 1 by the area of the ground-truth box."}},
    overlap_schema({integer_attribute("mode", 0)}));

const DefineNpuOperator kNpuGiou(
    {.name = "NPUGiou",
     .evaluate = npu_penalised_iou<Penalty::enclosure>,
     .shape_rule = {"NPUGiou keeps the type, and gives [N, 1], or [N, M] when is_cross is 1."},
     .value_rule = {"NPUGiou is the IoU less the share of the enclosing box that neither box covers."}},
    pairwise_schema());

const DefineNpuOperator kNpuDiou(
    {.name = "NPUDiou",
     .evaluate = npu_penalised_iou<Penalty::distance>,
     .shape_rule = {"NPUDiou keeps the type, and gives [1, N], or [M, N] when is_cross is 1."},
     .value_rule = {"NPUDiou is the IoU less the squared distance of the centres over the squared diagonal "
                    "of the enclosing box."}},
    pairwise_schema());

const DefineNpuOperator kNpuCiou(
    {.name = "NPUCiou",
     .evaluate = npu_penalised_iou<Penalty::distance_and_aspect>,
     .shape_rule =
         {"NPUCiou keeps the type, and gives [1, N], or [M, N] when is_cross is 1, as it is by default."},
     .value_rule = {"NPUCiou is the DIoU less v^2 / (1 - IoU + v), where v is 4 / pi^2 times the squared "
                    "difference of the boxes' atan(w / h)."}},
    overlap_schema({integer_attribute("atan_sub_flag", 0), integer_attribute("is_cross", 1),
                    integer_attribute("mode", 0), integer_attribute("trans", 0)},
                   {{"overlap", "T"}, {"atan_sub", "T", Parameter::Count::optional}}));

}  // namespace
}  // namespace opcert
