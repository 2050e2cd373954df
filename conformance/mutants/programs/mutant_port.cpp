// The port library of all mutants. --port-option mutant=NAME picks one.
#include <algorithm>

#include "conformance/mutants/ports/mutant.h"
#include "reference/engine/bare_names.h"
#include "reference/values/errors.h"

namespace opcert::mutants {
namespace {

// As a mutant names them: by the bare name, wherever that is enough.
std::string name_of_nodes(const Model& model) {
  std::string name;
  for (const GraphNode& node : model.nodes) {
    if (!name.empty()) name += '+';
    name += goes_by_bare_name(node.domain, node.op_type) ? node.op_type
                                                         : qualified_name(node.domain, node.op_type);
  }
  return name;
}

Behaviour configure(const std::map<std::string, std::string>& options) {
  const auto name = options.find("mutant");
  const auto found =
      std::ranges::find(all_mutants(), name == options.end() ? "" : name->second, &Mutant::name);
  if (found == all_mutants().end())
    raise<InputError>("it needs mutant=NAME, with a name from opcert-mutants");
  const Mutant& mutant = *found;
  const auto run = [&mutant](Call& call) {
    const bool applies = mutant.op.empty() || name_of_nodes(call.model) == mutant.op;
    applies ? mutant.run(call) : deliver(call, nominal_outputs(call.model, call.inputs));
  };
  return {run, mutant.profile};
}

}  // namespace
}  // namespace opcert::mutants

const opcert_port_api* opcert_get_port_api() {
  return opcert::hosted_port_api("opcert mutant", opcert::mutants::configure);
}
