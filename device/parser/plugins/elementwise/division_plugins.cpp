#include "device/kernels/elementwise/division.h"
#include "device/parser/registry.h"

namespace npu {
namespace {

Edges parse_div(NodeParser& node) {
  const Edge a = node.input(
      "A", kIeeeFloats | kWideIntegers | node.since(13, {OPCERT_BFLOAT16}) | node.since(14, kNarrowIntegers));
  const Edge b = node.input("B", {a.type});
  return {node.emit(Div{}, {a, b}, a.type)};
}

Edges parse_divide(NodeParser& node) {
  constexpr TypeSet kBasicTypes{OPCERT_UINT8, OPCERT_FLOAT16, OPCERT_FLOAT};
  const Edge a = node.input("src1", kBasicTypes);
  const Edge b = node.input("src2", kBasicTypes);
  const float scale = node.real("scale", {.fallback = 1, .finite = true});
  return {node.emit(Divide{scale}, {a, b}, promoted_type(a.type, b.type))};
}

const RegisterPlugins kDivisions({{"Div", 7, parse_div}, {"Divide", 1, parse_divide, 1, "vision"}});

}  // namespace
}  // namespace npu
