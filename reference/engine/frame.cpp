#include "reference/engine/frame.h"

#include "reference/engine/fusion.h"

#include "reference/engine/conformity.h"
#include "reference/engine/functions.h"
#include "reference/engine/onnx_library.h"

namespace opcert {
namespace {

// What a node or a turn of a loop counts as, however little it does. An endless loop ends at 4 million of
// them.
constexpr Real kStepsPerNode = 1 << 14;

// How many small nodes take as long as making this, so that a loop over long sequences or large tensors ends
// too.
int64_t bulk_in_nodes(const ExpectedValue& value) {
  return std::ssize(value.items) / 16 * 4 + value.tensor.size() / 65536 * 256;
}

const Schema& schema_for(const GraphNode& node, int64_t opset) {
  if (const Schema* schema = schema_in_force(node.domain, node.op_type, opset)) {
    require(!schema->deprecated, "it is deprecated from opset {}", schema->since_version);
    return *schema;
  }
  const auto versions = schema_versions(node.domain, node.op_type);
  require(versions.empty() || opset >= versions[0]->since_version, "it does not exist at opset {}", opset);
  raise<NoExpectation>("the reference does not know it at opset {}", opset);
}

// Keeps the first convention that is met.
void note_convention(const ExpectedValue& value, const Rule*& convention) {
  for_each_tensor(value, [&](const Expected& tensor) {
    if (convention == nullptr) convention = tensor.convention();
  });
}

std::string about(const GraphNode& node, const std::exception& error) {
  const std::string op = qualified_name(node.domain, node.op_type);
  return node.name.empty() ? fmt::format("{}: {}", op, error.what())
                           : fmt::format("{} node '{}': {}", op, node.name, error.what());
}

// An empty sequence or optional has its type from the graph alone.
void complete_type(ExpectedValue& value, const ValueType& declared) {
  if (value.kind == ValueKind::tensor || declared.element == ElementType::undefined) return;
  for (ExpectedValue& item : value.items) complete_type(item, declared);
  if (value.element_type == ElementType::undefined) value.element_type = declared.element;
  if (value.kind == ValueKind::optional && value.items.empty() && declared.optional)
    value.lacks_sequence = declared.sequence;
}

}  // namespace

// One node while its operator runs.
class Frame::Call : public Surroundings {
 public:
  Call(const Frame& frame, const GraphNode& node, const Schema& schema, int64_t opset)
      : frame_(frame), node_(node), schema_(schema), opset_(opset) {}

  Outputs run(const Graph& graph, ExpectedValues inputs) override {
    return noted(Frame(frame_, frame_.opsets_, true).run(graph, std::move(inputs)));
  }

  Outputs run_function_body(const Inputs& inputs) override {
    std::vector<std::optional<ValueType>> types(inputs.size());
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (inputs.has(i)) types[i] = type_of(inputs.value(i));
    }
    Function function = onnx_function_body(schema_, opset_, node_, types);
    for (const AttributeSchema& attribute : schema_.attributes) {
      if (attribute.default_value) function.defaults.push_back({attribute.name, *attribute.default_value});
    }
    return noted(frame_.run_function(function, node_, inputs));
  }

  void check_outputs(OutputCheck whole) override {
    check = std::make_shared<const OutputCheck>(std::move(whole));
  }

  std::shared_ptr<const OutputCheck> check;
  // What is computed from a convention is no more binding than that convention.
  const Rule* convention = nullptr;

 private:
  Outputs noted(Outputs outputs) {
    for (const ExpectedValue& output : outputs) {
      note_convention(output, convention);
      if (output.tensor.has_free_shape())
        raise<NoExpectation>("the shape of an inner result is not determined");
    }
    return outputs;
  }

  const Frame& frame_;
  const GraphNode& node_;
  const Schema& schema_;
  int64_t opset_;
};

Frame::Frame(const Frame& outer, const Opsets& opsets, bool sees_outer)
    : model_(outer.model_),
      opsets_(opsets),
      evaluation_(outer.evaluation_),
      outer_(sees_outer ? &outer : nullptr),
      depth_(outer.depth_ + 1) {
  if (depth_ > kMaxNesting)
    raise<NoExpectation>("graphs and functions are nested more than {} deep", kMaxNesting);
  check_work(++evaluation_.nodes_run * kStepsPerNode);
}

void Frame::define(std::string_view name, ExpectedValue value) {
  require(!arguments_.contains(name) && values_.emplace(name, std::move(value)).second,
          "'{}' is already defined", name);
}

const ExpectedValue* Frame::find(std::string_view name) const {
  if (const auto found = values_.find(name); found != values_.end()) return &found->second;
  if (const auto found = arguments_.find(name); found != arguments_.end()) return found->second;
  require(outer_ != nullptr, "nothing before it defines '{}'", name);
  return outer_->find(name);
}

