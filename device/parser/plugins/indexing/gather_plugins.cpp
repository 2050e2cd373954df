#include "device/kernels/indexing/gather.h"
#include "device/parser/registry.h"

namespace npu {
namespace {

Edges parse_gather(NodeParser& node) {
  const Edge data = node.input("data", node.any_type());
  const Edge indices = node.input("indices", kIndexTypes);
  return {node.emit(Gather{node.integer("axis", {.fallback = 0})}, {data, indices}, data.type)};
}

const RegisterPlugins kGathers({
    {"Gather", 1, parse_gather},
});

}  // namespace
}  // namespace npu
