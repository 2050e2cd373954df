#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "device/runtime/executor.h"

namespace npu {

// The inputs of one device op.
class Operands {
 public:
  explicit Operands(std::vector<const Value*> values) : values_(std::move(values)) {}

  size_t size() const { return values_.size(); }
  bool has(size_t i) const { return !std::holds_alternative<std::monostate>(*values_.at(i)); }
  const Tensor& operator[](size_t i) const { return std::get<Tensor>(*values_.at(i)); }

 private:
  std::vector<const Value*> values_;
};

// A device op is a plain structure of typed attributes with these two members.
template <class Op>
concept DeviceOp = requires(const Op& op, Executor& executor, const Operands& in) {
  { op.describe() } -> std::same_as<std::string>;
  { op.launch(executor, in) } -> std::convertible_to<Value>;
};

// A value of the graph, as far as it is known before the graph runs.
struct Edge {
  // Slot 0 stays empty, for omitted inputs.
  size_t slot = 0;
  DataType type = OPCERT_UNDEFINED;
  bool is_sequence = false;

  bool present() const { return slot != 0; }
};

// A tensor in the host's memory.
struct Constant {
  DataType type = OPCERT_UNDEFINED;
  Dims dims;
  std::vector<char> bytes;
};

// Device ops in the order in which they run.
struct Graph {
  struct Step {
    std::string origin;
    std::string description;
    std::function<Value(Executor&, const Operands&)> launch;
    std::vector<Edge> inputs;
    Edge output;
  };

  std::vector<Edge> inputs;
  std::vector<std::pair<Edge, Constant>> constants;
  // What the handles in string constants point to.
  std::deque<std::string> strings;
  std::vector<Step> steps;
  std::vector<Edge> outputs;
  size_t slot_count = 1;

  Edge new_edge(DataType type, bool is_sequence = false) { return {slot_count++, type, is_sequence}; }
};

}  // namespace npu
