#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "conformance/mutants/ports/mutant.h"
#include "reference/values/errors.h"

// NPUIou, NPUGiou, NPUDiou, NPUCiou and NPUNmsV4. Every step rounds to the tensors' type.
namespace opcert::mutants {
namespace {

struct BoxStyle {
  // Added to the heights and the divisors.
  Real guard = 0;
  // Of all lengths, to keep float16 areas finite.
  Real scale = 1;
  bool moves_the_ends = false;

  // NPUIou's.
  Real margin = 0.01L;
  Real overlap_margin = 0.01L;
  bool divides_by_the_box = false;
  bool lets_gaps_multiply = false;
  bool takes_the_centre_for_a_corner = false;
  bool doubles_the_centre_distance = false;
  bool leaves_out_alpha = false;

  bool drops_at_the_threshold = false;
  bool keeps_scores_at_the_threshold = false;
  bool pads_with_minus_one = false;
  bool counts_the_padding = false;
  bool always_pads = false;
  bool limits_before_it_drops = false;
};

using Ends = std::array<Real, 4>;

class BoxKernel {
 public:
  BoxKernel(const BoxStyle& style, Call& call)
      : style_(style),
        call_(call),
        op_(node_of(call).op_type),
        format_(float_format(operand(call, 0).type())) {}

  bool flag(std::string_view name, int64_t fallback = 0) const {
    return attribute(call_, name, fallback) == 1;
  }

  Real measure(size_t other_input, int64_t first, int64_t second) const {
    const Ends a = box(0, first);
    const Ends b = box(other_input, second);
    const bool has_margins = op_ == "NPUIou";
    const Real margin = has_margins ? r(style_.margin * style_.scale) : 0;
    const Real shared =
        area(corners(a, b, true), has_margins ? r(style_.overlap_margin * style_.scale) : 0, 0);
    const Real own = area(a, margin, style_.guard);
    const Real truth = area(b, margin, style_.guard);
    const Real united = r(r(r(own + truth) - shared) + style_.guard);
    const Real iou = r(shared / (!flag("mode") ? united : style_.divides_by_the_box ? own : truth));
    if (op_ == "NPUGiou") {
      const Real enclosing = area(corners(a, b, false), 0, 0);
      return r(iou - r(r(enclosing - united) / enclosing));
    }
    if (op_ == "NPUDiou") return r(iou - distance_penalty(a, b));
    return op_ == "NPUCiou" ? r(r(iou - distance_penalty(a, b)) - aspect_penalty(a, b, iou)) : iou;
  }

 private:
  Real r(Real x) const { return format_.round(x); }

  Ends box(size_t input, int64_t index) const {
    const Tensor& boxes = operand(call_, input);
    const bool in_rows = op_ == "NPUIou" || op_ == "NPUNmsV4";
    Ends ends{};
    for (int64_t k = 0; k < 4; ++k)
      ends[k] = r(boxes.real(in_rows ? 4 * index + k : k * boxes.dim(1) + index) * style_.scale);
    if (!flag("trans")) return ends;
    const auto [x, y, width, height] = ends;
    if (style_.takes_the_centre_for_a_corner) return {x, y, r(x + width), r(y + height)};
    return {r(x - width / 2), r(y - height / 2), r(x + width / 2), r(y + height / 2)};
  }

  // Of the overlap, or else of the enclosing box.
  static Ends corners(const Ends& a, const Ends& b, bool inner) {
    Ends ends{};
    for (size_t k = 0; k < 4; ++k) ends[k] = inner == (k < 2) ? std::max(a[k], b[k]) : std::min(a[k], b[k]);
    return ends;
  }

  Real side(const Ends& box, size_t axis, Real margin) const {
    const Real length = style_.moves_the_ends ? r(r(box[axis + 2] + margin) - box[axis])
                                              : r(r(box[axis + 2] - box[axis]) + margin);
    return style_.lets_gaps_multiply ? length : std::max<Real>(length, 0);
  }

  Real area(const Ends& box, Real margin, Real guard) const {
    return std::max<Real>(r(side(box, 0, margin) * r(side(box, 1, margin) + guard)), 0);
  }

