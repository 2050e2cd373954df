// The normalisations that are rare enough to be a few passes of the general ops.
#include <limits>

#include "device/kernels/normalization/channel_window.h"
#include "device/kernels/reduction/reduce.h"
#include "device/parser/plugins/common/lowering.h"

namespace npu {
namespace {

Edge emit_reduced(NodeParser& node, Reduction reduction, const Edge& x, const Dims& axes) {
  return node.emit(Reduce{reduction, axes}, {x}, x.type);
}

Edges parse_lp_normalization(NodeParser& node) {
  const Edge input = node.input("input", node.floats(22));
  const int64_t axis = node.integer("axis", {.fallback = -1});
  const int64_t order = node.integer("p", {.fallback = 2, .lowest = 1, .highest = 2});

  const Edge x = emit_widened(node, input);
  const Edge norm =
      emit_reduced(node, order == 1 ? Reduction::sum_of_magnitudes : Reduction::l2_norm, x, {axis});
  // Where the norm is 0, so is the result.
  const Edge is_zero = emit_binary(node, BinaryFunction::equal, norm, emit_scalar(node, x.type, 0));
  const Edge infinity = emit_scalar(node, x.type, std::numeric_limits<double>::infinity());
  const Edge divisor = node.emit(Select{}, {is_zero, infinity, norm}, x.type);
  return {emit_cast(node, emit_binary(node, BinaryFunction::div, x, divisor), input.type)};
}

Edges parse_mean_variance_normalization(NodeParser& node) {
  // As in the operator's function body. It makes a constant group 0 and not NaN.
  constexpr float kAddedToDeviation = 1e-9F;
  const Edge input = node.input("X", node.floats(13));
  const Dims axes = node.integers("axes", {.fallback = Dims{0, 2, 3}});

  const Edge x = emit_widened(node, input);
  const Edge centered =
      emit_binary(node, BinaryFunction::sub, x, emit_reduced(node, Reduction::mean, x, axes));
  const Edge variance = emit_reduced(node, Reduction::mean_of_squares, centered, axes);
  const Edge deviation = emit_unary(node, {UnaryFunction::sqrt}, variance);
  const Edge divisor = emit_unary(node, {UnaryFunction::affine, 1, kAddedToDeviation}, deviation);
  return {emit_cast(node, emit_binary(node, BinaryFunction::div, centered, divisor), input.type)};
}

Edges parse_lrn(NodeParser& node) {
  const Edge input = node.input("X", node.floats(13));
  const double alpha = node.real("alpha", {.fallback = 1e-4F});
  const double beta = node.real("beta", {.fallback = 0.75F});
  const double bias = node.real("bias", {.fallback = 1});
  const int64_t size = node.integer("size", {.lowest = 1, .highest = INT64_MAX});

  const Edge x = emit_widened(node, input);
  const auto with_scalar = [&](BinaryFunction function, const Edge& a, double b) {
    return emit_binary(node, function, a, emit_scalar(node, x.type, b));
  };
  const Edge squares = node.emit(ChannelWindowSquares{size}, {x}, x.type);
  const Edge scaled = with_scalar(BinaryFunction::mul, squares, alpha / static_cast<double>(size));
  const Edge divisor = with_scalar(BinaryFunction::pow, with_scalar(BinaryFunction::add, scaled, bias), beta);
  return {emit_cast(node, emit_binary(node, BinaryFunction::div, x, divisor), input.type)};
}

const RegisterPlugins kExpandedNorms({
    {"LpNormalization", 1, parse_lp_normalization},
    {"MeanVarianceNormalization", 9, parse_mean_variance_normalization},
    {"LRN", 1, parse_lrn},
});

}  // namespace
}  // namespace npu
