#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// Preload files list the operators, shapes and types that a vision stack compiles at start-up.
namespace npu::preload {

inline constexpr size_t kMaxFileBytes = size_t{1} << 28;
// Reading stops after so many, since two bytes of a file can make one.
inline constexpr size_t kMaxProblems = size_t{1} << 22;

struct TensorSpec {
  std::vector<int64_t> dims;
  std::string type;

  auto operator<=>(const TensorSpec&) const = default;
};

// As an ONNX node has it: a bool is an integer, and a double is narrowed.
using AttributeValue = std::variant<int64_t, float, std::string>;

struct AttributeSpec {
  std::string name;
  std::string type;
  std::string value;

  // Nothing unless the whole of `value` is one of `type`, as it is in a valid entry.
  std::optional<AttributeValue> parsed() const;
  auto operator<=>(const AttributeSpec&) const = default;
};

struct Entry {
  std::string op;
  std::vector<TensorSpec> inputs;
  std::vector<TensorSpec> outputs;
  std::vector<AttributeSpec> attributes;

  // `T` is one of AttributeValue's types. Nothing if the entry has no such attribute of that type.
  template <class T>
  std::optional<T> attribute(std::string_view name) const {
    for (const AttributeSpec& given : attributes) {
      const auto value = given.name == name ? given.parsed() : std::nullopt;
      if (value && std::holds_alternative<T>(*value)) return std::get<T>(*value);
    }
    return std::nullopt;
  }
  auto operator<=>(const Entry&) const = default;
};

struct Problem {
  // `malformed` is for what lies outside the entries: the JSON, the top level or an operation.
  enum class Severity { warning, invalid_entry, malformed };

  Severity severity = Severity::invalid_entry;
  // Empty if the problem is in no operation, or in one without a usable name.
  std::string op;
  // Counted from 0 within the operation's preload_list.
  std::optional<size_t> entry;
  std::string message;

  bool is_error() const { return severity != Severity::warning; }
  // "Divide, entry 2: ..."
  std::string text() const;
};

// An operation whose name has no rule.
struct UnknownOperator {
  std::string name;
  size_t entries = 0;
};

struct Configuration {
  // In the order of the file.
  std::vector<Entry> valid;
  size_t invalid = 0;
  // The entries of operations that have no rule, or no usable name.
  size_t unchecked = 0;
  std::vector<UnknownOperator> unknown;
  std::vector<Problem> problems;

  // The first problem of this severity, and how many other errors there are. Empty if there is none.
  std::string first(Problem::Severity severity) const;
  // Why the file cannot be used, in one line. Empty if it can.
  std::string refusal() const;
};

// Checks all of the text that can be made sense of, and reports every problem.
Configuration read_configuration(std::string_view text);

// False for an operator whose entries are only checked, because its arithmetic is not established.
bool can_run(std::string_view op);

}  // namespace npu::preload
