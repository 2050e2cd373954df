#include <cmath>

#include "device/kernels/matrix/determinant.h"
#include "device/kernels/matrix/products.h"
#include "device/parser/plugins/matrix/zero_points.h"

namespace npu {
namespace {

TypeSet product_types(const NodeParser& node) { return node.floats(13) | node.since(9, kWideIntegers); }

Edges parse_matmul(NodeParser& node) {
  const Edge a = node.input("A", product_types(node));
  const Edge b = node.input("B", {a.type});
  return {emit_in_working_type(node, MatMul{}, {a, b})};
}

float read_multiplier(NodeParser& node, std::string_view name, DataType type) {
  const float value = node.real(name, {.fallback = 1});
  if ((kIntegers.has(type) && std::trunc(value) != value) || (kUnsignedIntegers.has(type) && value < 0))
    refuse(OPCERT_UNSUPPORTED, "attribute '{}' is {}, by which {} cannot be multiplied", name, value,
           type_name(type));
  return value;
}

bool read_transpose(NodeParser& node, std::string_view name) {
  return node.integer(name, {.fallback = 0, .lowest = INT64_MIN, .highest = INT64_MAX}) != 0;
}

Edges parse_gemm(NodeParser& node) {
  const Edge a = node.input("A", product_types(node));
  const Edge b = node.input("B", {a.type});
  const Edge c = node.opset() >= 11 ? node.optional_input("C", {a.type}) : node.input("C", {a.type});
  const Gemm op{read_transpose(node, "transA"), read_transpose(node, "transB"),
                read_multiplier(node, "alpha", a.type)};
  const float beta = c.present() ? read_multiplier(node, "beta", a.type) : node.real("beta", {.fallback = 1});

  const DataType working = working_type(a.type);
  Edge bias = emit_widened(node, c);
  if (bias.present() && beta != 1)
    bias = emit_binary(node, BinaryFunction::mul, bias, emit_scalar(node, working, beta));
  return {emit_in_working_type(node, op, {a, b, bias})};
}

Edges parse_matmul_integer(NodeParser& node) {
  const Edge a = node.input("A", kByteIntegers);
  const Edge b = node.input("B", kByteIntegers);
  const Edge a_zero_point = node.optional_input("a_zero_point", {a.type});
  const Edge b_zero_point = node.optional_input("b_zero_point", {b.type});
  return {node.emit(MatMul{},
                    {emit_centered(node, {"a_zero_point", ParameterScope::row}, a, a_zero_point),
                     emit_centered(node, {"b_zero_point", ParameterScope::column}, b, b_zero_point)},
                    OPCERT_INT32)};
}

Edges parse_qlinear_matmul(NodeParser& node) {
  const TypeSet quantized = kByteIntegers | node.since(21, kFloat8s);
  const Edge a = node.input("a", quantized);
  const Edge a_scale = node.input("a_scale", TypeSet{OPCERT_FLOAT} | node.since(21, kHalfFloats));
  const Edge a_zero_point = node.input("a_zero_point", {a.type});
  const Edge b = node.input("b", quantized);
  const Edge b_scale = node.input("b_scale", {a_scale.type});
  const Edge b_zero_point = node.input("b_zero_point", {b.type});
  const Edge y_scale = node.input("y_scale", {a_scale.type});
  const Edge y_zero_point = node.input("y_zero_point", quantized);

  const DataType sums = kFloat8s.has(a.type) || kFloat8s.has(b.type) ? OPCERT_FLOAT : OPCERT_INT32;
  return {node.emit(
      QuantizedMatMul{},
      {emit_centered(node, {"a_zero_point", ParameterScope::row, sums}, a, a_zero_point, a_scale),
       emit_widened(node, a_scale),
       emit_centered(node, {"b_zero_point", ParameterScope::column, sums}, b, b_zero_point, b_scale),
       emit_widened(node, b_scale), emit_widened(node, y_scale), y_zero_point},
      y_zero_point.type)};
}

Edges parse_det(NodeParser& node) {
  const Edge x = node.input("X", node.floats(22));
  return {
      emit_cast(node, node.emit(Determinant{}, {emit_cast(node, x, OPCERT_DOUBLE)}, OPCERT_DOUBLE), x.type)};
}

const RegisterPlugins kProductPlugins({
    {"MatMul", 1, parse_matmul},
    {"Gemm", 7, parse_gemm},
    {"MatMulInteger", 10, parse_matmul_integer},
    {"QLinearMatMul", 10, parse_qlinear_matmul},
    {"Det", 11, parse_det},
});

}  // namespace
}  // namespace npu
