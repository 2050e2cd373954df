#include "device/kernels/recurrent/recurrence.h"
#include "device/parser/plugins/common/lowering.h"

namespace npu {
namespace {

// Hands out the entries of an attribute to the activations that take one, in order.
class ActivationParameters {
 public:
  ActivationParameters(NodeParser& node, std::string_view name) : name_(name) {
    if (const auto* given = node.find<std::vector<float>>(name)) left_ = *given;
  }

  float next(std::optional<float> fallback = {}) {
    check(!left_.empty() || fallback, "attribute '{}' has too few entries", name_);
    if (left_.empty()) return *fallback;
    const float value = left_.front();
    left_ = left_.subspan(1);
    return value;
  }

 private:
  std::string_view name_;
  std::span<const float> left_;
};

GateActivation gate_activation(std::string_view name, ActivationParameters& alpha,
                               ActivationParameters& beta) {
  using enum UnaryFunction;
  const auto only = [](const Unary& function) { return GateActivation{function}; };
  if (name == "Relu") return only({relu});
  if (name == "Tanh") return only({tanh});
  if (name == "Sigmoid") return only({sigmoid});
  if (name == "Softsign") return only({softsign});
  if (name == "Softplus") return only({softplus});
  if (name == "LeakyRelu") return only({leaky_relu, alpha.next(0.01F)});
  if (name == "ThresholdedRelu") return only({thresholded_relu, alpha.next(1)});
  if (name == "Elu") return only({elu, alpha.next(1)});
  if (name == "HardSigmoid") return only({hard_sigmoid, alpha.next(0.2F), beta.next(0.5F)});
  if (name == "Affine") return only({affine, alpha.next(), beta.next()});
  check(name == "ScaledTanh", "attribute 'activations' cannot have '{}'", name);
  return {{affine, beta.next()}, {tanh}, {affine, alpha.next()}};
}

// `defaults` are those of one direction.
void parse_gate_activations(NodeParser& node, const std::vector<std::string>& defaults, Recurrence& op) {
  const auto* given = node.find<std::vector<std::string>>("activations");
  const size_t needed = defaults.size() * op.directions();
  // RNN's schema has a default of two, whatever the direction.
  if (given != nullptr && !(op.cell == Recurrence::Cell::rnn && given->size() == 2))
    check(given->size() == needed, "attribute 'activations' has {} entries, not {}", given->size(), needed);
  ActivationParameters alpha(node, "activation_alpha");
  ActivationParameters beta(node, "activation_beta");
  for (size_t i = 0; i < (given != nullptr ? given->size() : needed); ++i) {
    const size_t which = i % defaults.size();
    if (which == 0) op.activations.emplace_back();
    op.activations.back().push_back(
        gate_activation(given != nullptr ? (*given)[i] : defaults[which], alpha, beta));
  }
}

Edges parse_recurrence(NodeParser& node, Recurrence op, const std::vector<std::string>& default_activations) {
  op.direction = node.choice<Recurrence::Direction>("direction", {"forward", "reverse", "bidirectional"});
  op.is_batch_first = node.flag("layout", false, {.since = 14});
  op.hidden_size = node.optional_integer("hidden_size", {.lowest = 0});
  op.clip = node.optional_real("clip", {.positive = true});
  op.keeps_all_steps = node.wants_output(0);
  parse_gate_activations(node, default_activations, op);

  const Edge x = node.input("X", node.floats(22));
  const DataType type = x.type;
  const bool is_lstm = op.cell == Recurrence::Cell::lstm;
  Edges inputs{x,
               node.input("W", {type}),
               node.input("R", {type}),
               node.optional_input("B", {type}),
               node.optional_input("sequence_lens", {OPCERT_INT32}),
               node.optional_input("initial_h", {type}),
               is_lstm ? node.optional_input("initial_c", {type}) : Edge{},
               is_lstm ? node.optional_input("P", {type}) : Edge{}};

  for (Edge& input : inputs) input = emit_widened(node, input);
  Edges outputs =
      node.emit_all(std::move(op), inputs, std::vector<ValueType>(is_lstm ? 3 : 2, {working_type(type)}));
  for (size_t i = 0; i < outputs.size(); ++i)
    outputs[i] = node.wants_output(i) ? emit_cast(node, outputs[i], type) : Edge{};
  return outputs;
}

Edges parse_rnn(NodeParser& node) {
  return parse_recurrence(node, {.cell = Recurrence::Cell::rnn}, {"Tanh"});
}

Edges parse_gru(NodeParser& node) {
  const bool linear_before_reset = node.integer("linear_before_reset", {.fallback = 0}) != 0;
  return parse_recurrence(node, {.cell = Recurrence::Cell::gru, .linear_before_reset = linear_before_reset},
                          {"Sigmoid", "Tanh"});
}

Edges parse_lstm(NodeParser& node) {
  return parse_recurrence(node,
                          {.cell = Recurrence::Cell::lstm, .couples_gates = node.flag("input_forget", false)},
                          {"Sigmoid", "Tanh", "Tanh"});
}

const RegisterPlugins kRecurrences({
    {"RNN", 7, parse_rnn},
    {"GRU", 7, parse_gru},
    {"LSTM", 7, parse_lstm},
});

}  // namespace
}  // namespace npu
