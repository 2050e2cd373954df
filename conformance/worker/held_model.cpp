#include "conformance/worker/held_model.h"

#include <cstring>
#include <utility>

namespace opcert::worker {
namespace {

using Clock = std::chrono::steady_clock;

// No bit is the same in both. As a float, the first is a huge negative number.
constexpr char kPoison = '\xF9';
constexpr char kOtherPoison = '\x06';
constexpr int64_t kMaxOutputs = 1 << 16;

int64_t nanoseconds_since(Clock::time_point start) {
  return std::chrono::duration_cast<std::chrono::nanoseconds>(Clock::now() - start).count();
}

}  // namespace

std::string message_of(const opcert_error& error) {
  return {error.message, strnlen(error.message, sizeof(error.message))};
}

// An exception that escapes from the port ends the process, like any other crash.
template <class Function, class... Arguments>
bool HeldModel::call(const char* stage, Function function, Arguments... arguments) noexcept {
  if (result_.status != OPCERT_OK || function == nullptr) return result_.status == OPCERT_OK;
  opcert_error error{};
  result_.status = function(arguments..., &error);
  if (result_.status == OPCERT_OK) return true;
  result_.stage = stage;
  result_.message = message_of(error);
  return false;
}

HeldModel::HeldModel(const opcert_port_api& api, opcert_port* port, const wire::Execute& request)
    : api_(api), request_(request), arguments_(request) {
  if (request.output_count < 0 || request.output_count > kMaxOutputs)
    throw wire::Malformed("too many outputs");
  opcert_program* program = nullptr;
  if (!call("prepare", api_.prepare, port, &arguments_.model(), &program)) return;
  program_ = program;
  call("bind", api_.bind, program, arguments_.inputs().data(), arguments_.inputs().size());
}

bool HeldModel::compute(OutputCollector& outputs) {
  return program_ && call("run", api_.run, *program_, outputs.interface()) &&
         call("synchronize", api_.synchronize, *program_);
}

bool HeldModel::produce(OutputCollector& outputs) {
  const bool done =
      compute(outputs) && call("fetch", api_.fetch, program_.value_or(nullptr), outputs.interface());
  note(outputs.misuse());
  if (done) note(outputs.missing_output());
  return done && result_.fault == wire::kNoFault;
}

void HeldModel::note(const std::optional<CaughtFault>& fault) {
  if (!fault || result_.fault != wire::kNoFault) return;
  result_.fault = fault->kind;
  result_.fault_message = fault->message;
}

const wire::Executed& HeldModel::check() {
  result_.outputs.clear();
  // The port may still use the buffers of its last run until this one starts.
  const auto earlier = std::exchange(outputs_, std::make_unique<OutputCollector>(request_, kPoison));
  if (produce(*outputs_)) {
    result_.outputs = outputs_->values();
    // Checked now too, since a second run could undo the first one's change.
    note(arguments_.tampering());
    if (outputs_->holds_poison()) {
      outputs_again_ = std::make_unique<OutputCollector>(request_, kOtherPoison);
      if (produce(*outputs_again_)) note(outputs_->unwritten_in_both(*outputs_again_));
    }
  }
  if (program_ && request_.describe != 0 && api_.describe != nullptr)
    result_.description = text_of(api_.describe(*program_));
  return result_;
}

wire::Timed HeldModel::time(std::chrono::nanoseconds duration) {
  if (!outputs_) outputs_ = std::make_unique<OutputCollector>(request_, kPoison);
  wire::Timed timed;
  const auto deadline = Clock::now() + duration;
  do {
    outputs_->rewind();
    const auto start = Clock::now();
    if (!compute(*outputs_)) return {};
    timed.run_nanoseconds.push_back(nanoseconds_since(start));
  } while (Clock::now() < deadline && timed.run_nanoseconds.size() < wire::kMaxTimedRuns);
  const auto start = Clock::now();
  if (!call("fetch", api_.fetch, program_.value_or(nullptr), outputs_->interface())) return {};
  timed.fetch_nanoseconds = nanoseconds_since(start);
  note(outputs_->misuse());
  return timed;
}

wire::Executed HeldModel::finish() {
  check();
  release();
  note(arguments_.tampering());
  return std::move(result_);
}

void HeldModel::release() {
  if (program_) api_.release(*program_);
  program_.reset();
}

}  // namespace opcert::worker
