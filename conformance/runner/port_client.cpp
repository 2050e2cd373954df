#include "conformance/runner/port_client.h"

#include <opcert/port.h>

#include <chrono>
#include <thread>
#include <utility>

#include "conformance/runner/wire_values.h"

namespace opcert {
namespace {

// Loading a runtime or a driver may take longer than any case does.
constexpr double kLeastSecondsToOpen = 60;
constexpr std::chrono::milliseconds kFirstPause{250};
constexpr std::chrono::milliseconds kLastPause{8000};

std::string last_line(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \r\n") + 1);
  return std::string(text.substr(text.rfind('\n') + 1));
}

}  // namespace

Execution execution_from(const wire::Executed& answer) {
  if (answer.fault < wire::kNoFault || answer.fault > wire::kBadRequest)
    throw wire::Malformed("an unknown fault");
  Execution execution{.fault = static_cast<wire::Fault>(answer.fault),
                      .fault_message = answer.fault_message,
                      .outputs = from_wire(answer.outputs),
                      .lowering = answer.description};
  if (answer.status == OPCERT_OK) return execution;
  execution.ending =
      answer.status == OPCERT_UNSUPPORTED ? Execution::Ending::unsupported : Execution::Ending::refused;
  execution.message =
      fmt::format("{}: {}", answer.stage, answer.message.empty() ? "no reason given" : answer.message);
  return execution;
}

PortClient::PortClient(PortSpec spec) : spec_(std::move(spec)) { start(); }

void PortClient::start() {
  auto worker = std::make_unique<WorkerProcess>(spec_.command);
  WorkerLimits limits = spec_.limits;
  limits.seconds = std::max(limits.seconds, kLeastSecondsToOpen);
  try {
    identity_ = wire::from_payload<wire::Opened>(worker->exchange(wire::to_frame(spec_.open), limits));
  } catch (const std::runtime_error& error) {
    const std::string printed = last_line(worker->printed());
    identity_.error = fmt::format("the worker {}{}{}", error.what(), printed.empty() ? "" : ": ", printed);
  }
  if (!identity_.error.empty())
    raise<InputError>("cannot load the port '{}': {}", spec_.label, identity_.error);
  worker_ = std::move(worker);
}

// A board may need a moment to come back. If it never does, the cases that are left are not the port's fault.
void PortClient::restart() {
  for (auto pause = kFirstPause; !worker_; pause *= 2) {
    try {
      start();
    } catch (const InputError& error) {
      if (pause > kLastPause)
        raise<InputError>("the run cannot go on without a new worker: {}", error.what());
      std::this_thread::sleep_for(pause);
    }
  }
}

Execution PortClient::attempt(const std::function<Execution()>& exchange) {
  if (!worker_) restart();
  Execution execution{.ending = Execution::Ending::crashed};
  try {
    execution = exchange();
  } catch (const WorkerLost& lost) {
    if (lost.timed_out) execution.ending = Execution::Ending::timed_out;
    execution.message = fmt::format("the worker {}", lost.what());
  } catch (const wire::Malformed& error) {
    execution.message = fmt::format("the worker's answer was damaged: {}", error.what());
  }
  execution.printed = worker_->printed();
  // A stray write may have reached the heap, and must not be blamed on a later case.
  const bool lost =
      execution.ending == Execution::Ending::crashed || execution.ending == Execution::Ending::timed_out;
  if (lost || execution.fault == wire::kOverrun) worker_.reset();
  return execution;
}

template <class Message>
Execution PortClient::ask(const Message& request) {
  return attempt([&] {
    return execution_from(
        wire::from_payload<wire::Executed>(worker_->exchange(wire::to_frame(request), spec_.limits)));
  });
}

Execution PortClient::execute(const Case& test, bool describe) {
  wire::Execute request = request_for(test);
  request.describe = describe ? 1 : 0;
  return ask(request);
}

Execution PortClient::hold(const Case& test) {
  wire::Execute request = request_for(test);
  request.hold = 1;
  Execution execution = ask(request);
  holds_ = worker_ && execution.ending == Execution::Ending::delivered;
  if (holds_) worker_->wait_until_idle();
  return execution;
}

wire::Timed PortClient::time(std::chrono::nanoseconds duration) {
  wire::Timed timed;
  if (!holds_) return timed;
  Execution execution = attempt([&] {
    WorkerLimits limits = spec_.limits;
    limits.seconds += std::chrono::duration<double>(duration).count();
    timed = wire::from_payload<wire::Timed>(
        worker_->exchange(wire::to_frame(wire::Time{duration.count()}), limits));
    worker_->wait_until_idle();
    return Execution{};
  });
  holds_ = worker_ != nullptr;
  if (!holds_) lost_while_timed_ = std::move(execution);
  return timed;
}

std::optional<Execution> PortClient::finish() {
  if (std::exchange(holds_, false)) return ask(wire::kFinish);
  return std::exchange(lost_while_timed_, std::nullopt);
}

}  // namespace opcert
