#pragma once

#include <filesystem>

#include "conformance/runner/port_client.h"

namespace opcert {

// Where the running program's bin and lib folders are. A build and an installation have the same layout.
std::filesystem::path own_root();

// One of the port libraries that come with opcert, in a worker on this machine.
PortSpec own_port(const std::string& name);

}  // namespace opcert
