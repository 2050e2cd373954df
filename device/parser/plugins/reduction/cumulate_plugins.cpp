#include "device/kernels/reduction/cumulate.h"
#include "device/parser/plugins/common/lowering.h"

namespace npu {
namespace {

Edges parse_cumulate(NodeParser& node, bool multiplies) {
  const Edge x = node.input("x", kWideIntegers | (kFloats - kHalfFloats) | node.since(14, kHalfFloats));
  const Edge axis = node.input("axis", kIndexTypes);
  const Cumulate op{.multiplies = multiplies,
                    .exclusive = node.flag("exclusive", false),
                    .reverse = node.flag("reverse", false)};
  return {emit_in_working_type(node, op, {x, axis})};
}

const RegisterPlugins kCumulations({
    {"CumSum", 11, [](NodeParser& node) { return parse_cumulate(node, false); }},
    {"CumProd", 26, [](NodeParser& node) { return parse_cumulate(node, true); }},
});

}  // namespace
}  // namespace npu
