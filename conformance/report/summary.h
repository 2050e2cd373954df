#pragma once

#include <array>
#include <memory>
#include <set>
#include <tuple>
#include <vector>

#include "conformance/report/run_header.h"

// Every report is made from a run's header and its case records, and from nothing else.
namespace opcert {

inline constexpr int64_t kHangsToGiveUp = 3;
inline constexpr int64_t kCrashesToGiveUp = 16;

struct Tally {
  std::array<int64_t, kVerdictCount> verdicts{};
  int64_t valid_passed = 0;
  // Neither crashed nor hung.
  int64_t valid_answered = 0;
  WorstError worst;
  // The first case that failed, or else the first that did not pass.
  struct Problem {
    std::string id;
    std::string message;
  };
  std::shared_ptr<const Problem> first_problem;

  void add(const Outcome& outcome);
  void add(const CaseRecord& record);
  int64_t count(Verdict verdict) const { return verdicts.at(static_cast<size_t>(verdict)); }
  int64_t total() const;
  int64_t failed() const;
  int64_t skipped() const { return total() - failed() - count(Verdict::pass); }
  bool lost_every_worker() const {
    return count(Verdict::crash) + count(Verdict::timeout) > 0 && valid_answered == 0;
  }
  // Each further crash would cost a new worker and each hang the whole time limit, and the cell has failed.
  bool is_given_up() const {
    return count(Verdict::timeout) >= kHangsToGiveUp ||
           (count(Verdict::crash) >= kCrashesToGiveUp && valid_passed == 0);
  }
};

enum class CellStatus { certified, failed, waived, partial, unsupported, untested };

std::string_view format_as(CellStatus status);
// Throws InputError.
CellStatus status_named(const std::string& name);
CellStatus status_of(const Tally& cell);
inline bool is_accepted(CellStatus status) {
  return status == CellStatus::certified || status == CellStatus::waived;
}

// What is judged in place of a cell: a chain on one type, a node of a model, an entry of a preload file, or a
// stored case.
struct Subject {
  std::string name;
  std::string op;
  std::string type;
  std::vector<std::string> same_nodes;
  Tally tally;
};

struct WaiverUse {
  // The cases that its patterns match, and the failures among them that it excuses.
  int64_t named = 0;
  int64_t excused = 0;

  std::string_view status() const { return excused > 0 ? "in use" : named > 0 ? "stale" : "not reached"; }
};

// The failures, the advisories or the waived cases of one operator that have one cause.
struct Finding {
  int64_t cases = 0;
  // Further cases that only depart from convention, most likely through the same bug.
  int64_t departures = 0;
  CaseRecord first;
  // Only for a port that crashes or hangs on every case, which is one bug whatever the operator.
  std::set<std::string> other_operators;
  std::vector<CaseRecord> shrunk;
  std::set<int64_t> opsets;
  std::set<std::string> types;
  std::set<std::string> rules;
  // The attributes that every one of its cases has, with the same value.
  std::map<std::string, std::string> shared_attributes;
  // A pattern in the errors shows best on the largest output.
  std::optional<ErrorMap> largest_map;
  std::string case_of_largest_map;
};

class Summary {
 public:
  explicit Summary(RunHeader header);

  void add(const CaseRecord& record);
  // Null if no case like this one has been added.
  const Finding* finding_like(const CaseRecord& record) const;
  // Of its cell or subject. Null if it has none yet.
  const Tally* tally_like(const CaseRecord& record) const;

  const RunHeader& header() const { return header_; }
  const Tally& total() const { return total_; }
  const std::map<std::string, Tally>& operators() const { return operators_; }
  const std::map<CellKey, Tally>& cells() const { return cells_; }
  const std::map<CellKey, std::map<int64_t, Tally>>& opsets_of_cells() const { return opsets_of_cells_; }
  // In the order of the run.
  const std::vector<Subject>& subjects() const { return subjects_; }
  // One for each of the header's waivers.
  const std::vector<WaiverUse>& waiver_uses() const { return waiver_uses_; }
  // Failures first.
  std::vector<Finding> findings() const;

  // Whether a cell with this tally has to be certified or waived.
  bool is_required(const Tally& cell) const;
  bool is_required(const Subject& subject) const;
  // The claimed cells, the model's nodes or the preload file's entries that are neither.
  std::vector<std::pair<std::string, CellStatus>> shortfalls() const;
  bool succeeded() const { return total_.valid_passed > 0 && total_.failed() == 0 && shortfalls().empty(); }

 private:
  enum class Weight { failure, advisory, waived };
  // With the operator and its domain, and the cause.
  using FindingKey = std::tuple<Weight, std::string, std::string>;
  static FindingKey key_of(const CaseRecord& record);
  void add_to_subject(const CaseRecord& record);
  void add_to_finding(const CaseRecord& record);

  RunHeader header_;
  Tally total_;
  std::map<std::string, Tally> operators_;
  std::map<CellKey, Tally> cells_;
  std::map<CellKey, std::map<int64_t, Tally>> opsets_of_cells_;
  std::vector<Subject> subjects_;
  std::map<std::string, size_t> subject_positions_;
  std::vector<WaiverUse> waiver_uses_;
  std::map<FindingKey, Finding> findings_;
};

}  // namespace opcert