  Real distance_penalty(const Ends& a, const Ends& b) const {
    const auto squares = [&](Real x, Real y) { return r(r(x * x) + r(y * y)); };
    const auto apart = [&](size_t k) { return r(r(r(b[k] + b[k + 2]) - a[k]) - a[k + 2]); };
    const Ends outer = corners(a, b, false);
    return r(r(squares(apart(0), apart(1)) / (style_.doubles_the_centre_distance ? 1 : 4)) /
             r(squares(side(outer, 0, 0), side(outer, 1, 0)) + style_.guard));
  }

  Real aspect_penalty(const Ends& a, const Ends& b, Real iou) const {
    const auto angle = [&](const Ends& of) {
      return r(std::atan(r(side(of, 0, 0) / r(side(of, 1, 0) + style_.guard))));
    };
    const Real turn = r(angle(b) - angle(a));
    const Real v = r(r(4 * std::numbers::inv_pi * std::numbers::inv_pi) * r(turn * turn));
    return style_.leaves_out_alpha ? v : r(v * r(v / r(r(r(1 - iou) + v) + style_.guard)));
  }

  const BoxStyle& style_;
  Call& call_;
  std::string op_;
  const FloatFormat& format_;
};

Run measuring_boxes(const BoxStyle& style) {
  return altering([style](Call& call, Value& output) {
    const BoxKernel kernel(style, call);
    const std::string& op = node_of(call).op_type;
    const bool crosses = op == "NPUIou" || kernel.flag("is_cross", op == "NPUCiou" ? 1 : 0);
    for_each_index(output.tensor.shape(), [&](const Index& index, int64_t offset) {
      const size_t axis = op == "NPUGiou" ? 0 : 1;
      output.tensor.set_real(offset, kernel.measure(1, index[axis], index[crosses ? 1 - axis : axis]));
    });
  });
}

std::vector<int64_t> surviving_boxes(const BoxStyle& style, Call& call, int64_t most) {
  const BoxKernel kernel(style, call);
  const std::vector<Real> scores = operand(call, 1).reals();
  const auto threshold = [&](size_t i) {
    return float_format(operand(call, 0).type()).round(operand(call, i).real(0));
  };
  std::vector<int64_t> ranking(scores.size());
  std::iota(ranking.begin(), ranking.end(), 0);
  std::ranges::sort(ranking, std::greater<>(), [&](int64_t box) { return scores[box]; });
  if (style.limits_before_it_drops) ranking.resize(std::min(most, std::ssize(ranking)));
  std::vector<int64_t> kept;
  for (const int64_t box : ranking) {
    const auto drops_it = [&](int64_t earlier) {
      const Real iou = kernel.measure(0, earlier, box);
      return style.drops_at_the_threshold ? iou >= threshold(2) : iou > threshold(2);
    };
    const bool qualifies =
        style.keeps_scores_at_the_threshold ? scores[box] >= threshold(3) : scores[box] > threshold(3);
    if (std::ssize(kept) < most && qualifies && std::ranges::none_of(kept, drops_it)) kept.push_back(box);
  }
  return kept;
}

Run selecting_boxes(const BoxStyle& style) {
  return [style](Call& call) {
    nominal_outputs(call.model, call.inputs);
    const auto most = attribute<int64_t>(call, "max_output_size", 0);
    std::vector<int64_t> indices = surviving_boxes(style, call, most);
    const size_t kept = indices.size();
    if (style.always_pads || attribute<int64_t>(call, "pad_to_max_output_size", 0) == 1)
      indices.resize(most, style.pads_with_minus_one ? -1 : 0);
    const Real count = style.counts_the_padding ? indices.size() : kept;
    deliver(call, {Tensor::list(ElementType::int32, indices), Tensor::scalar(ElementType::int32, count)});
  };
}

// As the open kernel does, which also gives iof no meaning.
void run_pairwise_ciou_alone(Call& call) {
  require(attribute<int64_t>(call, "is_cross", 1) != 1 && attribute<int64_t>(call, "atan_sub_flag", 0) == 1 &&
              attribute<int64_t>(call, "mode", 0) != 1,
          "only pairwise iou with atan_sub_flag is supported");
  measuring_boxes({.guard = 1e-9L})(call);
}

void swap_the_inputs(Call& call) { std::swap(node_of(call).inputs[0], node_of(call).inputs[1]); }

void undo_the_transpose(Call& /*call*/, Value& output) {
  if (output.tensor.dim(1) == 1) output.tensor = output.tensor.reshaped({1, output.tensor.size()});
}

Mutant box_port(const std::string& op, const std::string& name, Run run, const std::string& types = "float") {
  std::string prefix = op.substr(3);
  std::ranges::transform(prefix, prefix.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return {"npu-box-" + prefix + "-" + name, op, std::move(run), types, "1"};
}

const DefineMutants<Kind::wrong> kWrongBoxPorts({
    box_port("NPUIou", "gives-n-by-m", misreading(swap_the_inputs)),
    box_port("NPUIou", "iof-over-the-wrong-area", measuring_boxes({.divides_by_the_box = true}), "float16"),
    box_port("NPUIou", "counts-both-end-pixels", measuring_boxes({.margin = 1, .overlap_margin = 1}),
             "float16"),
    box_port("NPUIou", "has-no-margin", measuring_boxes({.margin = 0, .overlap_margin = 0})),
    box_port("NPUIou", "lets-gaps-multiply", measuring_boxes({.lets_gaps_multiply = true})),
    box_port("NPUGiou", "is-not-transposed", altering(undo_the_transpose)),
    box_port("NPUGiou", "ignores-trans", ignoring("trans")),
    box_port("NPUGiou", "takes-2-for-true", mistaking("trans", int64_t{2}, int64_t{1})),
    box_port("NPUDiou", "takes-the-centre-for-a-corner",
             measuring_boxes({.takes_the_centre_for_a_corner = true}), "float16"),
    box_port("NPUDiou", "doubles-the-centre-distance",
             measuring_boxes({.doubles_the_centre_distance = true})),
    box_port("NPUCiou", "leaves-out-alpha", measuring_boxes({.leaves_out_alpha = true}), "float16"),
    box_port("NPUCiou", "is-pairwise-by-default", altering([](Call& call, Value& output) {
               if (node_of(call).find("is_cross") == nullptr)
                 output.tensor = Tensor(output.tensor.type(), {1, output.tensor.dim(1)});
             })),
    box_port("NPUNmsV4", "drops-at-the-threshold", selecting_boxes({.drops_at_the_threshold = true})),
    box_port("NPUNmsV4", "keeps-scores-at-the-threshold",
             selecting_boxes({.keeps_scores_at_the_threshold = true})),
    box_port("NPUNmsV4", "pads-with-minus-one", selecting_boxes({.pads_with_minus_one = true})),
    box_port("NPUNmsV4", "counts-the-padding", selecting_boxes({.counts_the_padding = true})),
    box_port("NPUNmsV4", "limits-before-it-drops", selecting_boxes({.limits_before_it_drops = true}),
             "float16"),
    box_port("NPUNmsV4", "never-pads", ignoring("pad_to_max_output_size")),
});

const DefineMutants<Kind::right> kRightBoxPorts({
    box_port("NPUIou", "scales-by-a-fifth", measuring_boxes({.scale = 0.2L}), ""),
    box_port("NPUIou", "moves-the-ends", measuring_boxes({.moves_the_ends = true}), ""),
    box_port("NPUGiou", "guards-with-1e-16", measuring_boxes({.guard = 1e-16L}), ""),
    box_port("NPUDiou", "guards-with-1e-9", measuring_boxes({.guard = 1e-9L}), ""),
    box_port("NPUCiou", "guards-with-1e-6", measuring_boxes({.guard = 1e-6L}), ""),
    box_port("NPUCiou", "refuses-all-but-pairs", run_pairwise_ciou_alone, ""),
    box_port("NPUNmsV4", "guards-with-1e-7", selecting_boxes({.guard = 1e-7L}), ""),
});

// These follow the other source where two disagree, which earns advisories and no failure.
const DefineMutants<Kind::probe> kDissentingBoxPorts({
    box_port("NPUIou", "as-on-ascend-910", measuring_boxes({.overlap_margin = 0}), ""),
    box_port("NPUNmsV4", "always-pads", selecting_boxes({.always_pads = true}), ""),
});

}  // namespace
}  // namespace opcert::mutants
