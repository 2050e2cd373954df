#include "device/kernels/normalization/softmax.h"
#include "device/parser/registry.h"

namespace npu {
namespace {

template <SoftmaxKind kKind>
Edges parse_softmax(NodeParser& node) {
  const Edge input = node.input("input", node.floats(13));
  const bool flattens = node.opset() < 13;
  const Softmax op{kKind, node.integer("axis", {.fallback = flattens ? 1 : -1}), flattens};
  return {node.emit(op, {input}, input.type)};
}

const RegisterPlugins kSoftmaxes({
    {"Softmax", 1, parse_softmax<SoftmaxKind::soft>},
    {"LogSoftmax", 1, parse_softmax<SoftmaxKind::log>},
    {"Hardmax", 1, parse_softmax<SoftmaxKind::hard>},
});

}  // namespace
}  // namespace npu
