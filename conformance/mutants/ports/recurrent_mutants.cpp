#include <algorithm>
#include <cmath>

#include "conformance/mutants/ports/mutant.h"

// RNN, GRU and LSTM.
namespace opcert::mutants {
namespace {

// Rounds after each step of the formulas.
class PlainLstm {
 public:
  PlainLstm(Call& call, ElementType steps)
      : call_(call),
        format_(float_format(steps)),
        hidden_(operand(call, 2).dim(2)),
        inputs_(operand(call, 0).dim(2)),
        batch_(operand(call, 0).dim(1)),
        directions_(operand(call, 1).dim(0)),
        clip_(attribute(call, "clip", std::numeric_limits<float>::infinity())) {}

  // Overwrites the steps of one sequence in Y.
  void run(int64_t d, int64_t b, Tensor& y) const {
    std::vector<Real> h(hidden_);
    std::vector<Real> c(hidden_);
    for (int64_t j = 0; j < hidden_; ++j) {
      h[j] = at(5, (d * batch_ + b) * hidden_ + j);
      c[j] = at(6, (d * batch_ + b) * hidden_ + j);
    }
    const int64_t length = find_operand(call_, 4) != nullptr ? operand(call_, 4).integers()[b] : y.dim(0);
    const bool backwards = d == 1 || attribute<std::string>(call_, "direction", "") == "reverse";
    for (int64_t done = 0; done < length; ++done) {
      const int64_t t = backwards ? length - 1 - done : done;
      step(d, (t * batch_ + b) * inputs_, h, c);
      for (int64_t j = 0; j < hidden_; ++j)
        y.set_real(((t * directions_ + d) * batch_ + b) * hidden_ + j, h[j]);
    }
  }

 private:
  Real at(size_t input, int64_t i) const {
    return find_operand(call_, input) != nullptr ? operand(call_, input).real(i) : 0;
  }
  Real rounded(Real x) const { return format_.round(x); }
  Real sigmoid(Real x) const {
    return rounded(1 / rounded(1 + rounded(std::exp2(rounded(-x * rounded(1 / std::log(2.0L)))))));
  }
  Real tanh(Real x) const { return rounded(2 * sigmoid(2 * x) - 1); }

  // Two matrix products, each stored before they are added.
  Real gate(int64_t d, int64_t neuron, int64_t x_row, const std::vector<Real>& h, Real peephole) const {
    Real from_x = 0;
    Real from_h = 0;
    const int64_t row = 4 * hidden_ * d + neuron;
    for (int64_t k = 0; k < inputs_; ++k) from_x += at(0, x_row + k) * at(1, row * inputs_ + k);
    for (int64_t k = 0; k < hidden_; ++k) from_h += h[k] * at(2, row * hidden_ + k);
    from_x = rounded(rounded(from_x) + at(3, 8 * hidden_ * d + neuron));
    from_h = rounded(rounded(from_h) + at(3, 8 * hidden_ * d + 4 * hidden_ + neuron));
    return std::clamp(rounded(rounded(from_x + from_h) + rounded(peephole)), -clip_, clip_);
  }

  // It takes the other reading of clip, which leaves the cell alone.
  void step(int64_t d, int64_t x_row, std::vector<Real>& h, std::vector<Real>& c) const {
    const std::vector<Real> before = h;
    for (int64_t j = 0; j < hidden_; ++j) {
      const auto opening = [&](int64_t which) {
        return sigmoid(
            gate(d, which * hidden_ + j, x_row, before, c[j] * at(7, (3 * d + which) * hidden_ + j)));
      };
      const Real i = opening(0);
      const Real f = attribute<int64_t>(call_, "input_forget", 0) == 1 ? rounded(1 - i) : opening(2);
      c[j] = rounded(rounded(f * c[j]) + rounded(i * tanh(gate(d, 3 * hidden_ + j, x_row, before, 0))));
      h[j] = rounded(opening(1) * tanh(c[j]));
    }
  }

