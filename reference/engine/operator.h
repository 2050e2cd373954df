#pragma once

#include <initializer_list>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "reference/accuracy/arithmetic.h"
#include "reference/accuracy/expected.h"
#include "reference/engine/schema.h"
#include "reference/values/errors.h"

// All that a reference operator sees.
namespace opcert {

// A point on which the specification has two established readings. A port may follow either, but the
// same one throughout a case. The text states the reading that the reference does not take by itself.
struct Dispute {
  std::string_view other_reading;
};
using Disputes = std::set<std::string_view>;

// The state of one evaluation of a graph.
struct Evaluation {
  const Profile& profile;
  // Every node then hands on its nominal result alone, as a port would.
  bool nominal = false;
  // The disputes on which to take the other reading, and those that mattered.
  Disputes taken;
  Disputes met;
  // Why no port should be given this case, if that is so: it may trap, or its output shape is ambiguous.
  std::string unfair;
  // Why a port may refuse this case, if it may: the specification leaves open whether it is valid.
  std::string refusable;
  int64_t nodes_run = 0;
};

using Outputs = ExpectedValues;
class Inputs;

// What the engine does for a node, beyond giving it its inputs.
class Surroundings {
 public:
  virtual ~Surroundings() = default;
  // The graph sees every name that the node could.
  virtual Outputs run(const Graph& graph, ExpectedValues inputs) = 0;
  virtual Outputs run_function_body(const Inputs& inputs) = 0;
  virtual void check_outputs(OutputCheck check) = 0;
};

// A node that already conforms to its schema.
class Node {
 public:
  Node(const GraphNode& node, const Schema& schema, Evaluation& evaluation, Surroundings& surroundings)
      : node_(node), schema_(schema), evaluation_(evaluation), surroundings_(surroundings) {}

  int64_t version() const { return schema_.since_version; }
  const Schema& schema() const { return schema_; }
  // An operator may return more outputs than the node has.
  size_t output_count() const { return node_.outputs.size(); }
  bool has_output(size_t i) const { return i < output_count() && !node_.outputs[i].empty(); }

  // Whether the model gives the attribute.
  bool has(std::string_view name) const { return node_.find(name) != nullptr; }
  // Whether this version of the operator has the attribute.
  bool knows(std::string_view name) const { return schema_.attribute(name) != nullptr; }

  // As given, or else the schema's default.
  template <class T>
  const T& attr(std::string_view name) const {
    return std::get<T>(value_of(name));
  }
  // As given, or else `fallback`: for a default that only the text states, or a version that lacks it.
  template <class T>
  T attr_or(std::string_view name, const T& fallback) const {
    return has(name) || has_default(name) ? attr<T>(name) : fallback;
  }
  // An INT attribute that names an element type.
  ElementType type_attr(std::string_view name) const;
  // An INT attribute that must be 0 or 1. False in versions that lack it.
  bool flag(std::string_view name) const;
  int64_t at_least(std::string_view name, int64_t lowest) const;
  const std::string& one_of(std::string_view name, const std::vector<std::string_view>& allowed) const;

  Arithmetic arithmetic(ElementType type) const { return {evaluation_.profile, type}; }
  // Call only where the two readings differ: each call may cost another evaluation.
  bool takes(const Dispute& dispute) const;
  void mark_unfair(std::string_view reason) const { evaluation_.unfair = reason; }
  void allow_refusal(std::string_view reason) const { evaluation_.refusable = reason; }

  void check_outputs(OutputCheck check) const { surroundings_.check_outputs(std::move(check)); }
  Outputs run(const Graph& graph, ExpectedValues inputs) const {
    return surroundings_.run(graph, std::move(inputs));
  }
  // The schema's own function body, node by node.
  Outputs run_function_body(const Inputs& inputs) const { return surroundings_.run_function_body(inputs); }

 private:
  bool has_default(std::string_view name) const;
  const AttributeValue& value_of(std::string_view name) const;

  const GraphNode& node_;
  const Schema& schema_;
  Evaluation& evaluation_;
  Surroundings& surroundings_;
};

class Inputs {
 public:
  // Null for an omitted input.
  explicit Inputs(std::vector<const ExpectedValue*> values) : values_(std::move(values)) {}

  size_t size() const { return values_.size(); }
  bool has(size_t i) const { return i < values_.size() && values_[i] != nullptr; }
  const ExpectedValue& value(size_t i) const { return *values_[i]; }
  const Expected& tensor(size_t i) const { return values_[i]->tensor; }
  // Of a node that omits none.
  std::vector<const Expected*> tensors() const;
  // For an input that decides shapes or indices, where an error bound leaves nothing to expect.
  const Tensor& exact(size_t i) const;

 private:
  std::vector<const ExpectedValue*> values_;
};

struct Operator {
  std::string_view domain = kOnnxDomain;
  std::string_view name;
  // The schema versions whose text `evaluate` follows. Any other is untested, however alike it looks.
  std::vector<int64_t> versions;
  std::function<Outputs(const Node&, const Inputs&)> evaluate;
  Rule shape_rule;
  Rule value_rule;
};

// Null if the reference does not have this version of the operator.
const Operator* find_operator(const Schema& schema);

// For objects at namespace scope.
struct DefineOperator {
  explicit DefineOperator(Operator definition);
};
struct DefineOperators {
  explicit DefineOperators(const std::vector<Operator>& definitions);
};

}  // namespace opcert
