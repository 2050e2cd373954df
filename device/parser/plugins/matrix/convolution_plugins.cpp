#include "device/kernels/matrix/conv_transpose.h"
#include "device/kernels/matrix/convolution.h"
#include "device/parser/plugins/common/window_attributes.h"
#include "device/parser/plugins/matrix/zero_points.h"

namespace npu {
namespace {

Conv read_conv(NodeParser& node) {
  return {read_window(node), node.integer("group", {.fallback = 1, .lowest = 1})};
}

template <class Op>
Edge emit_float_layer(NodeParser& node, const Op& op) {
  const Edge x = node.input("X", node.floats(22));
  const Edge w = node.input("W", {x.type});
  const Edge b = node.optional_input("B", {x.type});
  return emit_in_working_type(node, op, {x, w, b});
}

Edges parse_conv(NodeParser& node) { return {emit_float_layer(node, read_conv(node))}; }

Edges parse_conv_transpose(NodeParser& node) {
  const Conv conv = read_conv(node);
  const ConvTranspose op{.window = conv.window,
                         .groups = conv.groups,
                         .output_padding = node.optional_integers("output_padding", {.lowest = 0}),
                         .output_shape = node.optional_integers("output_shape", {.lowest = 0}),
                         .limits_output_padding = node.opset() >= 11};
  return {emit_float_layer(node, op)};
}

Edges parse_conv_integer(NodeParser& node) {
  const Edge x = node.input("x", kByteIntegers);
  const Edge w = node.input("w", kByteIntegers);
  const Edge x_zero_point = node.optional_input("x_zero_point", {x.type});
  const Edge w_zero_point = node.optional_input("w_zero_point", {w.type});
  return {node.emit(read_conv(node),
                    {emit_centered(node, {"x_zero_point"}, x, x_zero_point),
                     emit_centered(node, {"w_zero_point", ParameterScope::filter}, w, w_zero_point)},
                    OPCERT_INT32)};
}

Edges parse_qlinear_conv(NodeParser& node) {
  const Edge x = node.input("x", kByteIntegers);
  const Edge x_scale = node.input("x_scale", {OPCERT_FLOAT});
  const Edge x_zero_point = node.input("x_zero_point", {x.type});
  const Edge w = node.input("w", kByteIntegers);
  const Edge w_scale = node.input("w_scale", {OPCERT_FLOAT});
  const Edge w_zero_point = node.input("w_zero_point", {w.type});
  const Edge y_scale = node.input("y_scale", {OPCERT_FLOAT});
  const Edge y_zero_point = node.input("y_zero_point", kByteIntegers);
  const Edge bias = node.optional_input("B", {OPCERT_INT32});
  return {node.emit(QuantizedConv{read_conv(node)},
                    {emit_centered(node, {"x_zero_point"}, x, x_zero_point, x_scale),
                     emit_centered(node, {"w_zero_point", ParameterScope::filter}, w, w_zero_point, w_scale),
                     bias, x_scale, w_scale, y_scale, y_zero_point},
                    y_zero_point.type)};
}

Edges parse_causal_conv(NodeParser& node) {
  const Edge input = node.input("input", kHalfFloats | TypeSet{OPCERT_FLOAT});
  const Edge weight = node.input("weight", {input.type});
  const Edge bias = node.optional_input("bias", {input.type});
  const Edge past_state = node.optional_input("past_state", {input.type});
  const bool has_swish = node.choice("activation", {"none", "silu", "swish"}) != 0;

  Edges outputs =
      node.emit_all(CausalConv{}, {input, emit_widened(node, weight), emit_widened(node, bias), past_state},
                    {{OPCERT_FLOAT}, {input.type}});
  if (has_swish) outputs[0] = emit_unary(node, {UnaryFunction::swish, 1}, outputs[0]);
  outputs[0] = emit_cast(node, outputs[0], input.type);
  return outputs;
}

const RegisterPlugins kConvolutionPlugins({
    {"Conv", 1, parse_conv},
    {"ConvTranspose", 1, parse_conv_transpose},
    {"ConvInteger", 10, parse_conv_integer},
    {"QLinearConv", 10, parse_qlinear_conv},
    {"CausalConvWithState", 27, parse_causal_conv},
});

}  // namespace
}  // namespace npu
