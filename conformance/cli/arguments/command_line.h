#pragma once

#include "conformance/cli/options.h"

namespace opcert {

inline constexpr int kCouldNotRun = 2;

using Command = int (*)(const Options&);

struct CommandLine {
  Options options;
  // Null if all that was asked for has been printed.
  Command command = nullptr;
  int status_without_command = 0;
};

// Throws InputError.
CommandLine parse_command_line(std::vector<std::string> words);

}  // namespace opcert
