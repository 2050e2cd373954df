#include "device/kernels/reduction/reduce.h"
#include "device/parser/plugins/common/lowering.h"

namespace npu {
namespace {

Edge global_pool_input(NodeParser& node) { return node.input("X", node.floats(22)); }

template <Reduction kReduction>
Edges parse_global_pool(NodeParser& node) {
  const Edge x = global_pool_input(node);
  return {node.emit(GlobalPool{kReduction}, {x}, x.type)};
}

Edges parse_global_lp_pool(NodeParser& node) {
  const Edge x = global_pool_input(node);
  const int64_t order = node.integer("p", {.fallback = 2, .lowest = 1});
  if (order <= 2)
    return {
        node.emit(GlobalPool{order == 1 ? Reduction::sum_of_magnitudes : Reduction::l2_norm}, {x}, x.type)};

  const auto power = [&](const Edge& base, double exponent) {
    return emit_binary(node, BinaryFunction::pow, base, emit_scalar(node, base.type, exponent));
  };
  const auto p = static_cast<double>(order);
  const Edge terms = power(emit_unary(node, {UnaryFunction::abs}, emit_widened(node, x)), p);
  return {emit_cast(node, power(node.emit(GlobalPool{Reduction::sum}, {terms}, terms.type), 1 / p), x.type)};
}

const RegisterPlugins kGlobalPools({
    {"GlobalAveragePool", 1, parse_global_pool<Reduction::mean>},
    {"GlobalMaxPool", 1, parse_global_pool<Reduction::max>},
    {"GlobalLpPool", 2, parse_global_lp_pool},
});

}  // namespace
}  // namespace npu
