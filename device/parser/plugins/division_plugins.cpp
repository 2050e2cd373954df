#include <cmath>

#include "device/kernels/division.h"
#include "device/parser/registry.h"

namespace npu {
namespace {

std::vector<Edge> parse_div(NodeParser& node) {
  const Edge a = node.input(
      "A", kIeeeFloats | kWideIntegers | node.since(13, {OPCERT_BFLOAT16}) | node.since(14, kNarrowIntegers));
  const Edge b = node.input("B", {a.type});
  return {node.emit(Div{}, {a, b}, a.type)};
}

std::vector<Edge> parse_divide(NodeParser& node) {
  constexpr TypeSet kBasicTypes{OPCERT_UINT8, OPCERT_FLOAT16, OPCERT_FLOAT};
  const Edge a = node.input("src1", kBasicTypes);
  const Edge b = node.input("src2", kBasicTypes);
  const float scale = node.real("scale", 1.0F);
  check(std::isfinite(scale), "attribute 'scale' is {}, but must be finite", scale);
  return {node.emit(Divide{scale}, {a, b}, promoted_type(a.type, b.type))};
}

const RegisterPlugin kDiv("Div", {{"ai.onnx", 7}}, parse_div);
const RegisterPlugin kDivide("Divide", {{"vision", 1, 1}}, parse_divide);

}  // namespace
}  // namespace npu
