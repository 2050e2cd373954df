#pragma once

#include <filesystem>
#include <map>
#include <set>

#include "conformance/report/summary.h"

// What has changed between two finished runs.
namespace opcert {

// What a comparison needs of report.json.
struct StoredReport {
  // A cell or a subject.
  struct Entry {
    CellStatus status = CellStatus::untested;
    WorstError worst;
    std::set<int64_t> certified_opsets;
  };

  RunHeader header;
  int64_t case_count = 0;
  std::map<std::string, Entry> entries;
};

// Takes the file or its folder. Throws InputError, also for a run that has not finished.
StoredReport read_report(const std::filesystem::path& path);

struct Change {
  enum class Kind { newly_failing, dropped, less_accurate, slower, fixed, faster, added };

  Kind kind;
  std::string name;
  std::string detail;
  bool is_regression;
};

// Ordered by kind.
std::vector<Change> changes_between(const StoredReport& before, const StoredReport& after);

// Whether the worst errors are those of the same cases, and so can be held against each other.
bool have_same_cases(const RunHeader& before, const RunHeader& after);

}  // namespace opcert
