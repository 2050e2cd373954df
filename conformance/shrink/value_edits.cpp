#include <algorithm>
#include <cmath>

#include "conformance/cases/data.h"
#include "conformance/cases/single_node.h"
#include "conformance/shrink/edits.h"

namespace opcert {
namespace {

// In a larger tensor, elements are only replaced in blocks.
constexpr int64_t kMaxElementsEditedSingly = 48;

double number_complexity(Real value) {
  if (!std::isfinite(value)) return 2000;
  if (value == 0) return 0;
  const Real step = std::min<Real>(quantum(value), 1);
  return static_cast<double>(std::log2(1 + std::fabs(value)) - 2 * std::log2(step) + (value < 0 ? 0.5 : 0));
}

std::vector<Real> simpler_numbers(Real value, bool whole) {
  std::vector<Real> numbers{0, 1};
  if (!std::isfinite(value)) return numbers;
  numbers.insert(numbers.end(),
                 {2, -1, 3, std::round(value), -value, std::trunc(value / 0x10000), std::trunc(value / 2),
                  std::trunc(value - value / 8), value - std::copysign(1.0L, value)});
  if (!whole) numbers.insert(numbers.end(), {0.5L, std::round(value * 2) / 2, std::round(value * 8) / 8});
  std::erase_if(numbers, [&](Real number) { return number_complexity(number) >= number_complexity(value); });
  return numbers;
}

void add_block_edits(std::vector<Edit>& edits, size_t which, int64_t size) {
  for (int64_t blocks = 1; blocks <= std::min<int64_t>(size, 8); blocks *= 2) {
    for (int64_t block = 0; block < blocks; ++block) {
      // To zeros, to ones, or to 1, 2, 3 and so on.
      for (const int64_t period : {int64_t{0}, int64_t{1}, size}) {
        edits.emplace_back([=](Model& model, Values& inputs) {
          Tensor& tensor = *given_tensors(model, inputs)[which];
          const Tensor source = period == 0 ? Tensor(tensor.type(), {1})
                                            : make_tensor(tensor.type(), {period}, Fill::counting, 0);
          for (int64_t i = size * block / blocks; i < size * (block + 1) / blocks; ++i)
            tensor.set_raw(i, source.raw(i % source.size()));
        });
      }
    }
  }
}

void add_attribute_edits(std::vector<Edit>& edits, size_t node, const Attribute& attribute) {
  const auto set_to = [&](const AttributeValue& value) {
    edits.emplace_back(
        [node, name = attribute.name, value](Model& model, Values&) { model.nodes[node].set(name, value); });
  };
  if (const auto* integer = std::get_if<int64_t>(&attribute.value)) {
    for (const Real number : simpler_numbers(*integer, true)) set_to(static_cast<int64_t>(number));
  } else if (const auto* real = std::get_if<float>(&attribute.value)) {
    for (const Real number : simpler_numbers(*real, false)) set_to(static_cast<float>(number));
  } else if (const auto* list = std::get_if<std::vector<int64_t>>(&attribute.value)) {
    for (size_t i = 0; i < list->size(); ++i) {
      std::vector<int64_t> simpler = *list;
      for (const Real number : simpler_numbers((*list)[i], true)) {
        simpler[i] = static_cast<int64_t>(number);
        set_to(simpler);
      }
    }
  }
}

void omit_input(Model& model, Values& inputs, size_t node, size_t position) {
  std::vector<std::string>& names = model.nodes[node].inputs;
  names[position].clear();
  while (!names.empty() && names.back().empty()) names.pop_back();
  drop_unread_operands(model, inputs);
}

}  // namespace

double complexity(const Tensor& tensor) {
  double sum = 0;
  for (int64_t i = 0; i < tensor.size(); ++i) {
    if (is_real(tensor.type())) {
      sum += number_complexity(tensor.real(i));
    } else if (tensor.type() == ElementType::string) {
      sum += static_cast<double>(tensor.raw(i).size());
    } else {
      const auto [re, im] = complex_value(tensor.type(), tensor.raw(i));
      sum += number_complexity(re) + number_complexity(im);
    }
  }
  return sum;
}

double complexity(const AttributeValue& value) {
  if (const auto* integer = std::get_if<int64_t>(&value)) return number_complexity(*integer);
  if (const auto* real = std::get_if<float>(&value)) return number_complexity(*real);
  if (const auto* list = std::get_if<std::vector<int64_t>>(&value))
    return complexity(Tensor::list(ElementType::int64, *list));
  return 0;
}

std::vector<Edit> node_edits(Model& model, Values&) {
  std::vector<Edit> edits;
  for (size_t node = 0; node < model.nodes.size(); ++node) {
    for (const Attribute& attribute : model.nodes[node].attributes) {
      edits.emplace_back([node, name = attribute.name](Model& m, Values&) { m.nodes[node].erase(name); });
      add_attribute_edits(edits, node, attribute);
    }
    for (size_t position = 0; position < model.nodes[node].inputs.size(); ++position) {
      edits.emplace_back([=](Model& m, Values& v) { omit_input(m, v, node, position); });
    }
  }
  for (const auto& [name, tensor] : model.initializers) {
    edits.emplace_back([name](Model& m, Values& v) {
      m.inputs.push_back({.name = name});
      v.emplace_back(std::move(m.initializers.extract(name).mapped()));
    });
  }
  return edits;
}

std::vector<Edit> value_edits(Model& model, Values& inputs) {
  std::vector<Edit> edits;
  const std::vector<Tensor*> tensors = given_tensors(model, inputs);
  for (size_t which = 0; which < tensors.size(); ++which) {
    const Tensor& tensor = *tensors[which];
    add_block_edits(edits, which, tensor.size());
    if (!is_real(tensor.type()) || tensor.size() > kMaxElementsEditedSingly) continue;
    for (int64_t i = 0; i < tensor.size(); ++i) {
      for (const Real number : simpler_numbers(tensor.real(i), !is_float(tensor.type()))) {
        edits.emplace_back([=](Model& m, Values& v) { given_tensors(m, v)[which]->set_real(i, number); });
      }
    }
  }
  return edits;
}

}  // namespace opcert
