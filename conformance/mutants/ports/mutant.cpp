#include "conformance/mutants/ports/mutant.h"

#include <algorithm>

namespace opcert::mutants {
namespace {

std::vector<Mutant>& registry() {
  static std::vector<Mutant> mutants;
  return mutants;
}

}  // namespace

const std::vector<Mutant>& all_mutants() { return registry(); }

void add_mutants(Kind kind, std::vector<Mutant> mutants) {
  for (Mutant& mutant : mutants) {
    mutant.kind = kind;
    registry().push_back(std::move(mutant));
  }
}

Tensor* find_operand(Call& call, size_t index) {
  const std::vector<std::string>& names = node_of(call).inputs;
  if (index >= names.size() || names[index].empty()) return nullptr;
  const auto input = std::ranges::find(call.model.inputs, names[index], &NamedType::name);
  if (input == call.model.inputs.end()) return &call.model.initializers.at(names[index]);
  return &call.inputs[input - call.model.inputs.begin()].tensor;
}

Run overlooking(std::function<void(Call&)> repair) {
  return [repair = std::move(repair)](Call& call) {
    repair(call);
    for (Value& input : call.inputs) input.element_type = input.tensor.type();
    deliver(call, nominal_outputs(call.model, call.inputs));
  };
}

Run misreading(std::function<void(Call&)> edit) {
  return overlooking([edit = std::move(edit)](Call& call) {
    nominal_outputs(call.model, call.inputs);
    edit(call);
  });
}

Run altering_all(std::function<void(Call&, Values&)> edit) {
  return [edit = std::move(edit)](Call& call) {
    Values outputs = nominal_outputs(call.model, call.inputs);
    edit(call, outputs);
    deliver(call, outputs);
  };
}

Run altering(std::function<void(Call&, Value&)> edit) {
  return altering_all([edit = std::move(edit)](Call& call, Values& outputs) { edit(call, outputs[0]); });
}

Run writing(Write write) {
  return [write = std::move(write)](Call& call) {
    deliver(call, nominal_outputs(call.model, call.inputs), write);
  };
}

Run changing_operand(size_t index, const std::function<Real(Real)>& function) {
  return misreading([index, function](Call& call) { map_elements(operand(call, index), function); });
}

Run ignoring(const std::string& name) {
  return misreading([name](Call& call) { node_of(call).erase(name); });
}

Run defaulting(const std::string& name, const AttributeValue& value) {
  return misreading([name, value](Call& call) {
    if (node_of(call).find(name) == nullptr) node_of(call).set(name, value);
  });
}

Run mistaking(const std::string& name, const AttributeValue& given, const AttributeValue& taken) {
  return misreading([name, given, taken](Call& call) {
    const AttributeValue* value = node_of(call).find(name);
    if (value != nullptr && *value == given) node_of(call).set(name, taken);
  });
}

void map_elements(Tensor& tensor, const std::function<Real(Real)>& function) {
  for (int64_t i = 0; i < tensor.size(); ++i) tensor.set_real(i, function(tensor.real(i)));
}

}  // namespace opcert::mutants
