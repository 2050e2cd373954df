#include <ranges>

#include "reference/accuracy/error_terms.h"
#include "reference/ops/common/lanes.h"
#include "reference/ops/common/totals.h"

namespace opcert::linear_algebra {
namespace {

// One for each axis: a letter, or the axis's position within the ellipsis. Those sort before every letter.
using Labels = std::vector<int>;
static_assert(kMaxRank <= 'A');

bool is_letter(int label) { return (label >= 'a' && label <= 'z') || (label >= 'A' && label <= 'Z'); }

struct Equation {
  std::vector<Labels> operands;
  Labels output;
  std::map<int, int64_t> lengths;
};

Labels labels_of(const Node& node, std::string term, int64_t ellipsis_rank) {
  const size_t ellipsis = term.find("...");
  if (ellipsis != std::string::npos) term.erase(ellipsis, 3);
  require(std::ranges::all_of(term, is_letter),
          "a term of the equation may have only letters and one ellipsis");
  if (std::ranges::any_of(term, [](char letter) { return letter < 'a'; }))
    node.allow_refusal("only lower-case letters are stated");
  Labels labels(term.begin(), term.end());
  for (int axis = 0; ellipsis != std::string::npos && axis < ellipsis_rank; ++axis)
    labels.insert(labels.begin() + static_cast<int64_t>(ellipsis) + axis, axis);
  return labels;
}

void note_lengths(const Node& node, const Labels& labels, const Shape& shape, Equation& equation) {
  require(labels.size() == shape.size(), "a term with {} axes stands for shape {}", labels.size(),
          to_text(shape));
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    require(shape[std::ranges::find(labels, labels[axis]) - labels.begin()] == shape[axis],
            "a diagonal of shape {} has axes of different lengths", to_text(shape));
    int64_t& length = equation.lengths.try_emplace(labels[axis], shape[axis]).first->second;
    if (length == shape[axis]) continue;
    require(length == 1 || shape[axis] == 1, "one index has the lengths {} and {}", length, shape[axis]);
    if (is_letter(labels[axis])) node.mark_unfair("only the axes of an ellipsis are said to broadcast");
    if (length == 1) length = shape[axis];
  }
}

Labels implicit_output(const Equation& equation) {
  Labels output;
  for (const int label : equation.lengths | std::views::keys) {
    if (!is_letter(label) || std::ranges::count(equation.operands | std::views::join, label) == 1)
      output.push_back(label);
  }
  return output;
}

void check_output(const Node& node, const Equation& equation) {
  for (const int label : equation.output) {
    require(equation.lengths.contains(label), "the output has an index that no operand has");
    require(std::ranges::count(equation.output, label) == 1, "the output repeats an index");
  }
  if (equation.lengths.contains(0) && std::ranges::count(equation.output, 0) == 0)
    node.allow_refusal("ONNX does not say that the axes of an ellipsis can be summed");
}

Equation parse(const Node& node, const Inputs& in) {
  std::string text = node.attr<std::string>("equation");
  std::erase(text, ' ');
  const size_t arrow = text.find("->");
  std::vector<std::string> terms(1);
  for (const char letter : text.substr(0, arrow)) {
    if (letter == ',') {
      terms.emplace_back();
    } else {
      terms.back() += letter;
    }
  }
  require(terms.size() == in.size(), "the equation has {} terms for {} inputs", terms.size(), in.size());

  Equation equation;
  std::optional<int64_t> ellipsis_rank;
  for (size_t i = 0; i < terms.size(); ++i) {
    if (terms[i].find("...") != std::string::npos) {
      const int64_t rank = in.tensor(i).rank() - (std::ssize(terms[i]) - 3);
      require(rank == ellipsis_rank.value_or(rank), "every ellipsis must stand for the same number of axes");
      ellipsis_rank = rank;
    }
    equation.operands.push_back(labels_of(node, terms[i], ellipsis_rank.value_or(0)));
    note_lengths(node, equation.operands[i], in.tensor(i).shape(), equation);
  }
  equation.output = arrow == std::string::npos
                        ? implicit_output(equation)
                        : labels_of(node, text.substr(arrow + 2), ellipsis_rank.value_or(0));
  check_output(node, equation);
  return equation;
}

Labels summed_labels(const Equation& equation) {
  Labels summed;
  for (const int label : equation.lengths | std::views::keys) {
    if (std::ranges::count(equation.output, label) == 0) summed.push_back(label);
  }
  return summed;
}

Shape shape_of(const Labels& labels, const Equation& equation) {
  Shape shape;
  for (const int label : labels) shape.push_back(equation.lengths.at(label));
  return shape;
}

// How far each combination of the indices `varied` moves within an operand.
std::vector<int64_t> offsets_in(const Shape& shape, const Labels& own, const Labels& varied,
                                const Equation& equation) {
  const std::vector<int64_t> own_strides = row_major_strides(shape);
  std::vector<int64_t> strides(varied.size());
  for (size_t i = 0; i < varied.size(); ++i) {
    for (size_t axis = 0; axis < own.size(); ++axis) {
      if (own[axis] == varied[i] && shape[axis] > 1) strides[i] += own_strides[axis];
    }
  }
  return strided_offsets(shape_of(varied, equation), strides);
}

struct Operand {
  std::vector<Bounded> elements;
  // An element's offset has one part from the output's indices and one from the summed ones.
  std::vector<int64_t> by_output;
  std::vector<int64_t> by_term;

