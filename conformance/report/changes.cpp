#include "conformance/report/changes.h"

#include <algorithm>

#include "conformance/report/plain_text.h"
#include "conformance/report/run_json.h"
#include "reference/values/errors.h"
#include "reference/values/files.h"

namespace opcert {
namespace {

using Entry = StoredReport::Entry;

constexpr uint64_t kMaxReportBytes = uint64_t{1} << 28;

// Another order of summation moves the worst error a little. One more rounding moves it further than this.
constexpr double kWorseByFactor = 1.25;
constexpr double kWorseByUlps = 0.25;

Entry entry_from(const Json& json) {
  Entry entry{.status = status_named(json.at("status")), .worst = worst_in(json)};
  entry.certified_opsets = json.value("opsets", Json::object()).value("certified", std::set<int64_t>());
  return entry;
}

// An entry of a preload file stays the same when others are put before it, so its number is left out. Of
// two that are then alike, the worse stands for both.
void add_subject(StoredReport& report, std::string name, Entry entry) {
  const size_t number = report.header.preload.empty() ? std::string::npos : name.find(" entry ");
  if (number != std::string::npos) name.erase(number, name.find(':', number) - number);
  const auto known = report.entries.find(name);
  if (known == report.entries.end() || known->second.status == CellStatus::certified ||
      entry.status == CellStatus::failed)
    report.entries[name] = std::move(entry);
}

// How much of it was tried and stands, for the statuses that have no failure.
int support_of(CellStatus status) {
  return status == CellStatus::certified ? 2 : status == CellStatus::partial ? 1 : 0;
}

std::optional<Change> status_change(const std::string& name, const Entry* before, const Entry* after) {
  using enum CellStatus;
  using enum Change::Kind;
  const auto text = [](const Entry* entry) { return entry != nullptr ? format_as(entry->status) : "absent"; };
  const auto change = [&](Change::Kind kind, bool is_regression) {
    return Change{kind, name, fmt::format("{} -> {}", text(before), text(after)), is_regression};
  };
  const CellStatus was = before != nullptr ? before->status : untested;
  const CellStatus is = after != nullptr ? after->status : untested;
  if (is == was) return std::nullopt;
  if (is == failed || (is == waived && was != failed)) return change(newly_failing, true);
  if (is == waived) return std::nullopt;
  if (was == failed || was == waived) {
    // Declining what used to fail mends nothing, but loses only what a waiver had let through.
    return is == certified ? change(fixed, false) : change(dropped, was == waived);
  }
  if (support_of(is) == support_of(was)) return std::nullopt;
  return support_of(is) < support_of(was) ? change(dropped, true) : change(added, false);
}

void add_changes_within(std::vector<Change>& changes, const std::string& name, const Entry& before,
                        const Entry& after, bool same_cases) {
  std::set<int64_t> lost = before.certified_opsets;
  for (const int64_t opset : after.certified_opsets) lost.erase(opset);
  if (!lost.empty()) changes.push_back({Change::Kind::dropped, name, "opset " + ranges_text(lost), true});
  if (after.worst.ulps > before.worst.ulps * kWorseByFactor + kWorseByUlps) {
    changes.push_back({Change::Kind::less_accurate, name,
                       fmt::format("{:.3g} -> {:.3g} ULPs", before.worst.ulps, after.worst.ulps),
                       same_cases});
  }
}

}  // namespace

StoredReport read_report(const std::filesystem::path& given) {
  std::error_code absent;
  const bool is_folder = std::filesystem::is_directory(given, absent);
  const std::filesystem::path path = is_folder ? given / "report.json" : given;
  if (is_folder && !std::filesystem::exists(path, absent) &&
      std::filesystem::exists(given / "run.json", absent))
    raise<InputError>("{}: the run has not finished; give its command again with --resume", given.string());
  const std::string text = read_file(path, kMaxReportBytes);
  try {
    const Json json = parse_own_json(text);
    const Json& summary = json.at("summary");
    StoredReport report{header_from(json)};
    for (const char* key : {"passed", "failed", "skipped"})
      report.case_count += summary.at(key).get<int32_t>();
    for (const Json& cell : json.at("cells")) report.entries[cell_from(cell).text()] = entry_from(cell);
    for (const Json& subject : json.value("subjects", Json::array()))
      add_subject(report, subject.at("name"), entry_from(subject));
    return report;
  } catch (const std::exception& error) {
    raise<InputError>("{}: it is not a report of opcert: {}", path.string(), error.what());
  }
}

bool have_same_cases(const RunHeader& before, const RunHeader& after) {
  const auto key = [](const RunHeader& header) {
    return std::tie(header.opcert_version, header.command, header.level, header.seed, header.shard);
  };
  // How far `fuzz` gets depends on the clock.
  return key(before) == key(after) && before.command != "fuzz";
}

std::vector<Change> changes_between(const StoredReport& before, const StoredReport& after) {
  std::map<std::string, std::pair<const Entry*, const Entry*>> pairs;
  for (const auto& [name, entry] : before.entries) pairs[name].first = &entry;
  for (const auto& [name, entry] : after.entries) pairs[name].second = &entry;
  const bool same_cases = have_same_cases(before.header, after.header);
  std::vector<Change> changes;
  for (const auto& [name, pair] : pairs) {
    const auto [was, is] = pair;
    if (auto change = status_change(name, was, is)) {
      changes.push_back(std::move(*change));
    } else if (was != nullptr && is != nullptr && is->status == CellStatus::certified) {
      add_changes_within(changes, name, *was, *is, same_cases);
    }
  }
  std::ranges::stable_sort(changes, {}, &Change::kind);
  return changes;
}

}  // namespace opcert
