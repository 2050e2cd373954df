#pragma once

#include <chrono>
#include <memory>

#include "conformance/worker/output_collector.h"

namespace opcert::worker {

inline std::string text_of(const char* text) { return text != nullptr ? text : ""; }
std::string message_of(const opcert_error& error);

// A model that a port has prepared and bound. It watches what the port does to the memory that it is given.
// Once a step has not succeeded, all later ones are skipped, and the result says which it was.
class HeldModel {
 public:
  HeldModel(const opcert_port_api& api, opcert_port* port, const wire::Execute& request);
  HeldModel(const HeldModel&) = delete;
  ~HeldModel() { release(); }

  // Runs into poisoned buffers, and collects the outputs.
  const wire::Executed& check();
  // Runs at least once, and on until `duration` has passed. Buffers are reused, and nothing is collected.
  wire::Timed time(std::chrono::nanoseconds duration);
  // check(), then releases the model.
  wire::Executed finish();

 private:
  template <class Function, class... Arguments>
  bool call(const char* stage, Function function, Arguments... arguments) noexcept;
  bool compute(OutputCollector& outputs);
  bool produce(OutputCollector& outputs);
  void note(const std::optional<CaughtFault>& fault);
  void release();

  const opcert_port_api& api_;
  const wire::Execute& request_;
  PortArguments arguments_;
  // Those of the last runs outlive release(), in case the port touches its outputs until then.
  std::unique_ptr<OutputCollector> outputs_;
  std::unique_ptr<OutputCollector> outputs_again_;
  // A port's handle may be null.
  std::optional<opcert_program*> program_;
  wire::Executed result_;
};

}  // namespace opcert::worker
