#include "conformance/model/model_nodes.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "conformance/cases/single_node.h"
#include "reference/values/errors.h"
#include "reference/values/files.h"
#include "reference/values/onnx_io.h"
#include "reference/values/text.h"

namespace opcert {
namespace {

// The reference needs about a hundred bytes for each.
constexpr int64_t kMaxNodeElements = int64_t{1} << 25;
// Up to these, a tensor is a setting such as a shape, a scale or an exponent, and not data.
constexpr int64_t kMaxIntegerSetting = 64;
constexpr int64_t kMaxRealSetting = 8;

bool is_setting(const Value& value) {
  return value.kind == ValueKind::tensor &&
         value.tensor.size() <= (is_float(value.element_type) ? kMaxRealSetting : kMaxIntegerSetting);
}

bool is_fixed_tensor(const ValueType& type) {
  return !type.sequence && !type.optional && type.element != ElementType::undefined && type.shape &&
         std::ranges::none_of(*type.shape, [](int64_t dim) { return dim < 0; });
}

// Any value of these is as good as another. Wider integers may be indices or lengths.
bool is_bulk(ElementType type) {
  return is_float(type) || type == ElementType::int8 || type == ElementType::uint8;
}

// 0 and 1 are valid as token ids, masks and labels alike.
Tensor drawn_tensor(const ValueType& type, uint64_t seed) {
  if (is_bulk(type.element) || !is_integer(type.element))
    return make_tensor(type.element, *type.shape, Fill::ordinary, seed);
  Tensor tensor(type.element, *type.shape);
  Random random(seed);
  for (int64_t i = 0; i < tensor.size(); ++i) tensor.set_bits(i, random.below(2));
  return tensor;
}

// Weights that are all alike, as in a model without its weights, could not tell one from another.
void vary_if_uniform(Value& value, uint64_t seed) {
  Tensor& tensor = value.tensor;
  if (value.kind != ValueKind::tensor || !is_float(tensor.type()) || is_setting(value)) return;
  for (int64_t i = 1; i < tensor.size(); ++i) {
    if (tensor.raw(i) != tensor.raw(0)) return;
  }
  const Real shared = tensor.real(0);
  Random random(seed);
  for (int64_t i = 0; i < tensor.size(); ++i) tensor.set_real(i, shared * (1 - 0.75 * random.unit()));
}

void check_dims(const std::filesystem::path& path, const std::vector<std::string>& open,
                const DimValues& dims) {
  for (const auto& [name, length] : dims) {
    if (std::ranges::count(open, name) == 0)
      raise<InputError>("{}: its inputs have no open dimension '{}'{}", path.string(), name,
                        suggestion(name, open));
  }
  std::vector<std::string> missing;
  for (const std::string& name : open) {
    if (!dims.contains(name)) missing.push_back(fmt::format("--dim {}=N", name));
  }
  if (!missing.empty())
    raise<InputError>("{}: its inputs have open dimensions; give {}", path.string(), fmt::join(missing, " "));
}

}  // namespace

ModelNodes::ModelNodes(const std::filesystem::path& path, const DimValues& dims, uint64_t seed)
    : seed_(seed) {
  std::string bytes = read_file(path, kMaxProtoBytes);
  ParsedModel parsed;
  try {
    parsed = parse_model(std::move(bytes), std::filesystem::absolute(path).parent_path());
  } catch (const InputError& error) {
    raise<InputError>("{}: {}", path.string(), error.what());
  }
  check_dims(path, onnx_open_dims(parsed.serialized), dims);
  declared_ = onnx_inferred_types(parsed.serialized, dims);
  model_ = std::move(parsed.model);
  for (auto& [name, tensor] : std::exchange(model_.initializers, {})) {
    const auto value = std::make_shared<const Value>(std::move(tensor));
    operands_[name] = {type_of(*value), value, true};
  }
  for (const NamedType& input : model_.inputs) {
    if (is_fixed_tensor(declared_[input.name]))
      operands_[input.name] = {.type = declared_[input.name], .is_data = true};
  }
  std::set<std::string> names;
  for (const GraphNode& node : model_.nodes) {
    const std::string own = printable(!node.name.empty()      ? node.name
                                      : !node.outputs.empty() ? node.outputs[0]
                                                              : "");
    const bool is_usable = !own.empty() && names.insert(own).second;
    add_node(node, is_usable ? own : fmt::format("{} (node {})", own, &node - model_.nodes.data()));
  }
}

void ModelNodes::add_node(const GraphNode& node, const std::string& name) {
  std::string signature;
  try {
    signature = signature_of(node);
  } catch (const NoExpectation& error) {
    distinct_.push_back({name, {}, &node, {}, error.what()});
    define_as_drawn(node, declared_, true);
    return;
  }
  const auto [position, is_new] = positions_by_signature_.emplace(std::move(signature), distinct_.size());
  define_outputs(node);
  if (!is_new) return distinct_[position->second].same_nodes.push_back(name);
  Model outline = outline_of(node);
  for (const std::string& output : node.outputs) {
    if (operands_.contains(output)) outline.outputs.push_back({output, operands_.at(output).type});
  }
  distinct_.push_back({name, {}, &node, cell_type_of(node, outline)});
}

std::string ModelNodes::signature_of(const GraphNode& node) const {
  const std::vector<std::string> read = names_read_by(node);
  Model nameless{.opsets = model_.opsets};
  GraphNode& copy = nameless.nodes.emplace_back(node);
  copy.name.clear();
  for (std::string& input : copy.inputs)
    input = std::to_string(input.empty() ? -1 : std::ranges::find(read, input) - read.begin());
  for (std::string& output : copy.outputs) output = output.empty() ? "" : "y";
  std::string signature = serialize_model(nameless);
  for (const std::string& name : read) {
    if (!operands_.contains(name))
      raise<NoExpectation>("the type or shape of its input '{}' is not known", name);
    const auto& [type, value, is_constant, is_data] = operands_.at(name);
    signature += fmt::format("|{} {} {}", to_text(type), type.shape.value_or(Shape{}), is_constant);
    if (value != nullptr && (value->kind != ValueKind::tensor || (!is_data && is_setting(*value))))
      signature += serialize_value("", *value);
  }
  return signature;
}

Model ModelNodes::outline_of(const GraphNode& node) const {
  Model model = model_of_node(model_, node);
  model.outputs.clear();
  for (const std::string& name : names_read_by(node)) {
    const Operand& operand = operands_.at(name);
    if (operand.value != nullptr && is_setting(*operand.value)) {
      model.initializers[name] = operand.value->tensor;
    } else {
      model.inputs.push_back({name, operand.type});
    }
  }
  return model;
}

Value ModelNodes::value_of(const std::string& name) const {
  const Operand& operand = operands_.at(name);
  return operand.value != nullptr ? *operand.value : drawn_tensor(operand.type, mix(seed_, name));
}

bool ModelNodes::define_as_drawn(const GraphNode& node, const ValueTypes& types, bool of_any_type) {
  const auto can_be_drawn = [&](const std::string& name) {
    const auto found = types.find(name);
    return found != types.end() && is_fixed_tensor(found->second) &&
           (of_any_type || is_bulk(found->second.element));
  };
  bool has_all = true;
  for (const std::string& name : node.outputs) {
    if (can_be_drawn(name)) {
      operands_[name] = {.type = types.at(name), .is_data = true};
    } else {
      has_all &= name.empty();
    }
  }
  return has_all;
}

// Running the whole model on the reference would take far too long. Activations are drawn afresh for each
// node, and only constants, shapes, indices and masks are computed.
void ModelNodes::define_outputs(const GraphNode& node) {
  const std::vector<std::string> read = names_read_by(node);
  const bool reads_shape_alone =
      node.domain == kOnnxDomain && (node.op_type == "Shape" || node.op_type == "Size");
  const bool is_constant =
      std::ranges::all_of(read, [&](const std::string& name) { return operands_.at(name).is_constant; });
  const bool is_data = !reads_shape_alone && std::ranges::any_of(read, [&](const std::string& name) {
    return operands_.at(name).is_data;
  });
  if (is_data && define_as_drawn(node, onnx_inferred_types(serialize_model(outline_of(node)), {}), false))
    return;
  try {
    Model model = model_of_node(model_, node);
    Values inputs;
    for (const std::string& name : read) {
      model.inputs.push_back({name, operands_.at(name).type});
      inputs.push_back(value_of(name));
    }
    Values outputs = evaluate_nominally(model, inputs);
    for (size_t i = 0; i < outputs.size(); ++i) {
      const auto value = std::make_shared<const Value>(std::move(outputs[i]));
      operands_[model.outputs[i].name] = {type_of(*value), value,
                                          is_constant && value->kind == ValueKind::tensor, is_data};
    }
  } catch (const std::runtime_error&) {
    // The node's own case will say why.
    define_as_drawn(node, declared_, true);
  }
}

Case ModelNodes::make_case(const Distinct& distinct, const Profile& profile) const {
  if (!distinct.obstacle.empty()) throw NoExpectation(distinct.obstacle);
  const ElementLimit limit(kMaxNodeElements);
  Model model = model_of_node(model_, *distinct.node);
  Values inputs;
  for (const std::string& name : names_read_by(*distinct.node)) {
    const Operand& operand = operands_.at(name);
    check_element_count(element_count(operand.type.shape.value_or(Shape{})));
    Value value = value_of(name);
    if (operand.is_constant) {
      vary_if_uniform(value, mix(seed_, name));
      model.initializers[name] = std::move(value.tensor);
    } else {
      model.inputs.push_back({.name = name});
      inputs.push_back(std::move(value));
    }
  }
  return case_with_expectation(std::move(model), std::move(inputs), profile);
}

}  // namespace opcert
