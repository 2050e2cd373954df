#include "device/kernels/signal/spectra.h"
#include "device/kernels/signal/weights.h"
#include "device/parser/plugins/common/lowering.h"

namespace npu {
namespace {

Edges parse_dft(NodeParser& node) {
  const Edge input = node.input("input", kFloats);
  const Edge length = node.optional_input("dft_length", kIndexTypes);
  Edge axis = node.optional_input("axis", {OPCERT_INT64}, {.since = 20});
  if (!axis.present()) {
    const int64_t fixed = node.integer("axis", {.fallback = node.opset() >= 20 ? -2 : 1, .until = 19});
    axis = node.scalar(OPCERT_INT64, fixed);
  }
  const Dft op{.inverse = node.flag("inverse", false), .onesided = node.flag("onesided", false)};
  return {emit_in_working_type(node, op, {input, length, axis})};
}

Edges parse_stft(NodeParser& node) {
  const Edge signal = node.input("signal", kFloats);
  const Edge step = node.input("frame_step", kIndexTypes);
  const Edge window = emit_widened(node, node.optional_input("window", {signal.type}));
  const Edge length = node.optional_input("frame_length", {step.type});
  const Stft op{.onesided = node.flag("onesided", true)};
  return {emit_in_working_type(node, op, {signal, step, window, length})};
}

Edges as_output_datatype(NodeParser& node, const Edge& weights) {
  return {emit_cast(node, weights,
                    node.element_type("output_datatype", kFloats | kIntegers).value_or(OPCERT_FLOAT))};
}

Plugin window_plugin(std::array<int, 3> coefficients) {
  return [coefficients](NodeParser& node) {
    const Edge size = node.input("size", kIndexTypes);
    const CosineWindow op{coefficients, node.flag("periodic", true)};
    return as_output_datatype(node, node.emit(op, {size}, OPCERT_DOUBLE));
  };
}

Edges parse_mel_weight_matrix(NodeParser& node) {
  const Edge bands = node.input("num_mel_bins", kIndexTypes);
  const Edge length = node.input("dft_length", {bands.type});
  const Edge rate = node.input("sample_rate", {bands.type});
  const Edge lower = node.input("lower_edge_hertz", kFloats);
  const Edge upper = node.input("upper_edge_hertz", {lower.type});
  const Edges inputs{bands, length, rate, emit_cast(node, lower, OPCERT_DOUBLE),
                     emit_cast(node, upper, OPCERT_DOUBLE)};
  return as_output_datatype(node, node.emit(MelWeights{}, inputs, OPCERT_DOUBLE));
}

const RegisterPlugins kSignalOperators({
    {"DFT", 17, parse_dft},
    {"STFT", 17, parse_stft},
    {"HannWindow", 17, window_plugin({1, 1, 0})},
    {"HammingWindow", 17, window_plugin({25, 21, 0})},
    {"BlackmanWindow", 17, window_plugin({21, 25, 4})},
    {"MelWeightMatrix", 17, parse_mel_weight_matrix},
});

}  // namespace
}  // namespace npu
