#include "device/parser/plugins/common/window_attributes.h"

namespace npu {
namespace {

Dims read_window_list(NodeParser& node, std::string_view name, int64_t lowest, int64_t since = 1) {
  const std::optional<Dims> list = node.optional_integers(name, {.lowest = lowest, .since = since});
  check(!list || !list->empty(), "attribute '{}' is empty", name);
  return list.value_or(Dims{});
}

}  // namespace

Window read_window(NodeParser& node, const WindowAttributes& declared) {
  Window window{.strides = read_window_list(node, "strides", 1),
                .dilations = read_window_list(node, "dilations", 1, declared.dilations_since),
                .pads = read_window_list(node, "pads", 0),
                .ceil_mode = node.flag("ceil_mode", false, {declared.ceil_mode_since})};
  if (declared.kernel_shape != KernelShape::absent) window.kernel = read_window_list(node, "kernel_shape", 1);
  if (declared.kernel_shape == KernelShape::required && window.kernel.empty())
    refuse_missing_attribute("kernel_shape");
  if (declared.has_auto_pad)
    window.auto_pad = node.choice<AutoPad>("auto_pad", {"NOTSET", "SAME_UPPER", "SAME_LOWER", "VALID"});
  check(window.auto_pad == AutoPad::notset || window.pads.empty(),
        "attribute 'pads' cannot be used with 'auto_pad'");
  return window;
}

}  // namespace npu
