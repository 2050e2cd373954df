#include <algorithm>
#include <array>

#include "conformance/cli/options.h"
#include "conformance/report/changes.h"
#include "conformance/report/conclusion.h"
#include "conformance/report/plain_text.h"
#include "conformance/report/run_folder.h"
#include "conformance/report/speed/speed_changes.h"
#include "conformance/report/speed/speed_files.h"
#include "conformance/report/speed/speed_text.h"
#include "reference/values/errors.h"
#include "reference/values/text.h"

namespace opcert {
namespace {

// In the order of Change::Kind.
constexpr std::array<std::string_view, 7> kChangeTitles{"Newly failing", "Dropped", "Less accurate", "Slower",
                                                        "Fixed",         "Faster",  "Added"};

std::string side_text(const RunHeader& header) {
  return printable(fmt::format("{} {} ({})", header.port_name, header.port_version, run_text(header)));
}

// A regression can hide behind a standard that has become laxer.
void print_notes(const RunHeader& before, const RunHeader& after) {
  if (!have_same_cases(before, after))
    fmt::print("Note: the runs drew different cases, so a larger error is listed but is no regression.\n");
  if (before.profile_json != after.profile_json)
    fmt::print("Note: the profile has changed from\n  {}\nto\n  {}\n", printable(before.profile_summary),
               printable(after.profile_summary));
  if (before.claims != after.claims || before.preload_sha256 != after.preload_sha256)
    fmt::print("Note: the claim has changed.\n");
}

void print_changes(const std::vector<Change>& changes) {
  for (size_t i = 0; i < changes.size(); ++i) {
    const Change& change = changes[i];
    if (i == 0 || changes[i - 1].kind != change.kind) {
      fmt::print("\n{} ({})\n", kChangeTitles.at(static_cast<size_t>(change.kind)),
                 std::ranges::count(changes, change.kind, &Change::kind));
    }
    fmt::print("  {}: {}\n", printable(change.name), change.detail);
  }
}

// What a path that the user gave has to compare.
struct DiffSide {
  explicit DiffSide(const std::filesystem::path& given) : report(given) {
    std::error_code absent;
    const bool is_folder = std::filesystem::is_directory(given, absent);
    if (is_folder ? std::filesystem::exists(given / kSpeedFile, absent) : is_speed_report(given))
      timings = is_folder ? given / kSpeedFile : given;
    if (!timings.empty() && !holds_a_run(given) && !std::filesystem::exists(given / "report.json", absent))
      report.clear();
  }

  // Either may be empty.
  std::filesystem::path report;
  std::filesystem::path timings;
};

std::vector<Change> compare_reports(const DiffSide& old_side, const DiffSide& new_side) {
  const StoredReport before = read_report(old_side.report);
  const StoredReport after = read_report(new_side.report);
  fmt::print("Old: {}\nNew: {}\n", side_text(before.header), side_text(after.header));
  print_notes(before.header, after.header);
  return changes_between(before, after);
}

std::vector<Change> compare_timings(const DiffSide& old_side, const DiffSide& new_side) {
  const SpeedReport before = read_speed_report(old_side.timings);
  const SpeedReport after = read_speed_report(new_side.timings);
  fmt::print("Old timings: {}\nNew timings: {}\n", printable(port_text(before.ports[0])),
             printable(port_text(after.ports[0])));
  if (!have_same_setting(before, after)) {
    fmt::print(
        "Note: the machine or the number of cores has changed, so times are compared only where both runs "
        "timed the same peer.\n");
  }
  return changes_between(before, after);
}

}  // namespace

int diff_command(const Options& options) {
  const DiffSide before(options.folders.at(0));
  const DiffSide after(options.folders.at(1));
  const bool has_reports = !before.report.empty() && !after.report.empty();
  const bool has_timings = !before.timings.empty() && !after.timings.empty();
  if (!has_reports && !has_timings) {
    const bool old_is_timed = before.report.empty();
    raise<InputError>("{} has only timings, and {} has none", options.folders[old_is_timed ? 0 : 1].string(),
                      options.folders[old_is_timed ? 1 : 0].string());
  }
  std::vector<Change> changes;
  if (has_reports) changes = compare_reports(before, after);
  if (has_timings) std::ranges::move(compare_timings(before, after), std::back_inserter(changes));
  if (before.report.empty() != after.report.empty()) fmt::print("Note: only one side has a report.\n");
  if (before.timings.empty() != after.timings.empty()) fmt::print("Note: only one side has timings.\n");
  std::ranges::stable_sort(changes, {}, &Change::kind);
  print_changes(changes);
  const int64_t regressions = std::ranges::count(changes, true, &Change::is_regression);
  fmt::print("\n{}, {}\n", counted(regressions, "regression"),
             counted(std::ssize(changes) - regressions, "other change"));
  return regressions > 0 ? 1 : 0;
}

}  // namespace opcert
