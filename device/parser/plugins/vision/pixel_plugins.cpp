// The vision operators that work on each element by itself.
#include "device/kernels/elementwise/division.h"
#include "device/parser/plugins/vision/vision_plugin.h"

namespace npu {
namespace {

struct ImagePair {
  Edge a;
  Edge b;
};

ImagePair read_pair(NodeParser& node, TypeSet types = kPixelTypes, bool may_mix = false) {
  const Edge a = node.input("src1", types);
  const Edge b = node.input("src2", may_mix ? types : TypeSet{a.type});
  return {node.emit(CheckImages{}, {a, b}, a.type), b};
}

float coefficient(NodeParser& node, std::string_view name) { return node.real(name, {.finite = true}); }

// In float. The Cast back to bytes truncates and saturates.
Edge emit_affine(NodeParser& node, const Edge& x, float scale, float bias = 0) {
  const Edge wide = emit_cast(node, x, OPCERT_FLOAT);
  return scale == 1 && bias == 0 ? wide : emit_unary(node, {UnaryFunction::affine, scale, bias}, wide);
}

Plugin pairwise(BinaryFunction function, TypeSet types = kPixelTypes) {
  return [=](NodeParser& node) -> Edges {
    const auto [a, b] = read_pair(node, types);
    return {emit_binary(node, function, a, b)};
  };
}

Plugin of_floats(UnaryFunction function) {
  return [=](NodeParser& node) -> Edges {
    return {emit_unary(node, {function}, read_image(node, {OPCERT_FLOAT16, OPCERT_FLOAT}))};
  };
}

Edges parse_abs(NodeParser& node) {
  const Edge x = read_image(node);
  return {x.type == OPCERT_UINT8 ? x : emit_unary(node, {UnaryFunction::abs}, x)};
}

Edges parse_sqr(NodeParser& node) {
  const Edge x = read_image(node);
  return {emit_binary(node, BinaryFunction::mul, x, x)};
}

Edges parse_abs_diff(NodeParser& node) {
  const auto [a, b] = read_pair(node);
  if (a.type != OPCERT_UINT8)
    return {emit_unary(node, {UnaryFunction::abs}, emit_binary(node, BinaryFunction::sub, a, b))};
  const Edge larger = emit_binary(node, BinaryFunction::max, a, b);
  return {emit_binary(node, BinaryFunction::sub, larger, emit_binary(node, BinaryFunction::min, a, b))};
}

Edges parse_divide(NodeParser& node) {
  const auto [a, b] = read_pair(node, kPixelTypes, true);
  const float scale = node.real("scale", {.fallback = 1, .finite = true});
  return {node.emit(Divide{scale}, {a, b}, promoted_type(a.type, b.type))};
}

Edges parse_multiply(NodeParser& node) {
  const auto [a, b] = read_pair(node, kPixelTypes, node.has("scale"));
  const float scale = node.real("scale", {.fallback = 1, .finite = true});
  if (scale == 1 && a.type == b.type && a.type != OPCERT_UINT8)
    return {emit_binary(node, BinaryFunction::mul, a, b)};
  const Edge first = emit_cast(node, a, OPCERT_FLOAT);
  const Edge product = emit_binary(node, BinaryFunction::mul, first, emit_cast(node, b, OPCERT_FLOAT));
  return {emit_cast(node, emit_affine(node, product, scale), promoted_type(a.type, b.type))};
}

Edges parse_add_weighted(NodeParser& node) {
  const auto [a, b] = read_pair(node);
  const float alpha = coefficient(node, "alpha");
  const float beta = coefficient(node, "beta");
  const Edge first = emit_affine(node, a, alpha, coefficient(node, "gamma"));
  return {emit_cast(node, emit_binary(node, BinaryFunction::add, first, emit_affine(node, b, beta)), a.type)};
}

Edges parse_scale_add(NodeParser& node) {
  const auto [a, b] = read_pair(node);
  const DataType steps = a.type == OPCERT_UINT8 ? OPCERT_FLOAT16 : OPCERT_FLOAT;
  const Edge scale = emit_scalar(node, steps, coefficient(node, "scale"));
  const Edge product = emit_binary(node, BinaryFunction::mul, emit_cast(node, a, steps), scale);
  return {
      emit_cast(node, emit_binary(node, BinaryFunction::add, product, emit_cast(node, b, steps)), a.type)};
}

Edges parse_rescale(NodeParser& node) {
  const Edge x = read_image(node);
  const float scale = coefficient(node, "scale");
  return {emit_cast(node, emit_affine(node, x, scale, coefficient(node, "bias")), x.type)};
}

Edge emit_mask(NodeParser& node, const Edge& condition, DataType type, double if_true, double if_false) {
  return node.emit(Select{}, {condition, emit_scalar(node, type, if_true), emit_scalar(node, type, if_false)},
                   type);
}

Edges parse_compare(NodeParser& node) {
  enum class Relation { eq, ne, lt, le, gt, ge };
  using enum Relation;
  auto [a, b] = read_pair(node);
  const auto relation = node.required_choice<Relation>("operation", {"eq", "ne", "lt", "le", "gt", "ge"});
  if (relation == gt || relation == ge) std::swap(a, b);
  const BinaryFunction test = relation == eq || relation == ne   ? BinaryFunction::equal
                              : relation == lt || relation == gt ? BinaryFunction::less
                                                                 : BinaryFunction::less_or_equal;
  const double if_passed = relation == ne ? 0 : 255;
  return {emit_mask(node, emit_binary(node, test, a, b), a.type, if_passed, 255 - if_passed)};
}

Edges parse_threshold_binary(NodeParser& node) {
  const Edge x = read_image(node);
  const Edge threshold = emit_scalar(node, OPCERT_FLOAT, coefficient(node, "thresh"));
  const Edge is_above = emit_binary(node, BinaryFunction::less, threshold, emit_cast(node, x, OPCERT_FLOAT));
  return {emit_mask(node, is_above, x.type, coefficient(node, "maxVal"), 0)};
}

Edges parse_clip(NodeParser& node) {
  const Edge x = read_image(node);
  const float lowest = coefficient(node, "min");
  const float highest = coefficient(node, "max");
  check(lowest <= highest, "attribute 'min' is {}, which is above 'max', {}", lowest, highest);
  return {
      node.emit(Clamp{}, {x, emit_scalar(node, x.type, lowest), emit_scalar(node, x.type, highest)}, x.type)};
}

Edges parse_convert_to(NodeParser& node) {
  constexpr TypeSet kConvertible = kClassicNumbers | TypeSet{OPCERT_BOOL};
  const Edge x = read_image(node, kConvertible);
  return {emit_cast(node, x, node.required_element_type("to", kConvertible - TypeSet{x.type}))};
}

const RegisterPlugins kPixelPlugins({
    vision_plugin("Add", pairwise(BinaryFunction::add)),
    vision_plugin("Subtract", pairwise(BinaryFunction::sub)),
    vision_plugin("Pow", pairwise(BinaryFunction::pow)),
    vision_plugin("Min", pairwise(BinaryFunction::min)),
    vision_plugin("Max", pairwise(BinaryFunction::max)),
    vision_plugin("BitwiseAnd", pairwise(BinaryFunction::bitwise_and, {OPCERT_UINT8})),
    vision_plugin("BitwiseOr", pairwise(BinaryFunction::bitwise_or, {OPCERT_UINT8})),
    vision_plugin("BitwiseXor", pairwise(BinaryFunction::bitwise_xor, {OPCERT_UINT8})),
    vision_plugin("Sqrt", of_floats(UnaryFunction::sqrt)),
    vision_plugin("Exp", of_floats(UnaryFunction::exp)),
    vision_plugin("Log", of_floats(UnaryFunction::log)),
    vision_plugin("Abs", parse_abs),
    vision_plugin("Sqr", parse_sqr),
    vision_plugin("AbsDiff", parse_abs_diff),
    vision_plugin("Divide", parse_divide),
    vision_plugin("Multiply", parse_multiply),
    vision_plugin("AddWeighted", parse_add_weighted),
    vision_plugin("ScaleAdd", parse_scale_add),
    vision_plugin("Rescale", parse_rescale),
    vision_plugin("Compare", parse_compare),
    vision_plugin("ThresholdBinary", parse_threshold_binary),
    vision_plugin("Clip", parse_clip),
    vision_plugin("ConvertTo", parse_convert_to),
});

}  // namespace
}  // namespace npu
