#include "conformance/runner/own_files.h"

namespace opcert {

std::filesystem::path own_root() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
}

PortSpec own_port(const std::string& name) {
  return {.label = name,
          .command = {own_root() / "bin" / "opcert-worker"},
          .open = {.port = own_root() / "lib" / "opcert" / ("libopcert_" + name + ".so")}};
}

}  // namespace opcert
