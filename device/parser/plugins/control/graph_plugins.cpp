#include "device/kernels/control/guards.h"
#include "device/parser/plugins/common/lowering.h"

// Operators that the graph resolves by itself, or hands to other plugins.
namespace npu {
namespace {

Edges parse_identity(NodeParser& node) {
  const TypeSet optionals = node.since(16, kClassicTypes);
  return {node.value_input("input", {node.any_type() | node.narrow_types(19), node.since(14, kClassicTypes),
                                     optionals, optionals})};
}

Edges parse_constant(NodeParser& node) {
  using Texts = std::vector<std::string>;
  constexpr Opsets kPlainValues{.since = 12};
  Edges values;
  if (const auto* tensor = node.find<Tensor>("value")) values.push_back(node.constant(*tensor));
  if (const auto* sparse = node.find<SparseAttribute>("sparse_value", {.since = 11}))
    values.push_back(node.constant(sparse->dense));
  if (const auto* real = node.find<float>("value_float", kPlainValues))
    values.push_back(node.scalar(OPCERT_FLOAT, *real));
  if (const auto* reals = node.find<std::vector<float>>("value_floats", kPlainValues))
    values.push_back(node.constant(OPCERT_FLOAT, {std::ssize(*reals)}, *reals));
  if (const auto* integer = node.find<int64_t>("value_int", kPlainValues))
    values.push_back(node.scalar(OPCERT_INT64, *integer));
  if (const auto* integers = node.find<Dims>("value_ints", kPlainValues))
    values.push_back(node.constant(*integers));
  if (const auto* text = node.find<std::string>("value_string", kPlainValues))
    values.push_back(node.constant({}, Texts{*text}));
  if (const auto* texts = node.find<Texts>("value_strings", kPlainValues))
    values.push_back(node.constant({std::ssize(*texts)}, *texts));
  check(values.size() == 1, "it has {} of the attributes 'value', 'sparse_value' and 'value_*', not one",
        values.size());
  // Before opset 9 the schema has floats alone, but exporters of the time wrote shapes as constants.
  const TypeSet types = node.any_type() | node.narrow_types(19);
  check(types.has(values[0].type), "its value cannot be {} at opset {}", type_name(values[0].type),
        node.opset());
  return values;
}

Edges parse_dropout(NodeParser& node) {
  const TypeSet newest = node.since(22, kBfloat16 | kFloat8s);
  const Edge data = node.input("data", node.floats(13) | newest);
  const Edge ratio = node.optional_input("ratio", kIeeeFloats | newest, {.since = 12});
  const Edge training = node.optional_input("training_mode", {OPCERT_BOOL}, {.since = 12});
  node.optional_real("ratio", {.until = 11});
  node.find<int64_t>("seed", {.since = 12});
  InertDropout op;
  std::vector<ValueType> outputs{data};
  if (node.output_count() > 1)
    op.mask_type = outputs.emplace_back(node.opset() >= 10 ? OPCERT_BOOL : data.type).type;
  return node.emit_all(op, {data, emit_cast(node, ratio, OPCERT_DOUBLE), training}, outputs);
}

// The standard's body does the work. It takes int64 alone, and would broadcast a list that is too short.
Edges parse_center_crop_pad(NodeParser& node) {
  const Edge data = node.input("input_data", node.any_type());
  const Edge shape = emit_cast(node, node.input("shape", kIndexTypes), OPCERT_INT64);
  const CheckLengths guard{node.optional_integers("axes")};
  Attributes attributes;
  if (guard.axes) attributes.emplace_back("axes", *guard.axes);
  return node.expand_standard_body({data, node.emit(guard, {data, shape}, OPCERT_INT64)}, attributes);
}

const RegisterPlugins kResolvedByTheGraph({
    {"Identity", 1, parse_identity},
    {"Constant", 1, parse_constant},
    {"Dropout", 7, parse_dropout},
    {"CenterCropPad", 18, parse_center_crop_pad},
});

}  // namespace
}  // namespace npu
