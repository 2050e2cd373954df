#include <algorithm>
#include <array>

#include "conformance/cli/options.h"
#include "conformance/report/changes.h"
#include "conformance/report/terminal.h"
#include "reference/values/errors.h"
#include "reference/values/text.h"

namespace opcert {
namespace {

// In the order of Change::Kind.
constexpr std::array<std::string_view, 5> kChangeTitles{"Newly failing", "Dropped", "Less accurate", "Fixed",
                                                        "Added"};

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
  if (before.claims != after.claims) fmt::print("Note: the claim has changed.\n");
}

}  // namespace

int diff_command(const Options& options) {
  const StoredReport before = read_report(options.folders.at(0));
  const StoredReport after = read_report(options.folders.at(1));
  fmt::print("Old: {}\nNew: {}\n", side_text(before.header), side_text(after.header));
  print_notes(before.header, after.header);
  const std::vector<Change> changes = changes_between(before, after);
  for (size_t i = 0; i < changes.size(); ++i) {
    const Change& change = changes[i];
    if (i == 0 || changes[i - 1].kind != change.kind) {
      fmt::print("\n{} ({})\n", kChangeTitles.at(static_cast<size_t>(change.kind)),
                 std::ranges::count(changes, change.kind, &Change::kind));
    }
    fmt::print("  {}: {}\n", printable(change.name), change.detail);
  }
  const int64_t regressions = std::ranges::count(changes, true, &Change::is_regression);
  fmt::print("\n{}, {}\n", counted(regressions, "regression"),
             counted(std::ssize(changes) - regressions, "other change"));
  return regressions > 0 ? 1 : 0;
}

}  // namespace opcert
