#include <algorithm>
#include <cmath>

#include "conformance/cases/common/strategies.h"
#include "conformance/cases/common/summands.h"
#include "reference/ops/recurrent/activations.h"

namespace opcert {
namespace {

struct Cell {
  int64_t gates;
  // For one direction.
  int64_t activations;

  bool is_lstm() const { return gates == 4; }
};

struct Sizes {
  int64_t steps, batch, inputs, hidden;
};

// Intervals widen with every step, and a 16-bit type has few bits to lose.
int64_t affordable_steps(ElementType type) {
  return type == ElementType::bfloat16 ? 2 : type == ElementType::float16 ? 3 : 4;
}

Sizes any_sizes(Draft& draft) {
  Sizes size{};
  size.steps = draft.between("steps", 1, affordable_steps(draft.type()));
  size.batch = draft.between("batch", 1, 3);
  size.inputs = draft.between("inputs", 1, 3);
  size.hidden = draft.between("hidden", 1, 3);
  if (draft.is(Theme::empty)) size.*draft.pick("none", {&Sizes::batch, &Sizes::inputs, &Sizes::steps}) = 0;
  if (draft.is(Theme::tails)) {
    size.steps = std::min<int64_t>(size.steps, 2);
    size.batch = std::min<int64_t>(size.batch, 2);
    const auto which = draft.pick("tail in", {&Sizes::hidden, &Sizes::hidden, &Sizes::inputs, &Sizes::batch});
    size.*which =
        which == &Sizes::inputs ? draft.tail_length() : draft.pick("tail", {5, 7, 8, 9, 15, 17, 33});
  }
  if (draft.is(Theme::typical)) {
    size.batch = std::min<int64_t>(size.batch, 2);
    size.inputs = draft.pick("typical inputs", {4, 8});
    size.hidden = draft.pick("typical hidden", {8, 16});
    // The default activations damp an error about as fast as its interval grows.
    if (bits_of(draft.type()) > 16 && size.hidden == 8) size.steps = draft.pick("long sequence", {5, 9, 17});
  }
  if (draft.is(Theme::large))
    size = {.steps = 2, .batch = draft.between("large batch", 17, 20), .inputs = 16, .hidden = 32};
  return size;
}

// The parameters are spelled in three ways: none, one for each taker, or one for each activation.
void write_parameters(Draft& draft, const std::string& name, int needed, Real GateFunction::* usual,
                      const std::vector<GateFunction>& functions) {
  std::vector<float> values;
  bool has_defaults = true;
  for (const GateFunction& function : functions) {
    if (function.parameters < needed) continue;
    values.push_back(draft.pick(name, {0.5F, 0.25F, 0.75F, draft.is(Theme::exact) ? 1 : 0.3F}));
    has_defaults &= !std::isnan(function.*usual);
  }
  if (values.empty() || (has_defaults && draft.one_in(name + " is default", 3))) return;
  if (draft.one_in(name + " for all", 3)) values.assign(functions.size(), float{values[0]});
  draft.attribute(name, values);
}

// The piecewise linear ones keep small numbers exact.
void write_activations(Draft& draft, int64_t count, bool piecewise_linear) {
  std::vector<GateFunction> choices;
  const bool any = !draft.one_in("required activations only", 4);
  for (const GateFunction& function : all_gate_functions()) {
    const bool is_linear =
        function.name.ends_with("Relu") || function.name == "Affine" || function.name == "HardSigmoid";
    if ((any || !function.optional) && (is_linear || !piecewise_linear)) choices.push_back(function);
  }
  std::vector<GateFunction> functions;
  std::vector<std::string> names;
  for (int64_t i = 0; i < count; ++i) {
    functions.push_back(draft.pick("activation", choices));
    names.emplace_back(functions.back().name);
  }
  draft.attribute("activations", names);
  write_parameters(draft, "activation_alpha", 1, &GateFunction::alpha, functions);
  write_parameters(draft, "activation_beta", 2, &GateFunction::beta, functions);
}

// Data on which an error grows little from step to step.
class Operands {
 public:
  Operands(Draft& draft, bool on_grid) : draft_(draft), on_grid_(on_grid) {}

  Tensor values(std::string_view label, const Shape& shape, Real size) const {
    return on_grid_ ? on_a_grid(draft_, label, shape, 2, size / 2)
                    : uniform(draft_, label, draft_.type(), shape, -size, size);
  }

  // Rows whose magnitudes add up to about `size`.
  Tensor matrix(std::string_view label, const Shape& shape, Real size) const {
    const int64_t terms = std::max<int64_t>(shape.back(), 1);
    const int64_t kept = on_grid_ || bits_of(draft_.type()) == 16 ? std::min<int64_t>(terms, 3) : terms;
    return thinned_out(draft_, values(label, shape, on_grid_ ? size : 2 * size / kept), kept, terms);
  }

