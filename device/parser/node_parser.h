#pragma once

#include <limits>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "device/runtime/graph.h"
#include "device/runtime/refusal.h"

namespace npu {

// An ONNX node, decoded, with its inputs resolved to edges.
struct SourceNode {
  // std::monostate is an attribute of a type that no plugin reads.
  using AttributeValue = std::variant<std::monostate, int64_t, float, std::string, Dims, std::vector<float>>;

  // How messages refer to it.
  std::string label;
  int64_t opset = 0;
  std::vector<std::pair<std::string, AttributeValue>> attributes;
  std::vector<Edge> inputs;
};

// A plugin's view of one node. Each accessor checks what it reads, and finish() refuses whatever the plugin
// did not read, so that no attribute or input is ever ignored.
class NodeParser {
 public:
  struct IntegerRange {
    int64_t lowest = std::numeric_limits<int32_t>::min();
    int64_t highest = std::numeric_limits<int32_t>::max();
  };

  NodeParser(const SourceNode& node, Graph& graph);

  int64_t opset() const { return node_.opset; }
  // The types, from that opset on.
  TypeSet since(int64_t first_opset, TypeSet types) const {
    return opset() >= first_opset ? types : TypeSet{};
  }

  // Inputs are read in order.
  Edge input(std::string_view name, TypeSet types);
  Edge optional_input(std::string_view name, TypeSet types);

  // Without a fallback, the attribute is required.
  int32_t integer(std::string_view name, IntegerRange range, std::optional<int32_t> fallback = {});
  bool flag(std::string_view name, bool fallback) { return integer(name, {0, 1}, fallback ? 1 : 0) == 1; }
  float real(std::string_view name, std::optional<float> fallback = {});
  float positive_real(std::string_view name, std::optional<float> fallback = {});
  Dims integers(std::string_view name, IntegerRange range, std::optional<Dims> fallback = {});
  std::vector<float> reals(std::string_view name);
  // The position of the value among `values`, if the attribute is there. An empty entry matches nothing.
  std::optional<size_t> choice(std::string_view name, const std::vector<std::string_view>& values);

  Edge constant(const std::vector<float>& list);

  template <DeviceOp Op>
  Edge emit(Op op, std::vector<Edge> inputs, DataType output_type) {
    using Result = decltype(op.launch(std::declval<Executor&>(), std::declval<const Operands&>()));
    const Edge output = graph_.new_edge(output_type, std::is_same_v<Result, Sequence>);
    std::string description = op.describe();
    auto launch = [op = std::move(op)](Executor& executor, const Operands& in) -> Value {
      return op.launch(executor, in);
    };
    graph_.steps.push_back(
        {node_.label, std::move(description), std::move(launch), std::move(inputs), output});
    return output;
  }

  void finish() const;

 private:
  template <class T>
  const T* find(std::string_view name, std::string_view type_name, bool required);

  const SourceNode& node_;
  Graph& graph_;
  size_t inputs_read_ = 0;
  std::set<std::string_view> unread_;
};

}  // namespace npu
