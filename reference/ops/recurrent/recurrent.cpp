#include <algorithm>

#include "reference/accuracy/sum.h"
#include "reference/ops/recurrent/activations.h"

namespace opcert {
namespace {

using Row = std::vector<Number>;

constexpr Rule kZeroAfterTheEnd{"By convention, Y is 0 at the steps beyond a sequence's length.",
                                Standing::convention};
constexpr Rule kStateAfterNoSteps{
    "By convention, the last state of a sequence without steps is its initial state, or 0.",
    Standing::convention};
constexpr Dispute kCellIsNotClipped{"clip applies to the gates' activations only, and not to h(Ct)"};
constexpr Dispute kInputFollowsForget{
    "input_forget makes the input gate 1 - ft, and not the forget gate 1 - it"};

enum Input : size_t { kX, kW, kR, kB, kSequenceLens, kInitialH, kInitialC, kP };

// The validated dimensions of a node, and where `layout` puts things.
struct Dimensions {
  Dimensions(const Node& node, const Inputs& in, int64_t gate_count)
      : gates(gate_count), batch_first(node.flag("layout")) {
    const std::string& direction = node.one_of("direction", {"forward", "reverse", "bidirectional"});
    directions = direction == "bidirectional" ? 2 : 1;
    reversed = direction == "reverse";
    const Expected& x = in.tensor(kX);
    require(x.rank() == 3 && in.tensor(kR).rank() == 3, "X and R must have 3 axes");
    steps = x.dim(batch_first ? 1 : 0);
    batch = x.dim(batch_first ? 0 : 1);
    inputs = x.dim(2);
    hidden = node.attr_or("hidden_size", in.tensor(kR).dim(2));
    require(hidden == in.tensor(kR).dim(2), "hidden_size is {}, but R has the shape {}", hidden,
            to_text(in.tensor(kR).shape()));
    check_element_count(std::max({steps, batch, inputs, hidden}));
    if (!node.has("hidden_size")) node.allow_refusal("hidden_size is optional, but has no stated default");
    if (hidden == 0) node.mark_unfair("there are no neurons");

    const std::vector<Shape> shapes{x.shape(),
                                    {directions, gates * hidden, inputs},
                                    {directions, gates * hidden, hidden},
                                    {directions, 2 * gates * hidden},
                                    {batch},
                                    state_shape(),
                                    state_shape(),
                                    {directions, 3 * hidden}};
    for (size_t i = 0; i < shapes.size(); ++i) {
      if (!in.has(i)) continue;
      require(in.tensor(i).shape() == shapes[i], "input '{}' must have the shape {}, not {}",
              node.schema().inputs[i].name, to_text(shapes[i]), to_text(in.tensor(i).shape()));
    }
    check_work(static_cast<Real>(steps + 1) * batch * directions * (gates * hidden + 1) *
               (inputs + hidden + 16));
  }

  Shape state_shape() const {
    return batch_first ? Shape{batch, directions, hidden} : Shape{directions, batch, hidden};
  }
  Shape y_shape() const {
    return batch_first ? Shape{batch, steps, directions, hidden} : Shape{steps, directions, batch, hidden};
  }
  // Where the row of step `t`, direction `d` and sequence `b` starts.
  int64_t x_row(int64_t t, int64_t b) const { return (batch_first ? b * steps + t : t * batch + b) * inputs; }
  int64_t state_row(int64_t d, int64_t b) const {
    return (batch_first ? b * directions + d : d * batch + b) * hidden;
  }
  int64_t y_row(int64_t t, int64_t d, int64_t b) const {
    return (batch_first ? (b * steps + t) * directions + d : (t * directions + d) * batch + b) * hidden;
  }

  int64_t gates;
  bool batch_first;
  bool reversed;
  int64_t directions, steps, batch, inputs, hidden;
};

// Zeros for an input that is omitted.
Row row_of(const Inputs& in, Input input, int64_t start, int64_t length, const Arithmetic& arithmetic) {
  Row row;
  row.reserve(length);
  for (int64_t i = 0; i < length; ++i)
    row.emplace_back(arithmetic, in.has(input) ? in.tensor(input).number(start + i) : Bounded::exactly(0));
  return row;
}

// The weights and activations of one direction. A neuron is row `j` of a gate.
class Layer {
 public:
  Layer(const Node& node, const Inputs& in, const Dimensions& size, int64_t direction,
        std::span<const GateFunction> functions, const Arithmetic& arithmetic)
      : node_(node), size_(size), functions_(functions), arithmetic_(arithmetic) {
    const auto part = [&](Input input, int64_t length) {
      return row_of(in, input, direction * length, length, arithmetic);
    };
    w_ = part(kW, size.gates * size.hidden * size.inputs);
    r_ = part(kR, size.gates * size.hidden * size.hidden);
    b_ = part(kB, 2 * size.gates * size.hidden);
    if (in.has(kP)) p_ = part(kP, 3 * size.hidden);
    if (!node.has("clip")) return;
    const float clip = node.attr<float>("clip");
    require(clip >= 0, "'clip' cannot be {}", clip);
    if (clip == 0) node.mark_unfair("a clip of 0 means none to some");
    clip_.emplace(arithmetic, clip);
  }

