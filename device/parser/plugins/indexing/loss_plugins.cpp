#include "device/kernels/indexing/class_loss.h"
#include "device/parser/plugins/common/lowering.h"

namespace npu {
namespace {

Edges lower_class_loss(NodeParser& node, bool takes_softmax, int64_t bfloat16_since) {
  const ClassLoss op{
      .takes_softmax = takes_softmax,
      .reduction = node.choice<LossReduction>("reduction", {"mean", "none", "sum"}),
      .ignored_label = node.optional_integer("ignore_index", {.lowest = INT64_MIN, .highest = INT64_MAX})};
  const Edge scores = node.input(op.scores_name(), node.floats(bfloat16_since));
  const Edge labels = node.input(op.labels_name(), kIndexTypes);
  const Edge weights = node.optional_input(op.weights_name(), {scores.type});

  const ValueType working{working_type(scores.type)};
  const Edges wide = node.emit_all(op, {emit_widened(node, scores), labels, emit_widened(node, weights)},
                                   {working, working});
  Edges outputs{emit_cast(node, wide[0], scores.type)};
  if (takes_softmax) outputs.push_back(node.wants_output(1) ? emit_cast(node, wide[1], scores.type) : Edge{});
  return outputs;
}

const RegisterPlugins kLosses({
    {"NegativeLogLikelihoodLoss", 12, [](NodeParser& node) { return lower_class_loss(node, false, 22); }},
    {"SoftmaxCrossEntropyLoss", 12, [](NodeParser& node) { return lower_class_loss(node, true, 13); }},
});

}  // namespace
}  // namespace npu
