#include "conformance/cli/ports.h"

#include <algorithm>

#include "conformance/runner/own_files.h"
#include "reference/values/text.h"

namespace opcert {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPythonPrefix = "python:";

// Only some builds have these. A launcher's machine may have them though this one has not.
std::string cuda_library_path(const Options& options) {
  std::string path = own_port(options.port == "cuda" ? "cuda" : "cuda_host").open.port;
  std::error_code error;
  if (options.launcher.empty() && !fs::exists(path, error)) {
    raise<InputError>(
        "the port '{}' is not in this build; scripts/build-cuda makes build-cuda/bin/opcert, which has it",
        options.port);
  }
  return path;
}

std::string library_path(const Options& options) {
  const std::string& port = options.port;
  const std::vector<std::string> own_ports{"device", "reference", "onnxruntime", "cuda", "cuda-host"};
  if (port == "cuda" || port == "cuda-host") return cuda_library_path(options);
  if (std::ranges::count(own_ports, port) > 0) return own_port(port).open.port;
  // Without a slash, the loader would search its own folders instead.
  if (!options.launcher.empty()) return port.find('/') == std::string::npos ? "./" + port : port;
  std::error_code error;
  if (!fs::exists(port, error)) {
    const bool meant_a_path = port.find_first_of("/.") != std::string::npos;
    raise<InputError>("cannot load the port '{}': there is no such file{}", port,
                      meant_a_path ? "" : suggestion(port, own_ports));
  }
  return fs::absolute(port);
}

}  // namespace

PortSpec port_spec(const Options& options) {
  PortSpec spec = own_port("device");
  spec.label = options.port;
  spec.limits = options.limits;
  if (options.port.starts_with(kPythonPrefix)) {
    spec.command = {options.python.empty() ? "python3" : options.python,
                    own_root() / "share/opcert/python/run_worker.py"};
    spec.open.port = options.port.substr(kPythonPrefix.size());
  } else if (options.python.empty()) {
    spec.open.port = library_path(options);
  } else {
    raise<InputError>("--python is for a port named python:MODULE, not for '{}'", options.port);
  }
  if (!options.worker.empty()) spec.command.back() = options.worker;
  if (!options.launcher.empty()) {
    // The worker's command becomes arguments of the launcher's, and is never read by this shell.
    spec.command.insert(spec.command.begin(), {"/bin/sh", "-c", options.launcher + R"( "$@")", "launcher"});
  }
  for (const std::string& option : options.port_options) {
    const size_t equals = option.find('=');
    if (equals == 0 || equals == std::string::npos)
      raise<InputError>("--port-option takes KEY=VALUE, not '{}'", option);
    spec.open.options.push_back({option.substr(0, equals), option.substr(equals + 1)});
  }
  return spec;
}

}  // namespace opcert
