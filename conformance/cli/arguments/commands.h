#pragma once

#include <CLI/CLI.hpp>

#include "conformance/cli/arguments/command_line.h"

namespace opcert {

// Parsing `app` then fills `line`.
void describe_commands(CLI::App& app, CommandLine& line);

}  // namespace opcert
