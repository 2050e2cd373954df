#include "device/kernels/normalization/batch_norm.h"
#include "device/parser/plugins/common/lowering.h"

namespace npu {
namespace {

// Before opset 14 the outputs decide this.
bool is_training(NodeParser& node) {
  if (node.opset() < 14)
    return node.wants_output(1) || node.wants_output(2) || node.wants_output(3) || node.wants_output(4);
  const bool training = node.flag("training_mode", false);
  check(training ? node.output_count() == 3 : !node.wants_output(1) && !node.wants_output(2),
        "it has {} outputs, but attribute 'training_mode' is {:d}", node.output_count(), training);
  return training;
}

Edges parse_batch_normalization(NodeParser& node) {
  const bool is_recent = node.opset() >= 14;
  const std::string_view mean_name = is_recent ? "input_mean" : "mean";
  const std::string_view variance_name = is_recent ? "input_var" : "var";
  const Edge x = node.input("X", node.floats(14));
  const Edge scale = node.input("scale", TypeSet{x.type} | node.since(15, kFloats));
  const Edge bias = node.input("B", {scale.type});
  const Edge mean = node.input(mean_name, TypeSet{x.type} | node.since(14, kFloats));
  const Edge variance = node.input(variance_name, {mean.type});
  const float epsilon = node.real("epsilon", {.fallback = 1e-5F});
  const float momentum = node.real("momentum", {.fallback = 0.9F});
  const bool per_activation = !node.flag("spatial", true, {.until = 8});

  const DataType type = computing_type({x.type, scale.type, mean.type});
  const auto wide = [&](const Edge& edge) { return emit_cast(node, edge, type); };
  const bool training = is_training(node);
  const Edges moments = training ? node.emit_all(BatchMoments{per_activation}, {wide(x)}, {{type}, {type}})
                                 : Edges{wide(mean), wide(variance)};
  const Edge factor = node.emit(BatchNormFactor{epsilon}, {wide(scale), moments[1]}, type);
  Edges outputs{node.emit(ChannelAffine{per_activation}, {x, moments[0], factor, wide(bias)}, x.type)};
  if (training) {
    outputs.push_back(node.emit(RunningAverage{momentum, mean_name}, {wide(mean), moments[0]}, type));
    outputs.push_back(node.emit(RunningAverage{momentum, variance_name}, {wide(variance), moments[1]}, type));
    if (!is_recent) outputs.insert(outputs.end(), moments.begin(), moments.end());
    for (size_t i = 1; i < outputs.size(); ++i) outputs[i] = emit_cast(node, outputs[i], mean.type);
  }
  outputs.resize(is_recent ? 3 : 5);
  return outputs;
}

const RegisterPlugins kBatchNorms({{"BatchNormalization", 7, parse_batch_normalization}});

}  // namespace
}  // namespace npu
