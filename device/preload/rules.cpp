#include "device/preload/rules.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>

namespace npu::preload {
namespace {

// In order of promotion. This one table says both what is accepted and what ranks higher.
constexpr std::array<std::string_view, 3> kBasicTypes{"uint8", "float16", "float"};

std::optional<size_t> basic_rank(const TensorSpec& tensor, std::string_view side, Complaints& complaints) {
  const auto* const found = std::ranges::find(kBasicTypes, tensor.type);
  if (found != kBasicTypes.end()) return found - kBasicTypes.begin();
  complaints.push_back(
      fmt::format("unsupported {} type '{}'{}; expected {}", side, tensor.type,
                  spelling_hint(tensor.type == "float32" ? "float" : tensor.type, kBasicTypes),
                  fmt::join(kBasicTypes, ", ")));
  return std::nullopt;
}

void promoted_types(const Entry& entry, Complaints& complaints) {
  const auto first = basic_rank(entry.inputs[0], "input", complaints);
  const auto second = basic_rank(entry.inputs[1], "input", complaints);
  const auto output = basic_rank(entry.outputs[0], "output", complaints);
  if (first && second && output && *output != std::max(*first, *second)) {
    complaints.push_back(fmt::format("output type is '{}'; expected '{}', the higher input type",
                                     entry.outputs[0].type, kBasicTypes.at(std::max(*first, *second))));
  }
}

void same_shapes(const Entry& entry, Complaints& complaints) {
  const auto& first = entry.inputs[0].dims;
  for (const auto* side : {&entry.inputs, &entry.outputs}) {
    for (const TensorSpec& tensor : *side) {
      if (tensor.dims == first) continue;
      complaints.push_back(fmt::format("shape '{}' differs from '{}'; expected the same shape throughout",
                                       fmt::join(tensor.dims, ","), fmt::join(first, ",")));
      return;
    }
  }
}

void no_attributes(const Entry& entry, Complaints& complaints) {
  for (const AttributeSpec& attribute : entry.attributes) {
    complaints.push_back(
        fmt::format("attribute '{}' is not allowed; expected no attributes", attribute.name));
  }
}

constexpr std::array kRules{
    // name, inputs, outputs, ranks, types, shapes, attributes
    Rule{"Divide", 2, 1, 1, 4, promoted_types, same_shapes, no_attributes},
};

std::string folded(std::string_view text) {
  std::string result;
  for (const unsigned char letter : text) {
    if (letter != ' ') result += static_cast<char>(std::tolower(letter));
  }
  return result;
}

}  // namespace

std::span<const Rule> rules() { return kRules; }

const Rule* find_rule(std::string_view name) {
  const auto* const found = std::ranges::find(kRules, name, &Rule::name);
  return found == kRules.end() ? nullptr : found;
}

Complaints check_entry(const Rule& rule, const Entry& entry) {
  Complaints complaints;
  if (entry.inputs.size() != rule.inputs || entry.outputs.size() != rule.outputs) {
    return {fmt::format("wrong count: {} inputs and {} outputs; expected {} and {}", entry.inputs.size(),
                        entry.outputs.size(), rule.inputs, rule.outputs)};
  }
  const size_t rank = entry.inputs[0].dims.size();
  if (rank < rule.lowest_rank || rank > rule.highest_rank) {
    complaints.push_back(
        fmt::format("rank is {}; expected {} to {}", rank, rule.lowest_rank, rule.highest_rank));
  }
  rule.check_types(entry, complaints);
  rule.check_shapes(entry, complaints);
  rule.check_attributes(entry, complaints);
  return complaints;
}

std::string spelling_hint(std::string_view given, std::span<const std::string_view> names) {
  for (const std::string_view name : names) {
    if (folded(given) == folded(name)) return fmt::format(" (did you mean '{}'?)", name);
  }
  return "";
}

}  // namespace npu::preload