Inputs Frame::inputs_of(const GraphNode& node, std::deque<ExpectedValue>* loosened) const {
  std::vector<const ExpectedValue*> values;
  values.reserve(node.inputs.size());
  for (const std::string& name : node.inputs) {
    values.push_back(name.empty() ? nullptr : find(name));
    if (values.back() != nullptr && values.back()->tensor.has_free_shape())
      raise<NoExpectation>("the shape of input '{}' is not determined", name);
    if (values.back() != nullptr && loosened != nullptr)
      values.back() = &loosened->emplace_back(loosened_by_fusion(*values.back()));
  }
  return Inputs(std::move(values));
}

Outputs Frame::run(const Graph& graph, ExpectedValues inputs) {
  require(inputs.size() == graph.inputs.size(), "the graph has {} inputs, but {} were given",
          graph.inputs.size(), inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    complete_type(inputs[i], graph.inputs[i].type);
    define(graph.inputs[i].name, std::move(inputs[i]));
  }
  return run_nodes(graph);
}

Outputs Frame::run_nodes(const Graph& graph) {
  // The subgraphs of generated cases have data on which no step rounds, and are judged exactly.
  const auto fusable =
      depth_ == 0 && !evaluation_.nominal ? fusable_nodes(graph) : std::set<const GraphNode*>();
  for (const auto& [name, tensor] : graph.initializers) define(name, Expected(tensor));
  for (const GraphNode& node : graph.nodes) {
    try {
      run_node(node, fusable.contains(&node));
    } catch (const InvalidModel& error) {
      throw InvalidModel(about(node, error));
    } catch (const NoExpectation& error) {
      throw NoExpectation(about(node, error));
    }
  }
  Outputs outputs;
  for (const NamedType& output : graph.outputs) {
    const auto own = values_.find(output.name);
    if (own != values_.end() && &output == &graph.outputs.back()) {
      outputs.push_back(std::move(own->second));
      continue;
    }
    require(own != values_.end() || depth_ > 0, "nothing defines the graph's output '{}'", output.name);
    const ExpectedValue* value = find(output.name);
    require(value != nullptr, "output '{}' is an input that was omitted", output.name);
    outputs.push_back(*value);
  }
  return outputs;
}

void Frame::run_node(const GraphNode& node, bool may_be_fused) {
  check_work(++evaluation_.nodes_run * kStepsPerNode);
  require(opsets_.contains(node.domain), "the model does not import its domain");
  std::optional<std::deque<ExpectedValue>> loosened;
  const Inputs inputs = inputs_of(node, may_be_fused ? &loosened.emplace() : nullptr);
  const Function* function = find_function(model_, node);
  Outputs outputs = function != nullptr ? run_function(*function, node, inputs) : run_operator(node, inputs);
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    if (node.outputs[i].empty()) continue;
    require(i < outputs.size(), "it has {} outputs, but gives only {}", node.outputs.size(), outputs.size());
    if (depth_ > 0) evaluation_.nodes_run += bulk_in_nodes(outputs[i]);
    if (evaluation_.nominal)
      for_each_tensor(outputs[i], [](Expected& tensor) { tensor = Expected(tensor.nominal()); });
    define(node.outputs[i], std::move(outputs[i]));
  }
}

Outputs Frame::run_operator(const GraphNode& node, const Inputs& inputs) {
  const int64_t opset = opsets_.find(node.domain)->second;
  const Schema& schema = schema_for(node, opset);
  const Operator* definition = find_operator(schema);
  if (definition == nullptr) raise<NoExpectation>("the reference lacks version {}", schema.since_version);
  check_against_schema(node, inputs, schema);

  Call call(*this, node, schema, opset);
  Outputs outputs = definition->evaluate(Node(node, schema, evaluation_, call), inputs);
  check_output_types(node, outputs, schema);
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs.has(i)) note_convention(inputs.value(i), call.convention);
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    for_each_tensor(outputs[i], [&](Expected& tensor) {
      tensor.set_rules(definition->shape_rule, definition->value_rule);
      tensor.set_check(call.check, i);
      for (int64_t j = 0; call.convention != nullptr && j < tensor.size(); ++j)
        tensor.set_rule(j, *call.convention);
    });
  }
  return outputs;
}

Outputs Frame::run_function(const Function& function, const GraphNode& caller, const Inputs& inputs) const {
  const Graph body = body_for(function, caller);
  require(inputs.size() <= body.inputs.size(), "there are {} inputs, but the function takes {}",
          inputs.size(), body.inputs.size());
  Frame frame(*this, function.opsets, false);
  for (size_t i = 0; i < body.inputs.size(); ++i)
    frame.arguments_[body.inputs[i].name] = inputs.has(i) ? &inputs.value(i) : nullptr;
  return frame.run_nodes(body);
}

}  // namespace opcert
