#include "reference/values/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numeric>

namespace opcert {
namespace {

// Two neighbouring letters swapped are one edit, and a letter's case is none.
size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [&](size_t i, size_t j) {
    return std::tolower(static_cast<unsigned char>(a[i - 1])) ==
           std::tolower(static_cast<unsigned char>(b[j - 1]));
  };
  std::vector<size_t> row(b.size() + 1), above = row, two_above = row;
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

std::string node_text(const GraphNode& node) {
  std::vector<std::string> arguments;
  arguments.reserve(node.inputs.size() + node.attributes.size());
  for (const std::string& input : node.inputs) arguments.push_back(input.empty() ? "_" : input);
  for (const Attribute& attribute : node.attributes)
    arguments.push_back(attribute.name + "=" + to_text(attribute.value));
  return fmt::format("{} = {}({})", fmt::join(node.outputs, ", "), qualified_name(node.domain, node.op_type),
                     fmt::join(arguments, ", "));
}

std::string names_text(const std::vector<NamedType>& values) {
  std::vector<std::string_view> names(values.size());
  std::ranges::transform(values, names.begin(), &NamedType::name);
  return fmt::format("({})", fmt::join(names, ", "));
}

struct AttributePrinter {
  std::string operator()(const Subgraph& graph) const {
    std::string text = names_text(graph->inputs) + " => " + names_text(graph->outputs) + " {";
    for (const auto& [name, tensor] : graph->initializers)
      text += fmt::format(" {} = {};", name, (*this)(tensor));
    for (const GraphNode& node : graph->nodes) text += " " + node_text(node) + ";";
    return text + " }";
  }
  std::string operator()(const SparseTensor& sparse) const {
    return fmt::format("sparse{} with {} at {}", to_text(sparse.shape), (*this)(sparse.values),
                       (*this)(sparse.indices));
  }
  std::string operator()(const ValueType& type) const { return to_text(type); }
  std::string operator()(const Tensor& tensor) const { return to_text(Value(tensor), 8); }
  std::string operator()(const OpaqueAttribute& value) const { return fmt::format("<{}>", type_of(value)); }
  std::string operator()(const std::string& text) const { return fmt::format("{:?}", text); }
  std::string operator()(float value) const { return fmt::format("{:#}", value); }
  template <class Other>
  std::string operator()(const Other& value) const {
    return fmt::format("{}", value);
  }
};

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlank = " \t\r";
  text.remove_prefix(std::min(text.find_first_not_of(kBlank), text.size()));
  return text.substr(0, text.find_last_not_of(kBlank) + 1);
}

std::string printable(std::string_view text) {
  const std::string quoted = fmt::format("{:?}", text);
  std::string result;
  for (size_t i = 1; i + 1 < quoted.size(); ++i) {
    // Quotes and backslashes are harmless, and escaping them again and again would not be.
    if (quoted[i] == '\\' && (quoted[i + 1] == '"' || quoted[i + 1] == '\\')) ++i;
    result += quoted[i];
  }
  return result;
}

std::string suggestion(std::string_view given, const std::vector<std::string>& names) {
  const auto distance = [&](const std::string& name) { return edit_distance(given.substr(0, 100), name); };
  const auto nearest = std::ranges::min_element(names, {}, distance);
  if (nearest != names.end() && distance(*nearest) <= std::max<size_t>(2, nearest->size() / 3)) {
    return fmt::format("; did you mean '{}'?", *nearest);
  }
  return names.empty() || names.size() > 30 ? ""
                                            : fmt::format("; expected one of {}", fmt::join(names, ", "));
}

std::string number_text(ElementType type, Real value) {
  if (std::isnan(value)) return "nan";
  if (is_integer(type) || type == ElementType::boolean) return fmt::format("{:.0f}", value);
  return fmt::format("{:.{}g}", value, (float_format(type).fraction_bits() + 1) * 3 / 10 + 2);
}

std::string element_text(ElementType type, std::string_view raw) {
  if (type == ElementType::string) {
    return fmt::format("{:?}{}", raw.substr(0, 60), raw.size() > 60 ? "..." : "");
  }
  if (!is_complex(type)) return number_text(type, real_value(type, raw));
  const auto [re, im] = complex_value(type, raw);
  return fmt::format("({}, {})", number_text(type, re), number_text(type, im));
}

std::string to_text(const Value& value, int64_t limit) {
  const bool is_tensor = value.kind == ValueKind::tensor;
  const int64_t count = is_tensor ? value.tensor.size() : std::ssize(value.items);
  std::vector<std::string> parts;
  parts.reserve(std::min(count, limit) + 1);
  for (int64_t i = 0; i < std::min(count, limit); ++i) {
    parts.push_back(is_tensor ? element_text(value.element_type, value.tensor.raw(i))
                              : to_text(value.items[i], limit));
  }
  if (count > limit) parts.push_back(fmt::format("... {} more", count - limit));
  const std::string head = is_tensor ? fmt::format("{}{}", value.element_type, to_text(value.tensor.shape()))
                           : value.kind == ValueKind::sequence ? "sequence"
                                                               : "optional";
  return fmt::format("{} {{{}}}", head, fmt::join(parts, ", "));
}

std::string to_text(const AttributeValue& value) { return std::visit(AttributePrinter{}, value); }

std::string to_text(const ValueType& type) {
  std::string text = fmt::format("tensor({})", type.element);
  if (type.sequence) text = "seq(" + text + ")";
  return type.optional ? "optional(" + text + ")" : text;
}

std::string to_text(const Model& model, const Values& inputs, int64_t limit) {
  std::string text;
  for (const GraphNode& node : model.nodes) {
    text += printable(fmt::format("{}  at opset {}", node_text(node), model.opset(node.domain)));
    text += '\n';
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    text += fmt::format("input {} = {}\n", printable(model.inputs.at(i).name), to_text(inputs[i], limit));
  }
  for (const auto& [name, tensor] : model.initializers) {
    text += fmt::format("initializer {} = {}\n", printable(name), to_text(Value(tensor), limit));
  }
  return text;
}

}  // namespace opcert
