#include "conformance/cli/ports.h"

#include <algorithm>

#include "conformance/runner/own_files.h"
#include "reference/values/text.h"

namespace opcert {
namespace {

namespace fs = std::filesystem;

std::string library_path(const std::string& port) {
  const std::vector<std::string> own_ports{"device", "reference"};
  if (std::ranges::count(own_ports, port) > 0) return own_port(port).open.port;
  std::error_code error;
  if (!fs::exists(port, error)) {
    const bool meant_a_path = port.find_first_of("/.") != std::string::npos;
    raise<InputError>("cannot load the port '{}': there is no such file{}", port,
                      meant_a_path ? "" : suggestion(port, own_ports));
  }
  // Without a slash, the loader would search its own folders instead.
  return fs::absolute(port);
}

}  // namespace

PortSpec port_spec(const Options& options) {
  PortSpec spec{.label = options.port,
                .command = {own_root() / "bin" / "opcert-worker"},
                .open = {.port = library_path(options.port)},
                .limits = options.limits};
  for (const std::string& option : options.port_options) {
    const size_t equals = option.find('=');
    if (equals == 0 || equals == std::string::npos)
      raise<InputError>("--port-option takes KEY=VALUE, not '{}'", option);
    spec.open.options.push_back({option.substr(0, equals), option.substr(equals + 1)});
  }
  return spec;
}

}  // namespace opcert
