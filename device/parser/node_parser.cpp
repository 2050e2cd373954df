#include "device/parser/node_parser.h"

#include <algorithm>
#include <cmath>

namespace npu {
namespace {

void check_range(std::string_view name, int64_t value, NodeParser::IntegerRange range) {
  check(value >= range.lowest && value <= range.highest, "attribute '{}' is {}, outside {} to {}", name,
        value, range.lowest, range.highest);
}

}  // namespace

NodeParser::NodeParser(const SourceNode& node, Graph& graph) : node_(node), graph_(graph) {
  for (const auto& [name, value] : node.attributes) {
    check(unread_.insert(name).second, "attribute '{}' appears more than once", name);
  }
}

Edge NodeParser::optional_input(std::string_view name, TypeSet types) {
  const size_t index = inputs_read_++;
  const Edge edge = index < node_.inputs.size() ? node_.inputs[index] : Edge{};
  check(!edge.is_sequence, "input '{}' is a sequence, not a tensor", name);
  check(!edge.present() || types.has(edge.type), "input '{}' cannot be {} here at opset {}", name,
        type_name(edge.type), opset());
  return edge;
}

Edge NodeParser::input(std::string_view name, TypeSet types) {
  const Edge edge = optional_input(name, types);
  check(edge.present(), "input '{}' is missing", name);
  return edge;
}

template <class T>
const T* NodeParser::find(std::string_view name, std::string_view type_name, bool required) {
  for (const auto& [candidate, value] : node_.attributes) {
    if (candidate != name) continue;
    check(std::holds_alternative<T>(value), "attribute '{}' is not of type {}", name, type_name);
    unread_.erase(name);
    return &std::get<T>(value);
  }
  check(!required, "attribute '{}' is missing", name);
  return nullptr;
}

int32_t NodeParser::integer(std::string_view name, IntegerRange range, std::optional<int32_t> fallback) {
  const auto* given = find<int64_t>(name, "INT", !fallback);
  const int64_t value = given != nullptr ? *given : fallback.value_or(0);
  check_range(name, value, range);
  return static_cast<int32_t>(value);
}

float NodeParser::real(std::string_view name, std::optional<float> fallback) {
  const auto* given = find<float>(name, "FLOAT", !fallback);
  return given != nullptr ? *given : fallback.value_or(0);
}

float NodeParser::positive_real(std::string_view name, std::optional<float> fallback) {
  const float value = real(name, fallback);
  check(value > 0 && std::isfinite(value), "attribute '{}' is {}, but must be positive and finite", name,
        value);
  return value;
}

Dims NodeParser::integers(std::string_view name, IntegerRange range, std::optional<Dims> fallback) {
  const auto* given = find<Dims>(name, "INTS", !fallback);
  Dims values = given != nullptr ? *given : std::move(fallback).value_or(Dims{});
  for (const int64_t value : values) check_range(name, value, range);
  return values;
}

std::vector<float> NodeParser::reals(std::string_view name) {
  return *find<std::vector<float>>(name, "FLOATS", true);
}

std::optional<size_t> NodeParser::choice(std::string_view name, const std::vector<std::string_view>& values) {
  const auto* given = find<std::string>(name, "STRING", false);
  if (given == nullptr) return std::nullopt;
  const auto found = std::ranges::find(values, *given);
  check(!given->empty() && found != values.end(), "attribute '{}' cannot be '{}' at opset {}", name, *given,
        opset());
  return found - values.begin();
}

Edge NodeParser::constant(const std::vector<float>& list) {
  const Edge edge = graph_.new_edge(OPCERT_FLOAT);
  const auto* bytes = reinterpret_cast<const char*>(list.data());
  graph_.constants.emplace_back(
      edge, Constant{OPCERT_FLOAT, {std::ssize(list)}, {bytes, bytes + list.size() * sizeof(float)}});
  return edge;
}

void NodeParser::finish() const {
  for (const std::string_view name : unread_) {
    // Tools may annotate a node under such names.
    check(name.starts_with("__"), "attribute '{}' does not exist at opset {}", name, opset());
  }
  check(node_.inputs.size() <= inputs_read_, "it has {} inputs, but takes at most {}", node_.inputs.size(),
        inputs_read_);
}

}  // namespace npu
