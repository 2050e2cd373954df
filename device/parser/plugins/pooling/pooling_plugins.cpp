#include "device/kernels/pooling/col2im.h"
#include "device/kernels/pooling/max_roi_pool.h"
#include "device/kernels/pooling/max_unpool.h"
#include "device/kernels/pooling/pool.h"
#include "device/parser/plugins/common/lowering.h"
#include "device/parser/plugins/common/window_attributes.h"

namespace npu {
namespace {

TypeSet pooled_floats(const NodeParser& node) { return node.floats(22); }

Window read_pooling_window(NodeParser& node, int64_t dilations_since, int64_t ceil_mode_since) {
  return read_window(node, {.kernel_shape = KernelShape::required,
                            .dilations_since = dilations_since,
                            .ceil_mode_since = ceil_mode_since});
}

Edges parse_max_pool(NodeParser& node) {
  const Edge x = node.input("X", pooled_floats(node) | node.since(12, kByteIntegers));
  const Window window = read_pooling_window(node, 10, 10);
  const bool column_major = node.flag("storage_order", false, {8});
  const bool has_indices = node.opset() >= 8;
  if (has_indices && node.wants_output(1))
    return node.emit_all(MaxPoolWithIndices{window, column_major}, {x}, {{x.type}, {OPCERT_INT64}});
  Edges outputs{node.emit(Pool{Pooling::max, window}, {x}, x.type)};
  if (has_indices) outputs.emplace_back();
  return outputs;
}

Edges parse_average_pool(NodeParser& node) {
  const Edge x = node.input("X", pooled_floats(node));
  const Pooling pooling = node.flag("count_include_pad", false) ? Pooling::padded_mean : Pooling::mean;
  return {node.emit(Pool{pooling, read_pooling_window(node, 19, 10)}, {x}, x.type)};
}

// The p-th root of a sum pooling of the p-th powers.
Edges parse_lp_pool(NodeParser& node) {
  const Edge x = node.input("X", pooled_floats(node));
  const int64_t p = node.integer("p", {.fallback = 2, .lowest = 1});
  const Pool sum{Pooling::sum, read_pooling_window(node, 18, 18)};

  const Edge wide = emit_widened(node, x);
  const auto pooled = [&](const Edge& terms) { return node.emit(sum, {terms}, wide.type); };
  if (p == 2) {
    const Edge squares = emit_binary(node, BinaryFunction::mul, wide, wide);
    return {emit_cast(node, emit_unary(node, {UnaryFunction::sqrt}, pooled(squares)), x.type)};
  }
  const auto raised = [&](const Edge& base, double exponent) {
    return p == 1 ? base
                  : emit_binary(node, BinaryFunction::pow, base, emit_scalar(node, wide.type, exponent));
  };
  const auto power = static_cast<double>(p);
  const Edge powers = raised(emit_unary(node, {UnaryFunction::abs}, wide), power);
  return {emit_cast(node, raised(pooled(powers), 1 / power), x.type)};
}

Edges parse_max_unpool(NodeParser& node) {
  const Edge x = node.input("X", pooled_floats(node));
  const Edge indices = node.input("I", {OPCERT_INT64});
  const Edge output_shape = node.optional_input("output_shape", {OPCERT_INT64});
  const MaxUnpool op{read_window(
      node, {.kernel_shape = KernelShape::required, .has_auto_pad = false, .dilations_since = kAnyOpset})};
  return {node.emit(op, {x, indices, output_shape}, x.type)};
}

Edges parse_col2im(NodeParser& node) {
  const Edge columns = node.input("input", node.any_type());
  const Edge image_shape = node.input("image_shape", {OPCERT_INT64});
  const Edge block_shape = node.input("block_shape", {OPCERT_INT64});
  const Col2Im op{read_window(node, {.kernel_shape = KernelShape::absent, .has_auto_pad = false})};
  return {node.emit(op, {columns, image_shape, block_shape}, columns.type)};
}

Edges parse_max_roi_pool(NodeParser& node) {
  const Edge features = node.input("X", pooled_floats(node));
  const Edge rois = node.input("rois", {features.type});
  const Dims shape = node.integers("pooled_shape", {.lowest = 1});
  check(shape.size() == 2, "attribute 'pooled_shape' is {}, but must be a height and a width",
        dims_text(shape));
  const MaxRoiPool op{
      .spatial_scale = node.real("spatial_scale", {.fallback = 1, .positive = true, .finite = true}),
      .pooled_height = shape[0],
      .pooled_width = shape[1]};
  return {node.emit(op, {features, rois}, features.type)};
}

const RegisterPlugins kPoolings({
    {"MaxPool", 1, parse_max_pool},
    {"AveragePool", 7, parse_average_pool},
    {"LpPool", 2, parse_lp_pool},
    {"MaxUnpool", 9, parse_max_unpool},
    {"Col2Im", 18, parse_col2im},
    {"MaxRoiPool", 1, parse_max_roi_pool},
});

}  // namespace
}  // namespace npu
