#pragma once

#include "conformance/reference_port/hosted_port.h"

// Ports that test the judge. Each is the reference with one thing done differently.
namespace opcert::mutants {

using Run = std::function<void(Call&)>;

enum class Kind {
  wrong,  // a realistic bug, which must be caught
  right,  // a legitimate difference, which must never be accused
  probe,  // misbehaves in one known way, for tests of the harness itself
};

struct Mutant {
  std::string name;
  // An operator, or a chain such as "Cast+Cast".
  std::string op;
  Run run;
  // Where it is certified. A wrong port must be caught on so few cells alone. Empty means all.
  std::string types = "float";
  std::string opsets;
  std::string profile;
  Kind kind = Kind::wrong;
};

const std::vector<Mutant>& all_mutants();

void add_mutants(Kind kind, std::vector<Mutant> mutants);

// For objects at namespace scope.
template <Kind kind>
struct DefineMutants {
  explicit DefineMutants(std::vector<Mutant> mutants) { add_mutants(kind, std::move(mutants)); }
};

inline GraphNode& node_of(Call& call) { return call.model.nodes.at(0); }
inline int64_t opset_of(Call& call) { return call.model.opset(node_of(call).domain); }
inline void use_opset(Call& call, int64_t opset) { call.model.opsets[std::string(kOnnxDomain)] = opset; }

// Input `index` of the node, be it a graph input or an initializer. Null if it is omitted.
Tensor* find_operand(Call& call, size_t index);
inline Tensor& operand(Call& call, size_t index) { return *find_operand(call, index); }

template <class T>
T attribute(Call& call, std::string_view name, const T& fallback) {
  const AttributeValue* value = node_of(call).find(name);
  return value != nullptr && std::holds_alternative<T>(*value) ? std::get<T>(*value) : fallback;
}

// These refuse an invalid model as the reference does, so that they are caught for their own bug or not at
// all.

// Changes the node or its inputs, then computes rightly.
Run misreading(std::function<void(Call&)> edit);
// Computes rightly, then changes the first output, or all of them.
Run altering(std::function<void(Call&, Value&)> edit);
Run altering_all(std::function<void(Call&, Values&)> edit);
// Computes rightly, and writes the result in its own way.
Run writing(Write write);

Run changing_operand(size_t index, const std::function<Real(Real)>& function);
Run ignoring(const std::string& name);
Run defaulting(const std::string& name, const AttributeValue& value);
Run mistaking(const std::string& name, const AttributeValue& given, const AttributeValue& taken);

// Repairs the node before anything is checked, as a careless parser does.
Run overlooking(std::function<void(Call&)> repair);

// Applies a function to every element of a tensor of real numbers.
void map_elements(Tensor& tensor, const std::function<Real(Real)>& function);

}  // namespace opcert::mutants
