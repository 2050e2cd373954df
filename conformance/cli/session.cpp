#include "conformance/cli/session.h"

#include <fmt/ranges.h>

#include "conformance/cli/ports.h"
#include "conformance/report/identity.h"
#include "conformance/report/plain_text.h"
#include "conformance/report/progress.h"
#include "conformance/report/run_json.h"
#include "conformance/report/terminal.h"
#include "conformance/runner/reproducing.h"
#include "conformance/runner/sample.h"
#include "conformance/settings/profile_file.h"
#include "conformance/settings/waiver_file.h"
#include "opcert_version.h"
#include "reference/engine/onnx_library.h"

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
  if (options.strict) command += " --strict";
  add("--preload", options.preload.string(), "");
  if (options.model.empty()) return command;
  add("--model", options.model.string(), "");
  for (const std::string& dim : options.dims) add("--dim", dim, "");
  add("--seed", seed_of(options), seed_of(defaults));
  // A node's name may begin with a dash.
  return command + " --";
}

std::map<std::string, std::string> selection_texts(const Options& options) {
  std::map<std::string, std::string> texts;
  for (const auto& [name, list] :
       {std::pair("op", &options.ops), std::pair("opset", &options.opsets), std::pair("type", &options.types),
        std::pair("name", &options.names), std::pair("dim", &options.dims)}) {
    if (!list->empty()) texts[name] = fmt::to_string(fmt::join(*list, ","));
  }
  if (options.no_chains) texts["no-chains"] = "";
  if (options.no_shrink) texts["no-shrink"] = "";
  if (options.repeats != 1) texts["repeat"] = std::to_string(options.repeats);
  if (options.rtol) texts["rtol"] = fmt::to_string(*options.rtol);
  if (options.atol) texts["atol"] = fmt::to_string(*options.atol);
  return texts;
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

std::vector<CaseId> chains_of(const Options& options, const Selection& selection) {
  return options.no_chains ? std::vector<CaseId>() : select_chains(selection);
}

Level level_of(const Options& options) {
  return options.level == "quick"      ? Level::quick
         : options.level == "thorough" ? Level::thorough
                                       : Level::standard;
}

Session::Session(const Options& options, const std::string& command, size_t jobs)
    : options_(options), standard_{.criterion = criterion_named(options.accuracy), .strict = options.strict} {
  if (!options.profile.empty()) standard_.profile = read_profile(options.profile);
  std::vector<Waiver> waivers;
  if (!options.waivers.empty())
    waivers = read_waivers(options.waivers, command != "run" && options.model.empty());
  const PortSpec spec = port_spec(options);
  if (options.launcher.empty() && !options.port.starts_with("python:")) library_ = spec.open.port;
  for (size_t job = 0; job < jobs; ++job) ports_.emplace_back(spec);
  const wire::Opened& identity = ports_.at(0).identity();
  const bool from_port = options.profile.empty() && !identity.profile.empty();
  if (from_port)
    standard_.profile =
        parse_profile(identity.profile, fmt::format("the profile of port '{}'", options.port));

  header_ = {.opcert_version = OPCERT_VERSION,
             .onnx_version = onnx_library_version(),
             .command = command,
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
             .waivers = std::move(waivers),
             .shard = options.shard,
             .selection = selection_texts(options),
             .replay_command = command_to_replay(options)};
}

std::string Session::library_sha256() const { return library_.empty() ? "" : sha256_of_file(library_); }

// What a run has got to. Without an output folder it has only the summary.
struct Session::Ledger {
  std::optional<RunFolder> folder;
  std::optional<Summary> summary;
  // Of the shard's cases.
  uint64_t done = 0;

  // A record without an id stands for no case.
  void enter(const CaseRecord& record) {
    if (record.id.empty()) return;
    if (folder) folder->append(record);
    summary->add(record);
  }
};

void Session::begin(const Suite& suite, Ledger& ledger) {
  if (options_.out.empty()) {
    ledger.summary.emplace(header_);
    return;
  }
  RunFolder& folder = ledger.folder.emplace(options_.out);
  header_.started = time_now_text();
  header_.machines = {machine_text()};
  header_.port_sha256 = library_sha256();
  if (suite.outline) header_.cases_sha256 = sha256_of_text(suite.outline());
  if (!options_.resume || !holds_a_run(options_.out)) {
    folder.start(header_);
    if (!suite.keeps_reproducers) remove_reproducers(options_.out);
    ledger.summary.emplace(header_);
    return;
  }
  RunHeader earlier = read_header(options_.out);
  const std::string mismatch = earlier.shard != header_.shard ? fmt::format("it is shard '{}'", earlier.shard)
                                                              : first_mismatch(earlier, header_);
  if (!mismatch.empty())
    raise<InputError>("{}: it holds another run, which cannot be resumed as this one: {}",
                      options_.out.string(), mismatch);
  earlier.machines.merge(header_.machines);
  if (const auto last = folder.resume(ledger.summary.emplace(std::move(earlier))))
    ledger.done = *last / Shard(options_.shard).count() + 1;
}

void Session::run_cases(const Suite& suite, Ledger& ledger) {
  const Summary& summary = *ledger.summary;
  const Shard shard(options_.shard);
  const uint64_t count = shard.size_within(suite.size);
  const auto produce = [&](uint64_t place, size_t job) {
    std::optional<CaseRecord> record = place < count ? suite.produce(shard[place], job) : std::nullopt;
    if (record) {
      record->index = shard[place];
      apply_waivers(header_.waivers, *record);
    }
    return record;
  };
  const auto review = [&](CaseRecord& record, size_t job) {
    if (!record.id.empty() && suite.review) suite.review(record, summary, job);
  };

  Sample sample;
  // A resumed run that has had an answer is past this.
  if (suite.is_sampled_first && summary.total().valid_answered == 0)
    sample = sample_until_survival(count,
                                   [&](uint64_t place) { return produce(place, 0).value_or(CaseRecord{}); });
  if (sample.is_hopeless) {
    for (auto& [place, record] : sample.records) {
      if (place < ledger.done) continue;
      // They make one finding, which needs one reproducer.
      if (summary.total().failed() == 0) review(record, 0);
      ledger.enter(record);
    }
    return;
  }

  Progress progress;
  run_in_order(
      ports_.size(),
      [&, first = ledger.done](uint64_t offset, size_t job) {
        const auto sampled = sample.records.find(first + offset);
        return sampled != sample.records.end() ? sampled->second : produce(first + offset, job);
      },
      [&](CaseRecord& record, size_t job) {
        const double share = static_cast<double>(ledger.done++) / static_cast<double>(count);
        progress.show(suite.fraction_done ? suite.fraction_done() : share, summary.total());
        review(record, job);
        ledger.enter(record);
      });
}

Summary Session::run(const Suite& suite) {
  Ledger ledger;
  begin(suite, ledger);
  Summary& summary = *ledger.summary;
  fmt::print("{}", header_text(header_));
  if (ledger.done > 0) fmt::print("Resuming after {}.\n\n", counted(summary.total().total(), "case"));
  std::fflush(stdout);
  run_cases(suite, ledger);
  if (ledger.folder) ledger.folder->finish(summary);
  fmt::print("{}", summary_text(summary, options_.out));
  return std::move(summary);
}

}  // namespace opcert
