#pragma once

#include <opcert/port.h>

#include <functional>
#include <map>
#include <span>

#include "reference/values/model.h"

// A port written against the reference's own types. The reference port and the mutants are made this way.
namespace opcert {

// What a hosted port is asked to do.
struct Call {
  Model model;
  Values inputs;
  // The harness's side of the call, for ports that are meant to misuse it.
  std::span<const opcert_value> raw_inputs;
  opcert_outputs* raw_outputs;
};

struct Behaviour {
  // Delivers the outputs. InvalidModel is a refusal, and NoExpectation means unsupported.
  std::function<void(Call&)> run;
  std::string profile;
};

// Throws to refuse the options.
using Configure = Behaviour (*)(const std::map<std::string, std::string>& options);

// For opcert_get_port_api(); one per library.
const opcert_port_api* hosted_port_api(const char* name, Configure configure);

// The reference's own result.
Values nominal_outputs(const Model& model, const Values& inputs);

// Copies the bytes of one tensor, as the interface lays them out, into the harness's buffer.
using Write = std::function<void(char* buffer, std::string_view bytes, const Tensor& tensor)>;
void deliver(const Call& call, const Values& outputs, const Write& write = {});

}  // namespace opcert
