#include "device/preload/preload.h"

#include "conformance/cli/options.h"
#include "reference/values/errors.h"
#include "reference/values/files.h"
#include "reference/values/text.h"

namespace opcert {

int preload_command(const Options& options) {
  namespace preload = npu::preload;
  preload::Configuration configuration;
  try {
    configuration = preload::read_configuration(read_file(options.subject, preload::kMaxFileBytes));
  } catch (const preload::Unreadable& error) {
    raise<InputError>("{}: {}", options.subject, error.what());
  }
  for (const preload::Problem& problem : configuration.problems) {
    const bool is_error = problem.severity == preload::Problem::Severity::error;
    const std::string entry = problem.entry ? fmt::format(", entry {}", *problem.entry) : "";
    fmt::print("{}\n",
               printable(fmt::format("{}: {}: {}{}: {}", options.subject, is_error ? "error" : "warning",
                                     problem.op, entry, problem.message)));
  }
  fmt::print("{} valid, {} invalid, {} not checked\n", configuration.valid.size(), configuration.invalid,
             configuration.unchecked);
  return configuration.invalid == 0 ? 0 : 1;
}

}  // namespace opcert
