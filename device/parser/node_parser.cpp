#include "device/parser/node_parser.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

namespace npu {
namespace {

// In the order of AttributeValue's alternatives.
constexpr std::array<std::string_view, std::variant_size_v<AttributeValue>> kAttributeTypeNames{
    "UNDEFINED", "INT",    "FLOAT",         "STRING",     "INTS", "FLOATS",
    "STRINGS",   "TENSOR", "SPARSE_TENSOR", "TYPE_PROTO", "GRAPH"};

template <class T>
void check_range(std::string_view name, int64_t value, const WholeNumbers<T>& declared) {
  check(value >= declared.lowest && value <= declared.highest, "attribute '{}' is {}, outside {} to {}", name,
        value, declared.lowest, declared.highest);
}

template <class T>
T given_or(std::optional<T> given, const std::optional<T>& fallback, std::string_view name) {
  if (given) return std::move(*given);
  if (!fallback) refuse_missing_attribute(name);
  return *fallback;
}

}  // namespace

void refuse_missing_attribute(std::string_view name) {
  refuse(OPCERT_INVALID, "attribute '{}' is missing", name);
}

NodeParser::NodeParser(const SourceNode& node, GraphBuilder& builder, Surroundings& surroundings)
    : node_(node), builder_(builder), surroundings_(surroundings), attributes_read_(node.attributes.size()) {
  std::set<std::string_view> names;
  for (const auto& [name, value] : node.attributes)
    check(names.insert(name).second, "attribute '{}' appears more than once", name);
}

TypeSet NodeParser::narrow_types(int64_t float8_since) const {
  return since(float8_since, kFloat8s) | since(21, {OPCERT_UINT4, OPCERT_INT4}) |
         since(23, {OPCERT_FLOAT4E2M1}) | since(24, {OPCERT_FLOAT8E8M0}) |
         since(25, {OPCERT_UINT2, OPCERT_INT2});
}

Edge NodeParser::optional_value_input(std::string_view name, const ValueTypes& types) {
  const size_t index = inputs_read_++;
  const Edge edge = index < node_.inputs.size() ? node_.inputs[index] : Edge{};
  const TypeSet& allowed = edge.is_optional
                               ? (edge.is_sequence ? types.optional_sequences : types.optional_tensors)
                               : (edge.is_sequence ? types.sequences : types.tensors);
  if (edge.present() && !allowed.has(edge.type))
    refuse(OPCERT_INVALID, "input '{}' cannot be {} here at opset {}", name, edge.text(), opset());
  return edge;
}

Edge NodeParser::value_input(std::string_view name, const ValueTypes& types) {
  const Edge edge = optional_value_input(name, types);
  check(edge.present(), "input '{}' is missing", name);
  return edge;
}

Edge NodeParser::optional_input(std::string_view name, TypeSet types, Opsets opsets) {
  return is_within(opsets) ? optional_value_input(name, {types}) : Edge{};
}

Edge NodeParser::input(std::string_view name, TypeSet types) { return value_input(name, {types}); }

Edges NodeParser::variadic_input(std::string_view name, TypeSet types) {
  Edges edges{input(name, types)};
  while (inputs_left() > 0) edges.push_back(input(name, {edges[0].type}));
  return edges;
}

bool NodeParser::has(std::string_view name) const {
  return std::ranges::any_of(node_.attributes,
                             [&](const auto& attribute) { return attribute.first == name; });
}

const AttributeValue* NodeParser::take(std::string_view name, size_t alternative, Opsets opsets) {
  if (!is_within(opsets)) return nullptr;
  for (size_t i = 0; i < node_.attributes.size(); ++i) {
    const auto& [candidate, value] = node_.attributes[i];
    if (candidate != name) continue;
    check(value.index() == alternative, "attribute '{}' is not of type {}", name,
          kAttributeTypeNames[alternative]);
    attributes_read_[i] = true;
    return &value;
  }
  return nullptr;
}

std::optional<int64_t> NodeParser::optional_integer(std::string_view name,
                                                    const WholeNumbers<int64_t>& declared) {
  const auto* given = find<int64_t>(name, {declared.since, declared.until});
  if (given == nullptr) return std::nullopt;
  check_range(name, *given, declared);
  return *given;
}

std::optional<Dims> NodeParser::optional_integers(std::string_view name, const WholeNumbers<Dims>& declared) {
  const auto* given = find<Dims>(name, {declared.since, declared.until});
  if (given == nullptr) return std::nullopt;
  for (const int64_t value : *given) check_range(name, value, declared);
  return *given;
}

std::optional<float> NodeParser::optional_real(std::string_view name, const RealNumber& declared) {
  const auto* given = find<float>(name, {declared.since, declared.until});
  if (given == nullptr) return std::nullopt;
  check(!declared.positive || *given > 0, "attribute '{}' is {}, but must be positive", name, *given);
  check(!declared.finite || std::isfinite(*given), "attribute '{}' is {}, but must be finite", name, *given);
  return *given;
}

int64_t NodeParser::integer(std::string_view name, const WholeNumbers<int64_t>& declared) {
  return given_or(optional_integer(name, declared), declared.fallback, name);
}

Dims NodeParser::integers(std::string_view name, const WholeNumbers<Dims>& declared) {
  return given_or(optional_integers(name, declared), declared.fallback, name);
}

float NodeParser::real(std::string_view name, const RealNumber& declared) {
  return given_or(optional_real(name, declared), declared.fallback, name);
}

bool NodeParser::flag(std::string_view name, bool fallback, Opsets opsets) {
  return integer(name, {fallback ? 1 : 0, 0, 1, opsets.since, opsets.until}) == 1;
}

std::optional<DataType> NodeParser::element_type(std::string_view name, TypeSet types, Opsets opsets) {
  const auto* given = find<int64_t>(name, opsets);
  if (given == nullptr) return std::nullopt;
  check(types.has(*given), "attribute '{}' is {}, which names no type that it may have at opset {}", name,
        *given, opset());
  return static_cast<DataType>(*given);
}

DataType NodeParser::required_element_type(std::string_view name, TypeSet types) {
  const std::optional<DataType> type = element_type(name, types);
  if (!type) refuse_missing_attribute(name);
  return *type;
}

size_t NodeParser::position_of(std::string_view name, std::initializer_list<Choice> choices, Opsets opsets) {
  const auto* given = find<std::string>(name, opsets);
  if (given == nullptr) return 0;
  const auto* found = std::ranges::find(choices, *given, &Choice::text);
  check(found != choices.end() && is_within(found->opsets), "attribute '{}' cannot be '{}' at opset {}", name,
        *given, opset());
  return found - choices.begin();
}

Edge NodeParser::constant(Tensor tensor) {
  const ValueType type{tensor.type};
  return builder_.add_constant(type, std::move(tensor));
}

Edge NodeParser::constant(Dims dims, const std::vector<std::string>& texts) {
  return constant(surroundings_.string_tensor(std::move(dims), texts));
}

Edges NodeParser::add_step(Graph::Step step, const std::vector<ValueType>& outputs) {
  step.origin = node_.label;
  return builder_.add_step(std::move(step), outputs);
}

Body NodeParser::subgraph(std::string_view name, const std::vector<ValueType>& inputs) {
  const onnx::GraphProto* graph = required<const onnx::GraphProto*>(name);
  try {
    return surroundings_.lower_subgraph(*graph, inputs);
  } catch (const Refusal& refusal) {
    throw refusal.within(fmt::format("attribute '{}'", name));
  }
}

Edges NodeParser::expand_standard_body(Edges inputs, Attributes attributes) {
  return surroundings_.lower_standard_body(
      {node_.label, node_.op_type, node_.opset, std::move(attributes), std::move(inputs), node_.wanted});
}

void NodeParser::finish() const {
  for (size_t i = 0; i < node_.attributes.size(); ++i) {
    const std::string& name = node_.attributes[i].first;
    // Tools may annotate a node under such names.
    check(attributes_read_[i] || name.starts_with("__"), "attribute '{}' does not exist at opset {}", name,
          opset());
  }
  check(node_.inputs.size() <= inputs_read_, "it has {} inputs, but takes at most {}", node_.inputs.size(),
        inputs_read_);
}

}  // namespace npu
