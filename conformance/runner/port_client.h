#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "conformance/cases/case.h"
#include "conformance/runner/worker_process.h"
#include "conformance/worker/wire.h"

namespace opcert {

// How to get a worker with the port in it.
struct PortSpec {
  // As the user named it.
  std::string label;
  std::vector<std::string> command;
  wire::Open open;
  WorkerLimits limits;
};

// What became of one case.
struct Execution {
  enum class Ending { delivered, unsupported, refused, crashed, timed_out };

  Ending ending = Ending::delivered;
  // The port's own words, or how the worker ended.
  std::string message;
  wire::Fault fault = wire::kNoFault;
  std::string fault_message;
  Values outputs;
  std::string lowering;
  std::string printed;
};

// Throws wire::Malformed.
Execution execution_from(const wire::Executed& answer);

// One worker, reused from case to case and replaced whenever it can no longer be trusted.
class PortClient {
 public:
  // Throws InputError if the port cannot be loaded.
  explicit PortClient(PortSpec spec);

  const wire::Opened& identity() const { return identity_; }
  // Throws InputError if a lost worker cannot be replaced.
  Execution execute(const Case& test, bool describe = false);

  // Like execute(), but a model that ran stays in the port, to be timed. Call finish() before the next case.
  Execution hold(const Case& test);
  // Runs it for about this long, then waits until the port's threads rest. No times if a run has not
  // succeeded.
  wire::Timed time(std::chrono::nanoseconds duration);
  // What became of one last run, or of the worker. Nothing if no model was held.
  std::optional<Execution> finish();

 private:
  Execution attempt(const std::function<Execution()>& exchange);
  template <class Message>
  Execution ask(const Message& request);
  void start();
  void restart();

  PortSpec spec_;
  std::unique_ptr<WorkerProcess> worker_;
  wire::Opened identity_;
  bool holds_ = false;
  std::optional<Execution> lost_while_timed_;
};

}  // namespace opcert
