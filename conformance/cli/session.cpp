#include "conformance/cli/session.h"

#include <charconv>

#include "conformance/cli/ports.h"
#include "conformance/report/progress.h"
#include "conformance/report/report_files.h"
#include "conformance/report/terminal.h"
#include "conformance/settings/profile_file.h"

namespace opcert {
namespace {

std::string command_to_replay(const Options& options) {
  std::string command = shell_word(program_invocation_name) + " replay";
  const Options defaults;
  const auto add = [&](std::string_view name, const auto& value, const auto& fallback) {
    if (value != fallback) command += fmt::format(" {} {}", name, shell_word(fmt::format("{}", value)));
  };
  add("--port", options.port, defaults.port);
  for (const std::string& option : options.port_options) add("--port-option", option, "");
  add("--python", options.python, "");
  add("--launcher", options.launcher, "");
  add("--worker", options.worker, "");
  add("--timeout", options.limits.seconds, defaults.limits.seconds);
  add("--memory-limit", options.limits.memory_mib, defaults.limits.memory_mib);
  add("--profile", options.profile, defaults.profile);
  add("--accuracy", options.accuracy, defaults.accuracy);
  add("--rtol", options.rtol.value_or(-1), -1);
  add("--atol", options.atol.value_or(-1), -1);
  return options.strict ? command + " --strict" : command;
}

Criterion criterion_named(const std::string& name) {
  return {name == "onnx"   ? Criterion::Kind::tolerance
          : name == "cann" ? Criterion::Kind::cann
                           : Criterion::Kind::derived};
}

}  // namespace

Selection selection_of(const Options& options) {
  Selection selection;
  for (const std::string& list : options.ops) selection.add_ops(list);
  for (const std::string& list : options.opsets) selection.add_opsets(list);
  for (const std::string& list : options.types) selection.add_types(list);
  return selection;
}

Level level_of(const Options& options) {
  return options.level == "quick"      ? Level::quick
         : options.level == "thorough" ? Level::thorough
                                       : Level::standard;
}

Shard::Shard(const std::string& text) {
  if (text.empty()) return;
  const char* end = text.data() + text.size();
  uint32_t part = 0;
  uint32_t parts = 0;
  const char* slash = std::from_chars(text.data(), end, part).ptr;
  const bool well_formed = slash != end && *slash == '/' && std::from_chars(slash + 1, end, parts).ptr == end;
  if (!well_formed || part < 1 || part > parts)
    raise<InputError>("--shard takes I/N with I from 1 to N, not '{}'", text);
  first_ = part - 1;
  count_ = parts;
}

Session::Session(const Options& options, const std::string& command, size_t jobs)
    : options_(options), standard_{.criterion = criterion_named(options.accuracy), .strict = options.strict} {
  if (!options.profile.empty()) standard_.profile = read_profile(options.profile);
  const PortSpec spec = port_spec(options);
  for (size_t job = 0; job < jobs; ++job) ports_.emplace_back(spec);
  const wire::Opened& identity = ports_.at(0).identity();
  const bool from_port = options.profile.empty() && !identity.profile.empty();
  if (from_port)
    standard_.profile =
        parse_profile(identity.profile, fmt::format("the profile of port '{}'", options.port));

  header_ = {.command = command,
             .port = options.port,
             .port_name = identity.name,
             .port_version = identity.version,
             .port_options = options.port_options,
             .launcher = options.launcher,
             .profile_json = profile_json(standard_.profile),
             .profile_summary = profile_summary(standard_.profile),
             .profile_source = from_port                 ? "the port"
                               : options.profile.empty() ? "no declaration"
                                                         : options.profile,
             .accuracy = options.accuracy.empty() ? "derived" : options.accuracy,
             .strict = options.strict,
             .shard = options.shard,
             .replay_command = command_to_replay(options)};
}

Summary Session::run(const Suite& suite) {
  std::optional<ReportFiles> files;
  if (!options_.out.empty()) files.emplace(options_.out, header_);
  fmt::print("{}", header_text(header_));
  std::fflush(stdout);
  Summary summary(header_);
  {
    Progress progress;
    uint64_t done = 0;
    run_in_order(ports_.size(), suite.produce, [&](CaseRecord& record, size_t job) {
      progress.show(suite.fraction_done(done++), summary.total());
      if (record.id.empty()) return;
      if (suite.review) suite.review(record, summary, job);
      if (files) files->append(record);
      summary.add(record);
    });
  }
  if (files) files->finish(summary);
  fmt::print("{}", summary_text(summary, options_.out));
  return summary;
}

}  // namespace opcert
