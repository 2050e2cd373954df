#pragma once

#include "conformance/cli/options.h"
#include "conformance/runner/port_client.h"

namespace opcert {

// What --port and its companions mean. Throws InputError.
PortSpec port_spec(const Options& options);

}  // namespace opcert
