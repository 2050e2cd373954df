#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "device/parser/source_node.h"
#include "device/runtime/graph_builder.h"

namespace npu {

inline constexpr int64_t kAnyOpset = std::numeric_limits<int64_t>::max();

// How a plugin declares an attribute. Without a fallback it is required. Outside the opsets `since` to
// `until` the node must not have it, and the plugin gets the fallback.
template <class T>
struct WholeNumbers {
  std::optional<T> fallback;
  int64_t lowest = std::numeric_limits<int32_t>::min();
  int64_t highest = std::numeric_limits<int32_t>::max();
  int64_t since = 1;
  int64_t until = kAnyOpset;
};

struct RealNumber {
  std::optional<float> fallback;
  bool positive = false;
  bool finite = false;
  int64_t since = 1;
  int64_t until = kAnyOpset;
};

// Also for the attributes that are never required.
struct Opsets {
  int64_t since = 1;
  int64_t until = kAnyOpset;
};

// One value that a string attribute may have.
struct Choice {
  Choice(const char* spelling, Opsets in = {}) : text(spelling), opsets(in) {}
  std::string_view text;
  Opsets opsets;
};

// What an input that need not be a tensor may be.
struct ValueTypes {
  TypeSet tensors;
  TypeSet sequences;
  TypeSet optional_tensors;
  TypeSet optional_sequences;
};

[[noreturn]] void refuse_missing_attribute(std::string_view name);

// A plugin's view of one node. Each accessor checks what it reads against its declaration, and finish()
// refuses whatever the plugin did not read, so that no attribute or input is ever ignored.
class NodeParser {
 public:
  NodeParser(const SourceNode& node, GraphBuilder& builder, Surroundings& surroundings);

  int64_t opset() const { return node_.opset; }
  // The types, from that opset on.
  TypeSet since(int64_t first_opset, TypeSet types) const {
    return opset() >= first_opset ? types : TypeSet{};
  }
  // The IEEE floats, and bfloat16 from that opset.
  TypeSet floats(int64_t bfloat16_since) const { return kIeeeFloats | since(bfloat16_since, kBfloat16); }
  // "Any tensor" for the operators that only move elements: the classic types, and bfloat16 from that opset.
  TypeSet any_type(int64_t bfloat16_since = 13) const {
    return kClassicTypes | since(bfloat16_since, kBfloat16);
  }
  // Float8 from that opset, and the narrower types from the opsets that brought them.
  TypeSet narrow_types(int64_t float8_since) const;

  // Inputs are read in order. An absent one is an Edge that is not present().
  Edge input(std::string_view name, TypeSet types);
  Edge optional_input(std::string_view name, TypeSet types, Opsets opsets = {});
  // All the rest: at least one, and of one type.
  Edges variadic_input(std::string_view name, TypeSet types);
  Edge value_input(std::string_view name, const ValueTypes& types);
  Edge optional_value_input(std::string_view name, const ValueTypes& types);
  size_t inputs_left() const { return node_.inputs.size() - std::min(inputs_read_, node_.inputs.size()); }

  size_t output_count() const { return node_.wanted.size(); }
  bool wants_output(size_t i) const { return i < output_count() && node_.wanted[i]; }

  // Attributes.
  bool has(std::string_view name) const;
  int64_t integer(std::string_view name, const WholeNumbers<int64_t>& declared = {});
  Dims integers(std::string_view name, const WholeNumbers<Dims>& declared = {});
  // Empty where the node omits it.
  std::optional<int64_t> optional_integer(std::string_view name, const WholeNumbers<int64_t>& declared = {});
  std::optional<Dims> optional_integers(std::string_view name, const WholeNumbers<Dims>& declared = {});
  // 0 or 1.
  bool flag(std::string_view name, bool fallback, Opsets opsets = {});
  // An integer that names one of these element types.
  std::optional<DataType> element_type(std::string_view name, TypeSet types, Opsets opsets = {});
  DataType required_element_type(std::string_view name, TypeSet types);
  float real(std::string_view name, const RealNumber& declared = {});
  std::optional<float> optional_real(std::string_view name, const RealNumber& declared = {});
  // The position of the value among `choices`, as an enumerator. The first is the fallback.
  template <class Enum = size_t>
  Enum choice(std::string_view name, std::initializer_list<Choice> choices, Opsets opsets = {}) {
    return static_cast<Enum>(position_of(name, choices, opsets));
  }
  template <class Enum = size_t>
  Enum required_choice(std::string_view name, std::initializer_list<Choice> choices) {
    if (!has(name)) refuse_missing_attribute(name);
    return choice<Enum>(name, choices);
  }
  // One of any type of AttributeValue, checked for its type and opset alone. Null where the node omits it.
  template <class T>
  const T* find(std::string_view name, Opsets opsets = {}) {
    const AttributeValue* value = take(name, AttributeValue(T{}).index(), opsets);
    return value != nullptr ? &std::get<T>(*value) : nullptr;
  }
  template <class T>
  const T& required(std::string_view name) {
    const T* value = find<T>(name);
    if (value == nullptr) refuse_missing_attribute(name);
    return *value;
  }

  // Constants. `T` is how an element of `type` is stored.
  Edge constant(Tensor tensor);
  template <class T>
  Edge constant(DataType type, Dims dims, const std::vector<T>& values) {
    return constant(Executor(builder_.backend()).upload(type, std::move(dims), values));
  }
  template <class T>
  Edge scalar(DataType type, T value) {
    return constant(Executor(builder_.backend()).upload_scalar(type, value));
  }
  Edge constant(const Dims& list) { return constant(OPCERT_INT64, {std::ssize(list)}, list); }
  Edge constant(Dims dims, const std::vector<std::string>& texts);

  // An op with one output, which is a sequence of `type` if the op gives a Sequence.
  template <DeviceOp Op>
  Edge emit(Op op, Edges inputs, DataType type) {
    constexpr bool kGivesSequence = std::is_same_v<ResultOf<Op>, Sequence>;
    return emit_all(std::move(op), std::move(inputs), {{type, kGivesSequence}})[0];
  }
  template <DeviceOp Op>
  Edges emit_all(Op op, Edges inputs, const std::vector<ValueType>& outputs) {
    Graph::Step step;
    step.inputs = std::move(inputs);
    step.set_op(std::move(op));
    return add_step(std::move(step), outputs);
  }

  // Lowers a graph attribute, for inputs of these types.
  Body subgraph(std::string_view name, const std::vector<ValueType>& inputs);

  // Lowers the operator's standard function body on these inputs. No default comes from the schema: give
  // every attribute that the body refers to.
  Edges expand_standard_body(Edges inputs, Attributes attributes);

  void finish() const;

 private:
  template <class Op>
  using ResultOf =
      decltype(std::declval<const Op&>().launch(std::declval<Executor&>(), std::declval<const Operands&>()));

  Edges add_step(Graph::Step step, const std::vector<ValueType>& outputs);
  bool is_within(Opsets opsets) const { return opsets.since <= opset() && opset() <= opsets.until; }
  const AttributeValue* take(std::string_view name, size_t alternative, Opsets opsets);
  size_t position_of(std::string_view name, std::initializer_list<Choice> choices, Opsets opsets);

  const SourceNode& node_;
  GraphBuilder& builder_;
  Surroundings& surroundings_;
  size_t inputs_read_ = 0;
  std::vector<bool> attributes_read_;
};

}  // namespace npu