  Call& call_;
  const FloatFormat& format_;
  int64_t hidden_, inputs_, batch_, directions_;
  Real clip_;
};

// For the default activations and layout, where Y is the only output or there is no clip to read differently.
Run stepping_in(ElementType type) {
  return altering([type](Call& call, Value& y) {
    const GraphNode& node = node_of(call);
    if (node.outputs[0].empty() || node.find("activations") != nullptr ||
        attribute<int64_t>(call, "layout", 0) == 1 ||
        (node.outputs.size() > 1 && node.find("clip") != nullptr))
      return;
    const PlainLstm lstm(call, type);
    for_each_index({y.tensor.dim(1), y.tensor.dim(2)},
                   [&](const Index& at, int64_t) { lstm.run(at[0], at[1], y.tensor); });
  });
}

void swap_output_and_forget_peepholes(Call& call) {
  Tensor* p = find_operand(call, 7);
  if (p == nullptr) return;
  const Tensor given = *p;
  const int64_t hidden = given.dim(1) / 3;
  for (int64_t i = 0; i < given.size(); ++i) {
    const int64_t gate = i / hidden % 3;
    if (gate > 0) p->set_raw(i, given.raw(gate == 1 ? i + hidden : i - hidden));
  }
}

// Right, unless the reset gate is to scale Rbh.
void add_the_biases_ahead(Call& call) {
  Tensor* b = find_operand(call, 3);
  for (int64_t i = 0; b != nullptr && i < b->size(); ++i) {
    const int64_t half = b->dim(1) / 2;
    if (i % b->dim(1) >= half) continue;
    b->set_real(i, b->real(i) + b->real(i + half));
    b->set_real(i + half, 0);
  }
}

void ignore_lengths_in_reverse(Call& call) {
  if (attribute<std::string>(call, "direction", "") == "reverse" && find_operand(call, 4) != nullptr)
    node_of(call).inputs[4].clear();
}

void keep_the_state_steps_first(Call& call) {
  Tensor* h = find_operand(call, 5);
  if (h == nullptr || attribute<int64_t>(call, "layout", 0) == 0) return;
  const Tensor given = *h;
  for_each_index(given.shape(), [&](const Index& at, int64_t i) {
    h->set_raw(i, given.raw((at[1] * given.dim(0) + at[0]) * given.dim(2) + at[2]));
  });
}

// As if the inputs of each eight steps were projected into one buffer, which is filled only once.
void reuse_the_first_block(Call& call) {
  Tensor& x = operand(call, 0);
  const int64_t block = 8 * x.dim(1) * x.dim(2);
  for (int64_t i = block; i < x.size(); ++i) x.set_raw(i, x.raw(i % block));
}

const DefineMutants<Kind::wrong> kWrong({
    {"gru-projects-only-eight-steps", "GRU", misreading(reuse_the_first_block), "float", "7"},
    {"rnn-reverse-starts-in-the-padding", "RNN", misreading(ignore_lengths_in_reverse), "float", "7"},
    {"rnn-layout-spares-the-initial-state", "RNN", misreading(keep_the_state_steps_first), "float", "14"},
    {"gru-adds-the-biases-ahead", "GRU", misreading(add_the_biases_ahead), "float", "7"},
    {"gru-ignores-clip", "GRU", ignoring("clip"), "bfloat16", "22"},
    {"lstm-swaps-two-peepholes", "LSTM", misreading(swap_output_and_forget_peepholes), "float", "7"},
    {"lstm-computes-float-in-float16", "LSTM", stepping_in(ElementType::float16), "float", "14"},
});

const DefineMutants<Kind::right> kRight({
    {"lstm-by-exp2-in-float", "LSTM", stepping_in(ElementType::float32), "float", "14"},
    {"lstm-stores-each-step-in-float16", "LSTM", stepping_in(ElementType::float16), "float16", "14",
     R"({"default": {"accumulator": "float"}})"},
});

}  // namespace
}  // namespace opcert::mutants