 private:
  Draft& draft_;
  bool on_grid_;
};

void write_options(Draft& draft, const Sizes& size) {
  if (!draft.one_in("hidden_size is inferred", 12)) draft.attribute("hidden_size", size.hidden);
  draft.suggest_wrong_value("hidden_size", size.hidden + 1);
  if (draft.knows("linear_before_reset"))
    draft.optional_attribute<int64_t>("linear_before_reset", {0, 1, 1, 1, 2});
  if (draft.is(Theme::typical) || draft.is(Theme::large)) return;
  if (draft.knows("input_forget"))
    draft.attribute_or_default("input_forget", int64_t{draft.one_in("coupled", 4)});
  if (draft.one_in("clips", 3))
    draft.attribute("clip", draft.pick("clip", {1.0F, 0.5F, draft.is(Theme::exact) ? 2 : 1.3F}));
}

Tensor sequence_lengths(Draft& draft, const Sizes& size) {
  const int64_t shortest = size.steps == 0 || draft.one_in("has empty sequences", 8) ? 0 : 1;
  return uniform(draft, "sequence_lens", ElementType::int32, {size.batch}, shortest, size.steps + 1);
}

void choose_outputs(Draft& draft, const Cell& cell) {
  const int64_t count = cell.is_lstm() ? 3 : 2;
  const int64_t all = (int64_t{1} << count) - 1;
  const int64_t wanted = draft.one_in("some outputs", 2) ? draft.between("outputs", 1, all) : all;
  if (wanted % 2 == 0) draft.omit_first_output();
  for (int64_t rest = wanted / 2; rest > 0; rest /= 2) {
    if (rest % 2 == 1) {
      draft.output();
    } else {
      draft.omit_output();
    }
  }
}

void recurrent(Draft& draft, const Cell& cell) {
  Sizes size = any_sizes(draft);
  const auto direction = draft.pick<std::string>("direction", {"forward", "reverse", "bidirectional"});
  draft.attribute_or_default("direction", direction);
  const int64_t directions = direction == "bidirectional" ? 2 : 1;
  const bool batch_first = draft.knows("layout") && draft.one_in("batch first", 4);
  if (draft.knows("layout")) draft.attribute_or_default("layout", int64_t{batch_first});
  write_options(draft, size);

  // bfloat16 has bits for one step through a curved activation, and only on sums that do not round.
  const bool coarse = draft.type() == ElementType::bfloat16;
  const bool linear = draft.is(Theme::exact) || (coarse && !draft.one_in("curved", 3));
  const bool usual =
      draft.is(Theme::typical) || draft.is(Theme::large) || draft.one_in("default activations", 2);
  if (linear || !usual) write_activations(draft, directions * cell.activations, linear);
  if (coarse && !linear) size.steps = std::min<int64_t>(size.steps, 1);

  const Operands operands(draft, coarse || draft.is(Theme::exact));
  // Far into saturation, where an exponential overflows.
  const Real x_size = draft.is(Theme::special) && !linear ? 256 : 2;
  const int64_t rows = cell.gates * size.hidden;
  const Shape state =
      batch_first ? Shape{size.batch, directions, size.hidden} : Shape{directions, size.batch, size.hidden};
  draft.input(operands.values(
      "X",
      batch_first ? Shape{size.batch, size.steps, size.inputs} : Shape{size.steps, size.batch, size.inputs},
      x_size));
  draft.setting(operands.matrix("W", {directions, rows, size.inputs}, 1));
  draft.setting(operands.matrix("R", {directions, rows, size.hidden}, 0.5L));
  if (gives_input(draft, "B")) draft.setting(operands.values("B", {directions, 2 * rows}, 1));
  if (gives_input(draft, "sequence_lens")) draft.input(sequence_lengths(draft, size));
  if (gives_input(draft, "initial_h")) draft.input(operands.values("initial_h", state, 1));
  if (cell.is_lstm() && gives_input(draft, "initial_c")) draft.input(operands.values("initial_c", state, 2));
  if (cell.is_lstm() && gives_input(draft, "P"))
    draft.setting(operands.values("P", {directions, 3 * size.hidden}, 0.5L));
  trim_omitted_inputs(draft);
  choose_outputs(draft, cell);
}

Generator generator_of(std::string_view name, Cell cell) {
  return {.name = name, .themes = kFullThemes, .weight = 4, .generate = [cell](Draft& draft) {
            recurrent(draft, cell);
          }};
}

const DefineGenerators kRecurrent({generator_of("RNN", {1, 1}), generator_of("GRU", {3, 2}),
                                   generator_of("LSTM", {4, 3})});

}  // namespace
}  // namespace opcert
