#include "device/kernels/reduction/reduce.h"
#include "device/parser/registry.h"

namespace npu {
namespace {

Edges parse_reduce(NodeParser& node, Reduction reduction) {
  TypeSet types = node.floats(13) | kWideIntegers;
  if (reduction == Reduction::max || reduction == Reduction::min)
    types = types | node.since(12, kByteIntegers) | node.since(20, {OPCERT_BOOL});
  const int64_t axes_input_since = reduction == Reduction::sum ? 13 : 18;

  const Edge data = node.input("data", types);
  const Edge axes = node.optional_input("axes", {OPCERT_INT64}, {.since = axes_input_since});
  const Reduce op{.reduction = reduction,
                  .axes = node.integers("axes", {.fallback = Dims{}, .until = axes_input_since - 1}),
                  .keep_dims = node.flag("keepdims", true),
                  .empty_means_none = node.flag("noop_with_empty_axes", false, {.since = axes_input_since})};
  return {node.emit(op, {data, axes}, data.type)};
}

Plugin reduce_plugin(Reduction reduction) {
  return [reduction](NodeParser& node) { return parse_reduce(node, reduction); };
}

const RegisterPlugins kReductions({
    {"ReduceL1", 1, reduce_plugin(Reduction::sum_of_magnitudes)},
    {"ReduceL2", 1, reduce_plugin(Reduction::l2_norm)},
    {"ReduceLogSum", 1, reduce_plugin(Reduction::log_sum)},
    {"ReduceLogSumExp", 1, reduce_plugin(Reduction::log_sum_exp)},
    {"ReduceMax", 1, reduce_plugin(Reduction::max)},
    {"ReduceMean", 1, reduce_plugin(Reduction::mean)},
    {"ReduceMin", 1, reduce_plugin(Reduction::min)},
    {"ReduceProd", 1, reduce_plugin(Reduction::product)},
    {"ReduceSum", 1, reduce_plugin(Reduction::sum)},
    {"ReduceSumSquare", 1, reduce_plugin(Reduction::sum_of_squares)},
});

}  // namespace
}  // namespace npu