  const Bounded& at(int64_t output, int64_t term) const {
    return elements[by_output[output] + by_term[term]];
  }
};

// Whether a port may contract in several steps, and store what lies between them.
bool has_stages(const Equation& equation, const Labels& summed, const std::vector<Operand>& operands) {
  if (operands.size() != 2) return operands.size() > 2;
  return std::ranges::any_of(summed, [&](int label) {
    return std::ranges::count(equation.operands[0], label) == 0 ||
           std::ranges::count(equation.operands[1], label) == 0;
  });
}

// What the partial results of any order of contraction can suffer.
class Stages {
 public:
  Stages(const NumberSystem& system, const std::vector<Operand>& operands, int64_t terms)
      : system_(system), count_(std::ssize(operands)), reach_(terms) {
    for (const Operand& operand : operands) {
      Real largest = 1;
      Real step = 1;
      for (const Bounded& x : operand.elements) {
        largest = x.is_finite() ? std::max(largest, x.magnitude()) : kInfinity;
        if (x.is_finite()) step = std::min(step, quantum(x.value));
      }
      reach_ *= largest;
      step_ *= step;
    }
  }

  // `size` is the sum of the terms' magnitudes.
  Bounded allow_for(const Bounded& result, Real size) const {
    if (!system_.floats) return result;
    const Arithmetic& arithmetic = *system_.floats;
    if (2 * reach_ > overflow_threshold(arithmetic)) return Bounded::anything(result.value);
    const Real epsilon = coarsest_epsilon(arithmetic);
    if (result.is_point() && size * epsilon <= 2 * step_ && step_ >= arithmetic.format().smallest_normal())
      return result;
    return arithmetic.finish(
        widened_by(result, count_ * (epsilon * size + underflow_loss(arithmetic) * reach_)));
  }

 private:
  const NumberSystem& system_;
  int64_t count_;
  // No partial result is larger than the first, and each is a whole multiple of the second.
  Real reach_;
  Real step_ = 1;
};

Bounded contract(const NumberSystem& system, const std::vector<Operand>& operands, int64_t output,
                 const std::optional<Stages>& stages) {
  Total total(system);
  Real size = 0;
  for (int64_t term = 0; term < std::ssize(operands[0].by_term); ++term) {
    Bounded leading = operands[0].at(output, term);
    if (operands.size() == 1) {
      total.add(leading);
      continue;
    }
    for (size_t i = 1; i + 1 < operands.size(); ++i)
      leading = system.multiply(leading, operands[i].at(output, term));
    const Bounded& last = operands.back().at(output, term);
    total.add_product(leading, last);
    if (stages) size += leading.magnitude() * last.magnitude();
  }
  return stages ? stages->allow_for(total.result(), size) : total.result();
}

Outputs einsum(const Node& node, const Inputs& in) {
  const Equation equation = parse(node, in);
  const Labels summed = summed_labels(equation);
  Expected result(in.tensor(0).type(), shape_of(equation.output, equation));
  if (result.size() == 0) return {result};
  const int64_t terms = element_count(shape_of(summed, equation));
  check_work(static_cast<Real>(result.size()) * terms * in.size());

  std::vector<Operand> operands;
  for (size_t i = 0; i < in.size(); ++i) {
    const Shape& shape = in.tensor(i).shape();
    operands.push_back({in.tensor(i).numbers(),
                        offsets_in(shape, equation.operands[i], equation.output, equation),
                        offsets_in(shape, equation.operands[i], summed, equation)});
  }
  const NumberSystem system(node, result.type());
  std::optional<Stages> stages;
  if (terms > 0 && has_stages(equation, summed, operands)) stages.emplace(system, operands, terms);
  for (int64_t i = 0; i < result.size(); ++i) result.set(i, contract(system, operands, i, stages));
  return {result};
}

const DefineOperator kEinsum({
    .name = "Einsum",
    .versions = {12},
    .evaluate = einsum,
    .shape_rule = {"Einsum's axes are those after '->', or else the ellipsis and then, alphabetically, the "
                   "letters that "
                   "occur once."},
    .value_rule = {"Einsum multiplies its operands and sums over every index that the output lacks."},
});

}  // namespace
}  // namespace opcert::linear_algebra
