#include <fnmatch.h>

#include <algorithm>
#include <deque>

#include "conformance/bench/contest.h"
#include "conformance/cli/session.h"
#include "conformance/report/identity.h"
#include "conformance/report/plain_text.h"
#include "conformance/report/speed/speed_files.h"
#include "conformance/report/speed/speed_text.h"
#include "conformance/runner/cores.h"
#include "opcert_version.h"
#include "reference/values/text.h"

namespace opcert {
namespace {

struct Bout {
  const Workload* workload;
  Size size;
  int64_t opset;
};

bool name_fits(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

void check_workload_names(const std::vector<std::string>& patterns) {
  std::vector<std::string> names;
  for (const Workload& workload : all_workloads()) names.emplace_back(workload.name);
  for (const std::string& pattern : patterns) {
    if (std::ranges::none_of(names, [&](const std::string& name) { return name_fits(pattern, name); }))
      raise<InputError>("there is no workload '{}'{} (see --list)", pattern, suggestion(pattern, names));
  }
}

std::vector<Bout> selected_bouts(const Options& options) {
  check_workload_names(options.names);
  const Selection selection = selection_of(options);
  std::vector<Bout> bouts;
  for (const Workload& workload : all_workloads()) {
    const auto names_it = [&](const std::string& pattern) {
      return name_fits(pattern, std::string(workload.name));
    };
    const auto listed = selection.opsets.lower_bound(workload.first_opset);
    if (!selection.has_op(workload.domain, workload.op) || !selection.has_type(nullptr, {workload.type}) ||
        (!options.names.empty() && std::ranges::none_of(options.names, names_it)) ||
        (!selection.opsets.empty() && listed == selection.opsets.end()))
      continue;
    const int64_t opset = selection.opsets.empty() ? workload.first_opset : *listed;
    bouts.push_back({&workload, Size::usual, opset});
    if (options.odd_sizes && workload.has(Size::odd)) bouts.push_back({&workload, Size::odd, opset});
  }
  if (bouts.empty())
    raise<InputError>(
        "nothing is selected: no workload has such an operator, opset and type (see opcert bench --list)");
  return bouts;
}

int list_bouts(const std::vector<Bout>& bouts) {
  std::vector<std::vector<std::string>> rows{{"Workload", "Operator", "Opset", "Type", "Size"}};
  for (const auto& [workload, size, opset] : bouts) {
    rows.push_back({workload->name_at(size), qualified_name(workload->domain, workload->op),
                    workload->domain == kOnnxDomain ? std::to_string(opset) : "",
                    std::string(name_of(workload->type)), workload->description_at(size)});
  }
  fmt::print("{}", table_text(rows, {0, 1, 3, 4}));
  return 0;
}

// The port's options, then each peer's. Only the port has the --profile.
std::deque<Options> options_of_each_port(const Options& options) {
  std::deque<Options> all{options};
  for (const std::string& peer : options.peers) {
    Options& own = all.emplace_back(options);
    own.port = peer;
    own.port_options = options.peer_options;
    own.profile.clear();
  }
  const auto is_python = [](const Options& own) { return own.port.starts_with("python:"); };
  const bool has_python = std::ranges::any_of(all, is_python);
  for (Options& own : all) {
    if (has_python && !is_python(own)) own.python.clear();
    // Left alone, one of these would take every core and the other just one.
    const auto sets_threads = [](const std::string& option) { return option.starts_with("threads="); };
    if ((own.port == "device" || own.port == "onnxruntime") &&
        std::ranges::none_of(own.port_options, sets_threads))
      own.port_options.push_back(fmt::format("threads={}", std::min<size_t>(usable_cores(), 64)));
  }
  return all;
}

}  // namespace

int bench_command(const Options& options) {
  const std::vector<Bout> bouts = selected_bouts(options);
  if (options.list_cases) return list_bouts(bouts);
  if (options.threads) keep_to_cores(*options.threads);

  SpeedReport report{OPCERT_VERSION, time_now_text(), machine_text(), options.launcher,
                     static_cast<int64_t>(usable_cores())};
  const std::deque<Options> each_port = options_of_each_port(options);
  std::deque<Session> sessions;
  std::vector<Contestant> contestants;
  for (const Options& own : each_port) {
    Session& session = sessions.emplace_back(own, "bench", 1);
    const RunHeader& header = session.header();
    contestants.push_back({session.port(0), session.standard()});
    report.ports.push_back(
        {own.port, header.port_name, header.port_version, session.library_sha256(), own.port_options});
  }
  if (!options.out.empty()) prepare_speed_folder(options.out, report.ports[0]);

  size_t name_width = std::string_view("Workload").size();
  for (const Bout& bout : bouts) name_width = std::max(name_width, bout.workload->name_at(bout.size).size());
  fmt::print("{}", speed_heading(report, name_width));
  const ContestRules rules{.seconds = options.seconds, .times_a_copy = options.launcher.empty()};
  for (const auto& [workload, size, opset] : bouts) {
    std::fflush(stdout);
    report.workloads.push_back(run_contest(*workload, size, opset, contestants, rules));
    fmt::print("{}", speed_row(report, report.workloads.back(), name_width));
  }
  fmt::print("{}", speed_ending(report));
  if (!options.out.empty()) write_speed_report(options.out, report);
  return report.succeeded() ? 0 : 1;
}

}  // namespace opcert
