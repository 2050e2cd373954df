#include "conformance/worker/port_host.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>

#include "conformance/worker/output_collector.h"

namespace opcert::worker {
namespace {

// No bit is the same in both. As a float, the first is a huge negative number.
constexpr char kPoison = '\xF9';
constexpr char kOtherPoison = '\x06';
constexpr int64_t kMaxOutputs = 1 << 16;

std::string text_of(const char* text) { return text != nullptr ? text : ""; }

std::string message_of(const opcert_error& error) {
  return {error.message, strnlen(error.message, sizeof(error.message))};
}

// The steps of one case, each skipped once one before it has not succeeded.
class Steps {
 public:
  Steps(const opcert_port_api& api, wire::Executed& result) : api_(api), result_(result) {}

  // An exception that escapes from the port ends the process, like any other crash.
  template <class Function, class... Arguments>
  bool call(const char* stage, Function function, Arguments... arguments) noexcept {
    if (result_.status != OPCERT_OK || function == nullptr) return result_.status == OPCERT_OK;
    opcert_error error{};
    result_.status = function(arguments..., &error);
    if (result_.status == OPCERT_OK) return true;
    result_.stage = stage;
    result_.message = message_of(error);
    return false;
  }

  bool produce(opcert_program* program, OutputCollector& outputs) {
    const bool done = call("run", api_.run, program, outputs.interface()) &&
                      call("synchronize", api_.synchronize, program) &&
                      call("fetch", api_.fetch, program, outputs.interface());
    note(outputs.misuse());
    if (done) note(outputs.missing_output());
    return done && result_.fault == wire::kNoFault;
  }

  void note(const std::optional<CaughtFault>& fault) {
    if (!fault || result_.fault != wire::kNoFault) return;
    result_.fault = fault->kind;
    result_.fault_message = fault->message;
  }

 private:
  const opcert_port_api& api_;
  wire::Executed& result_;
};

}  // namespace

const opcert_port_api* load_port_library(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw PortUnusable(text_of(dlerror()));
  void* entry = dlsym(library, "opcert_get_port_api");
  if (entry == nullptr) throw PortUnusable("it is not a port: it does not export opcert_get_port_api");
  return reinterpret_cast<decltype(&opcert_get_port_api)>(entry)();
}

PortHost::PortHost(const opcert_port_api* api, const std::vector<wire::Option>& options) {
  if (api == nullptr) throw PortUnusable("opcert_get_port_api returned NULL");
  if (!OPCERT_HAS_FIELD(opcert_port_api, api, release)) throw PortUnusable("its struct_size is too small");
  if (api->abi_version != OPCERT_ABI_VERSION) {
    throw PortUnusable("its abi_version is " + std::to_string(api->abi_version) + ", and this opcert knows " +
                       std::to_string(OPCERT_ABI_VERSION));
  }
  std::memcpy(&api_, api, std::min(api->struct_size, sizeof(api_)));
  if (api_.prepare == nullptr || api_.bind == nullptr || api_.run == nullptr || api_.release == nullptr) {
    throw PortUnusable("one of prepare, bind, run and release is NULL");
  }
  if (api_.open == nullptr) {
    if (!options.empty()) throw PortUnusable("it takes no options, but was given '" + options[0].key + "'");
    return;
  }
  std::vector<opcert_option> list;
  list.reserve(options.size());
  for (const wire::Option& option : options) list.push_back({option.key.c_str(), option.value.c_str()});
  opcert_error error{};
  if (api_.open(list.data(), list.size(), &port_, &error) != OPCERT_OK) {
    throw PortUnusable("it did not open: " + message_of(error));
  }
}

PortHost::~PortHost() {
  if (api_.close != nullptr) api_.close(port_);
}

wire::Opened PortHost::identity() const {
  return {.name = text_of(api_.name),
          .version = text_of(api_.version),
          .profile = api_.profile != nullptr ? text_of(api_.profile(port_)) : ""};
}

wire::Executed PortHost::execute(const wire::Execute& request) const {
  if (request.output_count < 0 || request.output_count > kMaxOutputs)
    throw wire::Malformed("too many outputs");
  const PortArguments arguments(request);
  // Both outlive release(), in case the port touches its outputs until then.
  OutputCollector outputs(request, kPoison);
  OutputCollector outputs_again(request, kOtherPoison);
  wire::Executed result;
  Steps steps(api_, result);
  opcert_program* program = nullptr;
  if (steps.call("prepare", api_.prepare, port_, &arguments.model(), &program)) {
    if (steps.call("bind", api_.bind, program, arguments.inputs().data(), arguments.inputs().size()) &&
        steps.produce(program, outputs)) {
      result.outputs = outputs.values();
      // Checked now too, since a second run could undo the first one's change.
      steps.note(arguments.tampering());
      if (outputs.holds_poison() && steps.produce(program, outputs_again)) {
        steps.note(outputs.unwritten_in_both(outputs_again));
      }
    }
    if (request.describe != 0 && api_.describe != nullptr)
      result.description = text_of(api_.describe(program));
    api_.release(program);
  }
  steps.note(arguments.tampering());
  return result;
}

}  // namespace opcert::worker
