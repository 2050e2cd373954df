#include "conformance/cli/preload.h"

#include "conformance/cli/options.h"
#include "conformance/report/run_json.h"
#include "reference/values/errors.h"
#include "reference/values/files.h"
#include "reference/values/text.h"

namespace opcert {
namespace {

using npu::preload::Configuration;
using npu::preload::Problem;

constexpr int kPreloadFormatVersion = 1;

std::string_view severity_name(const Problem& problem) { return problem.is_error() ? "error" : "warning"; }

Configuration configuration_in(const std::string& file) {
  try {
    return npu::preload::read_configuration(read_file(file, npu::preload::kMaxFileBytes));
  } catch (const InputError& error) {
    const std::string cause = std::string(error.what()).substr(file.size() + std::size(": ") - 1);
    return {.problems = {{.severity = Problem::Severity::malformed, .message = cause}}};
  }
}

// A problem at a time, since there may be millions.
void print_preload_json(const std::string& file, const Configuration& configuration,
                        std::string_view result) {
  const auto one_line = [](const Json& json) {
    std::string text = json_text(json);
    text.pop_back();
    return text;
  };
  std::string head = one_line({{"format_version", kPreloadFormatVersion},
                               {"file", file},
                               {"result", result},
                               {"valid", configuration.valid.size()},
                               {"invalid", configuration.invalid},
                               {"not_checked", configuration.unchecked}});
  head.pop_back();
  fmt::print(R"({},"problems":[)", head);
  for (const Problem& problem : configuration.problems) {
    Json json{{"severity", severity_name(problem)}};
    set_if_any(json, "op", problem.op);
    if (problem.entry) json["entry"] = *problem.entry;
    json["message"] = problem.message;
    fmt::print("{}\n{}", &problem == configuration.problems.data() ? "" : ",", one_line(json));
  }
  fmt::print("]}}\n");
}

}  // namespace

void print_problems(std::FILE* stream, const std::string& file, const Configuration& configuration) {
  for (const Problem& problem : configuration.problems)
    fmt::print(stream, "{}\n",
               printable(fmt::format("{}: {}: {}", file, severity_name(problem), problem.text())));
}

int preload_command(const Options& options) {
  const std::string& file = options.subject;
  const Configuration configuration = configuration_in(file);
  const std::string cause = configuration.first(Problem::Severity::malformed);
  if (options.json) {
    print_preload_json(file, configuration,
                       !cause.empty()              ? "unreadable"
                       : configuration.invalid > 0 ? "invalid"
                                                   : "valid");
  } else if (cause.empty() || configuration.problems.size() > 1) {
    print_problems(stdout, file, configuration);
    fmt::print("{} valid, {} invalid, {} not checked\n", configuration.valid.size(), configuration.invalid,
               configuration.unchecked);
  }
  if (!cause.empty()) raise<InputError>("{}: {}", file, cause);
  return configuration.invalid == 0 ? 0 : 1;
}

}  // namespace opcert