  const Node& node() const { return node_; }
  int64_t hidden() const { return size_.hidden; }

  // Xt*(W^T) + Wb
  Sum from_input(int64_t gate, int64_t j, const Row& x) const {
    const int64_t neuron = gate * size_.hidden + j;
    Sum sum(arithmetic_);
    for (int64_t k = 0; k < size_.inputs; ++k) sum.add_product(x[k], w_[neuron * size_.inputs + k]);
    sum.add_bias(b_[neuron]);
    return sum;
  }

  // sum + H*(R^T) + Rb
  Sum with_state(Sum sum, int64_t gate, int64_t j, const Row& h) const {
    const int64_t neuron = gate * size_.hidden + j;
    for (int64_t k = 0; k < size_.hidden; ++k) sum.add_product(h[k], r_[neuron * size_.hidden + k]);
    sum.add_bias(b_[size_.gates * size_.hidden + neuron]);
    return sum;
  }

  Sum linear(int64_t gate, int64_t j, const Row& x, const Row& h) const {
    return with_state(from_input(gate, j, x), gate, j, h);
  }

  // sum + P (.) C
  Sum with_peephole(Sum sum, int64_t gate, int64_t j, const Number& c) const {
    if (!p_.empty()) sum.add_product(p_[gate * size_.hidden + j], c);
    return sum;
  }

  Number total(const Sum& sum) const {
    Bounded range = sum.total();
    // Even with a wide accumulator, a port may store each matrix product, and add the parts, in the tensor's
    // type.
    if (arithmetic_.accumulator().epsilon() < arithmetic_.format().epsilon() && range.is_finite() &&
        !range.is_point()) {
      range.low -= 2 * arithmetic_.format().ulp(range.term_size);
      range.high += 2 * arithmetic_.format().ulp(range.term_size);
    }
    return {arithmetic_, range};
  }

  bool may_clip(const Number& x) const { return clip_ && x.range().magnitude() > clip_->range().low; }
  Number clipped(const Number& x) const { return may_clip(x) ? min(max(x, -*clip_), *clip_) : x; }
  const GateFunction& function(size_t i) const { return functions_[i]; }
  Number activated(size_t i, const Sum& sum) const { return functions_[i](clipped(total(sum))); }

 private:
  const Node& node_;
  const Dimensions& size_;
  std::span<const GateFunction> functions_;
  const Arithmetic& arithmetic_;
  Row w_, r_, b_, p_;
  std::optional<Number> clip_;
};

// The hidden state, and for LSTM the cell.
struct State {
  Row h, c;
};

// The places of f, g and h among the activations.
enum Function : size_t { kF, kG, kH };

State rnn_step(const Layer& layer, const Row& x, const State& before) {
  State after;
  for (int64_t j = 0; j < layer.hidden(); ++j)
    after.h.push_back(layer.activated(kF, layer.linear(0, j, x, before.h)));
  return after;
}

// (1 - z) * fresh + z * old, with room for the rounded difference in fresh + z * (old - fresh) and its mirror
// image.
Number blend(const Number& z, const Number& fresh, const Number& old) {
  const Arithmetic& arithmetic = z.arithmetic();
  const Number rest = 1 - z;
  Bounded range = rest * fresh + z * old;
  if (range.is_finite()) {
    const Real room = arithmetic.format().epsilon() * (arithmetic.truncates() ? 2 : 1) *
                      std::max(z.range().magnitude(), rest.range().magnitude()) *
                      (fresh.range().magnitude() + old.range().magnitude());
    range.low -= room;
    range.high += room;
  }
  return {arithmetic, range};
}

State gru_step(const Layer& layer, const Row& x, const State& before) {
  enum Gate { update, reset, hidden };
  const bool linear_before_reset = layer.node().attr<int64_t>("linear_before_reset") != 0;
  Row r;
  Row reset_state;
  for (int64_t j = 0; j < layer.hidden(); ++j) {
    r.push_back(layer.activated(kF, layer.linear(reset, j, x, before.h)));
    reset_state.push_back(r[j] * before.h[j]);
  }
  State after;
  for (int64_t j = 0; j < layer.hidden(); ++j) {
    Sum sum = layer.from_input(hidden, j, x);
    if (linear_before_reset) {
      sum.add_product(r[j], layer.total(layer.with_state(Sum(r[j].arithmetic()), hidden, j, before.h)));
    } else {
      sum = layer.with_state(sum, hidden, j, reset_state);
    }
    const Number z = layer.activated(kF, layer.linear(update, j, x, before.h));
    after.h.push_back(blend(z, layer.activated(kG, sum), before.h[j]));
  }
  return after;
}

State lstm_step(const Layer& layer, const Row& x, const State& before) {
  enum Gate { input, output, forget, cell };
  const Node& node = layer.node();
  const bool coupled = node.flag("input_forget");
  const bool input_follows = coupled && node.takes(kInputFollowsForget);
  State after;
  for (int64_t j = 0; j < layer.hidden(); ++j) {
    const auto gate = [&](Gate which, const Number& seen) {
      return layer.activated(kF, layer.with_peephole(layer.linear(which, j, x, before.h), which, j, seen));
    };
    const Number i = input_follows ? 1 - gate(forget, before.c[j]) : gate(input, before.c[j]);
    const Number f = coupled && !input_follows ? 1 - i : gate(forget, before.c[j]);
    const Number fresh = layer.activated(kG, layer.linear(cell, j, x, before.h));
    const Number c = coupled ? blend(f, fresh, before.c[j]) : f * before.c[j] + i * fresh;
    const Number shown = layer.may_clip(c) && !node.takes(kCellIsNotClipped) ? layer.clipped(c) : c;
    after.c.push_back(c);
    after.h.push_back(gate(output, c) * layer.function(kH)(shown));
  }
  return after;
}

std::vector<int64_t> sequence_lengths(const Node& node, const Inputs& in, const Dimensions& size) {
  auto lengths =
      in.has(kSequenceLens) ? in.exact(kSequenceLens).integers() : std::vector(size.batch, size.steps);
  for (const int64_t length : lengths) {
    require(0 <= length && length <= size.steps, "a sequence of {} steps cannot have the length {}",
            size.steps, length);
    if (length == 0) node.allow_refusal("a sequence without steps has no last output");
  }
  return lengths;
}

void store(const Row& row, Expected& tensor, int64_t start, bool took_no_steps = false) {
  for (int64_t j = 0; j < std::ssize(row); ++j) {
    tensor.set(start + j, row[j]);
    if (!took_no_steps) continue;
    tensor.also_accept(start + j, Bounded::exactly(0));
    tensor.set_rule(start + j, kStateAfterNoSteps);
  }
}

struct Cell {
  int64_t gates;
  std::vector<std::string> default_activations;
  State (*step)(const Layer&, const Row& x, const State& before);

