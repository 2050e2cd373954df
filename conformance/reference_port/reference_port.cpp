// --port reference: the reference's own result for each element, as a port.
#include "conformance/reference_port/hosted_port.h"
#include "reference/values/errors.h"

namespace opcert {
namespace {

Behaviour configure(const std::map<std::string, std::string>& options) {
  if (!options.empty()) raise<InputError>("there is no option '{}'", options.begin()->first);
  return {.run = [](Call& call) { deliver(call, nominal_outputs(call.model, call.inputs)); },
          .profile = R"({"default": {"grade": "precise", "flush_to_zero": false, "accumulator": "double",
                                     "multiplier_inputs": "double", "coordinates": "double"}})"};
}

}  // namespace
}  // namespace opcert

const opcert_port_api* opcert_get_port_api() {
  return opcert::hosted_port_api("opcert reference", opcert::configure);
}
