#include <algorithm>

#include "reference/ops/common/axes.h"
#include "reference/ops/control/bodies.h"

namespace opcert {
namespace {

using Integers = std::vector<int64_t>;

// How a Scan node divides its inputs and outputs.
struct Layout {
  size_t states;
  size_t inputs;
  size_t outputs;
  const Graph* body;
};

Layout layout_of(const Node& node, size_t given) {
  const auto inputs = static_cast<size_t>(node.at_least("num_scan_inputs", 1));
  require(inputs <= given, "num_scan_inputs is {}, but there are {} inputs", inputs, given);
  const size_t states = given - inputs;
  require(node.output_count() >= states, "there are {} states, but {} outputs", states, node.output_count());
  return {states, inputs, node.output_count() - states, &body_of(node, "body", given, node.output_count())};
}

Integers one_for_each(const Node& node, std::string_view name, size_t count) {
  Integers list = node.attr_or(name, Integers(count, 0));
  require(list.size() == count, "'{}' must have {} entries, not {}", name, count, list.size());
  return list;
}

Integers directions(const Node& node, std::string_view name, size_t count) {
  Integers list = one_for_each(node, name, count);
  for (const int64_t entry : list)
    require(entry == 0 || entry == 1, "an entry of '{}' must be 0 or 1, not {}", name, entry);
  return list;
}

Expected element_at(const Expected& tensor, int64_t axis, int64_t index) {
  return drop_axis(slice(tensor, axis, {index, 1}), axis);
}

struct Scanned {
  const Expected* tensor;
  int64_t axis;
  bool backward;
};

// Updates `states`, and returns what each turn gave for each scan output.
std::vector<std::vector<Expected>> run_turns(const Node& node, const Layout& layout, ExpectedValues& states,
                                             const std::vector<Scanned>& scanned, int64_t length) {
  if (length == 0) node.allow_refusal("the text does not say whether a scanned axis may be empty");
  std::vector<std::vector<Expected>> turns(layout.outputs);
  for (int64_t turn = 0; turn < length; ++turn) {
    ExpectedValues inputs = states;
    for (const auto& [tensor, axis, backward] : scanned)
      inputs.emplace_back(element_at(*tensor, axis, backward ? length - 1 - turn : turn));
    Outputs results = run_body(node, *layout.body, std::move(inputs));
    for (size_t i = 0; i < results.size(); ++i) {
      Expected result = tensor_result(std::move(results[i]), layout.body->outputs[i]);
      if (i >= layout.states) {
        check_element_count(result.size() * (turn + 1));
        turns[i - layout.states].push_back(std::move(result));
        continue;
      }
      require(result.type() == states[i].element_type && result.shape() == states[i].tensor.shape(),
              "state {} changes its type or shape", i);
      states[i] = std::move(result);
    }
  }
  return turns;
}

Outputs scan(const Node& node, const Inputs& in) {
  const Layout layout = layout_of(node, in.size());
  const Integers input_axes = one_for_each(node, "scan_input_axes", layout.inputs);
  const Integers output_axes = one_for_each(node, "scan_output_axes", layout.outputs);
  const Integers backward = directions(node, "scan_input_directions", layout.inputs);
  const Integers prepends = directions(node, "scan_output_directions", layout.outputs);
  const auto is_negative = [](int64_t axis) { return axis < 0; };
  if (node.version() < 11 &&
      (std::ranges::any_of(input_axes, is_negative) || std::ranges::any_of(output_axes, is_negative)))
    node.mark_unfair("negative axes are described from version 11");

  std::vector<Scanned> scanned;
  int64_t length = 0;
  for (size_t i = 0; i < layout.inputs; ++i) {
    const Expected& tensor = in.tensor(layout.states + i);
    const int64_t axis = normalize_axis(input_axes[i], tensor.rank());
    if (i == 0) length = tensor.dim(axis);
    require(tensor.dim(axis) == length, "the scan inputs have the lengths {} and {}", length,
            tensor.dim(axis));
    scanned.push_back({&tensor, axis, backward[i] == 1});
  }
  Outputs outputs;
  for (size_t i = 0; i < layout.states; ++i) outputs.push_back(in.value(i));
  auto turns = run_turns(node, layout, outputs, scanned, length);
  for (size_t i = 0; i < layout.outputs; ++i) {
    if (prepends[i] == 1) std::ranges::reverse(turns[i]);
    outputs.emplace_back(stack_turns(turns[i], output_axes[i], layout.body->outputs[layout.states + i]));
  }
  return outputs;
}

// What follows the end of a shorter sequence is undefined.
Expected padded(const Expected& rows, int64_t length) {
  Shape shape = rows.shape();
  shape[0] = length;
  Expected result(rows.type(), shape);
  for (int64_t i = 0; i < result.size(); ++i)
    i < rows.size() ? result.copy(i, rows, i) : result.leave_open(i);
  return result;
}

Integers sequence_lengths(const Inputs& in, int64_t batch, int64_t longest) {
  check_element_count(batch);
  Integers lengths = in.has(0) ? integer_list(in.exact(0), "sequence_lens") : Integers(batch, longest);
  require(std::ssize(lengths) == batch, "'sequence_lens' has {} entries for a batch of {}", lengths.size(),
          batch);
  for (const int64_t length : lengths)
    require(0 <= length && length <= longest, "a sequence length must be from 0 to {}, not {}", longest,
            length);
  return lengths;
}

// Version 8 has a batch axis first, and scans the second.
Outputs scan_batches(const Node& node, const Inputs& in) {
  const Layout layout = layout_of(node, in.size() - 1);
  const Integers backward = directions(node, "directions", layout.inputs);
  const Shape& first = in.tensor(1 + layout.states).shape();
  for (size_t i = 1; i < in.size(); ++i) {
    const Shape& shape = in.tensor(i).shape();
    const size_t shared = i > layout.states ? 2 : 1;
    require(first.size() >= 2 && shape.size() >= shared &&
                std::equal(shape.begin(), shape.begin() + shared, first.begin()),
            "input {} has the shape {}, which does not fit the batch and the length of {}", i, to_text(shape),
            to_text(first));
  }
  const Integers lengths = sequence_lengths(in, first[0], first[1]);
  if (lengths.empty()) raise<NoExpectation>("the batch is empty");

  std::vector<std::vector<Expected>> batches(node.output_count());
  for (int64_t batch = 0; batch < first[0]; ++batch) {
    ExpectedValues states;
    std::vector<Expected> sequences;
    for (size_t i = 1; i < in.size(); ++i) {
      Expected own = element_at(in.tensor(i), 0, batch);
      i > layout.states ? sequences.push_back(std::move(own)) : states.push_back(std::move(own));
    }
    std::vector<Scanned> scanned(layout.inputs);
    for (size_t i = 0; i < layout.inputs; ++i) scanned[i] = {&sequences[i], 0, backward[i] == 1};
    const auto turns = run_turns(node, layout, states, scanned, lengths[batch]);
    for (size_t i = 0; i < batches.size(); ++i) {
      batches[i].push_back(
          i < layout.states
              ? states[i].tensor
              : padded(stack_turns(turns[i - layout.states], 0, layout.body->outputs[i]), first[1]));
    }
  }
  Outputs outputs;
  for (size_t i = 0; i < batches.size(); ++i)
    outputs.emplace_back(stack_turns(batches[i], 0, layout.body->outputs[i]));
  return outputs;
}

const DefineOperator kScan({
    .name = "Scan",
    .versions = {8, 9, 11, 16, 19, 21, 23, 24, 25},
    .evaluate =
        [](const Node& node, const Inputs& in) {
          return node.version() == 8 ? scan_batches(node, in) : scan(node, in);
        },
    .shape_rule =
        {"Scan keeps the shapes of its states, and each scan output gains the scanned length at its axis."},
    .value_rule = {"Scan hands the body its states and one slice of each scan input, in that input's "
                   "direction, and appends or prepends each scan output."},
});

}  // namespace
}  // namespace opcert
