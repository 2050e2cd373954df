#include "device/kernels/pooling/col2im.h"
#include "device/parser/plugins/common/lowering.h"
#include "device/parser/plugins/pooling/window_attributes.h"

namespace npu {
namespace {

Edges parse_col2im(NodeParser& node) {
  const Edge columns = node.input("input", node.any_type());
  const Edge image_shape = node.input("image_shape", {OPCERT_INT64});
  const Edge block_shape = node.input("block_shape", {OPCERT_INT64});
  const Col2Im op{read_window(node, {.kernel_shape = KernelShape::absent, .has_auto_pad = false})};
  return {node.emit(op, {columns, image_shape, block_shape}, columns.type)};
}

const RegisterPlugins kPoolings({
    {"Col2Im", 18, parse_col2im},
});

}  // namespace
}  // namespace npu
