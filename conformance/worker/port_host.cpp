#include "conformance/worker/port_host.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>

namespace opcert::worker {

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

wire::Executed PortHost::execute(const wire::Execute& request) const { return hold(request).finish(); }

}  // namespace opcert::worker
