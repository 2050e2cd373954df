// The vision operators that move, sort or reduce the elements of an image.
#include <array>

#include "device/kernels/movement/rearranging.h"
#include "device/kernels/movement/views.h"
#include "device/kernels/selection/top_k.h"
#include "device/parser/plugins/vision/vision_plugin.h"

namespace npu {
namespace {

Edges parse_split(NodeParser& node) {
  const Edge image = node.input("src", kPixelTypes);
  const size_t channels = node.output_count();
  check(channels == 3 || channels == 4, "it has {} outputs, but gives 3 or 4", channels);
  return node.emit_all(SplitChannels{static_cast<int64_t>(channels)}, {image},
                       std::vector<ValueType>(channels, ValueType{image.type}));
}

Plugin joining(ImageAxis along) {
  return [=](NodeParser& node) -> Edges {
    const Edges parts = node.variadic_input("src", kPixelTypes);
    return {node.emit(JoinImages{along}, parts, parts[0].type)};
  };
}

Edges parse_tile(NodeParser& node) {
  const Edge image = node.input("src", kPixelTypes);
  const Edge multiples = node.constant(node.integers("multiples", {.lowest = 1}));
  return {
      node.emit(Tile{}, {image, node.emit(CheckMultiples{}, {image, multiples}, OPCERT_INT64)}, image.type)};
}

Edges parse_transpose(NodeParser& node) {
  const Edge image = node.input("src", kPixelTypes);
  return {node.emit(TransposeImage{node.integers("axes", {.lowest = 0})}, {image}, image.type)};
}

Edges parse_rotate(NodeParser& node) {
  const Edge image = node.input("src", kPixelTypes);
  const int64_t angle = node.integer("angle", {.lowest = 90, .highest = 270});
  check(angle % 90 == 0, "attribute 'angle' is {}, which is no multiple of 90", angle);
  return {node.emit(RotateImage{angle / 90}, {image}, image.type)};
}

Edges parse_image_reduce(NodeParser& node) {
  constexpr std::array kOperations{Reduction::sum, Reduction::mean, Reduction::max, Reduction::min};
  const Edge image = node.input("src", kPixelTypes);
  const auto along = node.required_choice<ImageAxis>("dim", {"height", "width"});
  const Reduction reduction =
      kOperations.at(node.required_choice("operation", {"sum", "mean", "max", "min"}));
  // The sum behind a mean of bytes must not wrap.
  const bool widens = reduction == Reduction::mean && image.type == OPCERT_UINT8;
  const Edge terms = widens ? emit_cast(node, image, OPCERT_INT64) : image;
  return {emit_cast(node, node.emit(ReduceImage{reduction, along}, {terms}, terms.type), image.type)};
}

// The values and the indices, as a TopK of the whole axis.
Edges emit_sort(NodeParser& node) {
  const Edge image = read_image(node, kPixelTypes, {2, 2});
  const int64_t axis = node.integer("axis", {.lowest = 0, .highest = 1});
  const bool descending = node.integer("descending", {.lowest = 0, .highest = 1}) == 1;
  const Edge length = node.emit(Shape{axis, axis + 1}, {image}, OPCERT_INT64);
  return node.emit_all(TopK{axis, descending}, {image, length}, {{image.type}, {OPCERT_INT64}});
}

Edges parse_sort(NodeParser& node) { return {emit_sort(node)[0]}; }
Edges parse_sort_idx(NodeParser& node) { return {emit_cast(node, emit_sort(node)[1], OPCERT_INT32)}; }

const RegisterPlugins kImagePlugins({
    vision_plugin("Split", parse_split),
    vision_plugin("Merge", joining(ImageAxis::channels)),
    vision_plugin("Hstack", joining(ImageAxis::width)),
    vision_plugin("Vstack", joining(ImageAxis::height)),
    vision_plugin("Tile", parse_tile),
    vision_plugin("Transpose", parse_transpose),
    vision_plugin("Rotate", parse_rotate),
    vision_plugin("Reduce", parse_image_reduce),
    vision_plugin("Sort", parse_sort),
    vision_plugin("SortIdx", parse_sort_idx),
});

}  // namespace
}  // namespace npu