  Outputs operator()(const Node& node, const Inputs& in) const {
    const Dimensions size(node, in, gates);
    node.flag("input_forget");  // It must be 0 or 1, even without steps.
    const std::vector<GateFunction> functions = gate_functions_of(node, default_activations, size.directions);
    const std::vector<int64_t> lengths = sequence_lengths(node, in, size);
    const ElementType type = in.tensor(kX).type();
    const Arithmetic arithmetic = node.arithmetic(type);
    Expected y(type, size.y_shape());
    Expected y_h(type, size.state_shape());
    Expected y_c(type, size.state_shape());
    for (int64_t d = 0; d < size.directions; ++d) {
      const Layer layer(node, in, size, d, std::span(functions).subspan(d * default_activations.size()),
                        arithmetic);
      for (int64_t b = 0; b < size.batch; ++b) {
        const int64_t row = size.state_row(d, b);
        State state{row_of(in, kInitialH, row, size.hidden, arithmetic),
                    row_of(in, kInitialC, row, size.hidden, arithmetic)};
        for (int64_t done = 0; done < lengths[b]; ++done) {
          const int64_t t = size.reversed || d == 1 ? lengths[b] - 1 - done : done;
          state = step(layer, row_of(in, kX, size.x_row(t, b), size.inputs, arithmetic), state);
          store(state.h, y, size.y_row(t, d, b));
        }
        for (int64_t i = lengths[b] * size.hidden; i < size.steps * size.hidden; ++i) {
          const int64_t offset = size.y_row(i / size.hidden, d, b) + i % size.hidden;
          y.set(offset, Bounded::exactly(0));
          y.set_rule(offset, kZeroAfterTheEnd);
        }
        store(state.h, y_h, row, lengths[b] == 0);
        store(state.c, y_c, row, lengths[b] == 0);
      }
    }
    return node.output_count() > 2 ? Outputs{y, y_h, y_c} : Outputs{y, y_h};
  }
};

constexpr Rule kShapes{
    "Y is [steps, directions, batch, hidden] and the last states are [directions, batch, hidden]; layout=1 "
    "puts the batch first."};

const DefineOperators kRecurrent({
    {.name = "RNN",
     .versions = {7, 14, 22},
     .evaluate = Cell{1, {"Tanh"}, rnn_step},
     .shape_rule = kShapes,
     .value_rule = {"RNN computes Ht = f(Xt*W^T + Ht-1*R^T + Wb + Rb), with the input of f clipped, over "
                    "each sequence's "
                    "own length in each direction."}},
    {.name = "GRU",
     .versions = {7, 14, 22},
     .evaluate = Cell{3, {"Sigmoid", "Tanh"}, gru_step},
     .shape_rule = kShapes,
     .value_rule =
         {"GRU follows its equations, with the gates in the order z, r, h and the inputs of the activations "
          "clipped, over each sequence's own length in each direction."}},
    {.name = "LSTM",
     .versions = {7, 14, 22},
     .evaluate = Cell{4, {"Sigmoid", "Tanh", "Tanh"}, lstm_step},
     .shape_rule = kShapes,
     .value_rule = {"LSTM follows its equations, with the gates in the order i, o, f, c and the inputs of "
                    "the activations "
                    "clipped, over each sequence's own length in each direction."}},
});

}  // namespace
}  // namespace opcert
