#include <csignal>
#include <cstdio>

#include "conformance/cli/arguments/command_line.h"
#include "reference/values/text.h"

int main(int argc, char** argv) {
  // A limit on the size of files then gives an error like that of a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const opcert::CommandLine line = opcert::parse_command_line({argv + 1, argv + argc});
    const int status = line.command != nullptr ? line.command(line.options) : line.status_without_command;
    // A verdict that could not be printed must not look like a pass.
    return std::fflush(stdout) == 0 ? status : opcert::kCouldNotRun;
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::fprintf(stderr, "opcert: %s\n", opcert::printable(error.what()).c_str());
    return opcert::kCouldNotRun;
  }
}
