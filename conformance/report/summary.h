#pragma once

#include <array>
#include <set>
#include <tuple>
#include <vector>

#include "conformance/report/outcome.h"

// Every report is made from a run's header and its case records, and from nothing else.
namespace opcert {

struct CellKey {
  std::string domain;
  std::string op;
  int64_t version = 0;
  std::string type;

  auto operator<=>(const CellKey&) const = default;
};

struct RunHeader {
  std::string command;
  std::string port;
  std::string port_name;
  std::string port_version;
  std::vector<std::string> port_options;
  std::string launcher;
  std::string profile_json;
  std::string profile_summary;
  // "the port", "none" or a file's path.
  std::string profile_source;
  std::string accuracy;
  bool strict = false;
  // These three are empty where they do not apply.
  std::string level;
  std::string seed;
  std::string shard;
  // The selection, whether or not there are cases for it.
  std::vector<CellKey> cells;
  // The entries of the claim, as JSON. If there are any, every cell above is claimed.
  std::vector<std::string> claims;
  // What goes before a case's id to replay it with the same port and standard.
  std::string replay_command;
};

struct Tally {
  std::array<int64_t, kVerdictCount> verdicts{};
  int64_t valid_passed = 0;
  WorstError worst;

  void add(const Outcome& outcome);
  int64_t count(Verdict verdict) const { return verdicts.at(static_cast<size_t>(verdict)); }
  int64_t total() const;
  int64_t failed() const;
  int64_t skipped() const { return total() - failed() - count(Verdict::pass); }
};

enum class CellStatus { certified, failed, waived, partial, unsupported, untested };

std::string_view format_as(CellStatus status);
CellStatus status_of(const Tally& cell);

// The failures, or the advisories, of one operator that have one cause.
struct Finding {
  int64_t cases = 0;
  // Further cases that only depart from convention, most likely through the same bug.
  int64_t departures = 0;
  CaseRecord first;
  std::vector<CaseRecord> shrunk;
  std::set<int64_t> opsets;
  std::set<std::string> types;
  std::set<std::string> rules;
  // The attributes that every one of its cases has, with the same value.
  std::map<std::string, std::string> shared_attributes;
};

class Summary {
 public:
  explicit Summary(RunHeader header);

  void add(const CaseRecord& record);
  // Null if no case like this one has been added.
  const Finding* finding_like(const CaseRecord& record) const;

  const RunHeader& header() const { return header_; }
  const Tally& total() const { return total_; }
  const std::map<std::string, Tally>& operators() const { return operators_; }
  const std::map<CellKey, Tally>& cells() const { return cells_; }
  const std::map<CellKey, std::map<int64_t, Tally>>& opsets_of_cells() const { return opsets_of_cells_; }
  // Failures first.
  std::vector<Finding> findings() const;

  // The claimed cells that are neither certified nor waived.
  std::vector<CellKey> broken_claims() const;
  bool succeeded() const {
    return total_.valid_passed > 0 && total_.failed() == 0 && broken_claims().empty();
  }

 private:
  // Whether it is only an advisory, the operator with its domain, and the cause.
  using FindingKey = std::tuple<bool, std::string, std::string>;
  static FindingKey key_of(const CaseRecord& record);

  RunHeader header_;
  Tally total_;
  std::map<std::string, Tally> operators_;
  std::map<CellKey, Tally> cells_;
  std::map<CellKey, std::map<int64_t, Tally>> opsets_of_cells_;
  std::map<FindingKey, Finding> findings_;
};

}  // namespace opcert
