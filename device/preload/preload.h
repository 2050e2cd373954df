#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

// Preload files list the operators, shapes and types that a vision stack compiles at start-up.
namespace npu::preload {

inline constexpr size_t kMaxFileBytes = size_t{1} << 28;

struct TensorSpec {
  std::vector<int64_t> dims;
  std::string type;
};

struct AttributeSpec {
  std::string name;
  std::string type;
  std::string value;
};

struct Entry {
  std::string op;
  std::vector<TensorSpec> inputs;
  std::vector<TensorSpec> outputs;
  std::vector<AttributeSpec> attributes;
};

struct Problem {
  enum class Severity { warning, error };

  Severity severity = Severity::error;
  std::string op;
  // Counted from 0 within the operation's preload_list.
  std::optional<size_t> entry;
  std::string message;
};

struct Configuration {
  std::vector<Entry> valid;
  size_t invalid = 0;
  // The entries of operators that have no rule.
  size_t unchecked = 0;
  std::vector<Problem> problems;
};

// The text is not JSON, or lacks the structure of a preload file, so none of it can be used.
struct Unreadable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Checks every entry, and reports every problem.
Configuration read_configuration(std::string_view text);

}  // namespace npu::preload
