#include "conformance/report/summary.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "reference/values/errors.h"
#include "reference/values/model.h"

namespace opcert {
namespace {

const std::string& subject_name(const CaseRecord& record) {
  return record.subject.empty() ? record.id : record.subject;
}

std::vector<Finding> joined_by_cause(const std::ranges::range auto& findings) {
  std::vector<Finding> in_order(findings.begin(), findings.end());
  std::ranges::sort(in_order, {}, [](const Finding& finding) {
    return std::pair(!is_failure(finding.first.outcome.verdict), finding.first.index);
  });
  std::vector<Finding> joined;
  for (const Finding& finding : in_order) {
    const auto same = std::ranges::find_if(joined, [&](const Finding& known) {
      const Outcome& own = finding.first.outcome;
      return known.first.outcome.verdict == own.verdict && known.first.outcome.cause == own.cause;
    });
    if (same == joined.end()) {
      joined.push_back(finding);
      continue;
    }
    same->cases += finding.cases;
    same->other_operators.insert(qualified_name(finding.first.domain, finding.first.op));
    same->opsets.insert(finding.opsets.begin(), finding.opsets.end());
    same->types.insert(finding.types.begin(), finding.types.end());
    same->shared_attributes.clear();
  }
  return joined;
}

}  // namespace

void Tally::add(const Outcome& outcome) {
  ++verdicts.at(static_cast<size_t>(outcome.verdict));
  if (outcome.verdict == Verdict::pass && outcome.valid) ++valid_passed;
  if (outcome.verdict != Verdict::crash && outcome.verdict != Verdict::timeout && outcome.valid)
    ++valid_answered;
  worst.include(outcome.worst);
}

void Tally::add(const CaseRecord& record) {
  const Outcome& outcome = record.outcome;
  if (outcome.verdict != Verdict::pass && (!first_problem || (is_failure(outcome.verdict) && failed() == 0)))
    first_problem = std::make_shared<Problem>(record.id, outcome.message);
  add(outcome);
}

int64_t Tally::total() const { return std::reduce(verdicts.begin(), verdicts.end()); }

int64_t Tally::failed() const {
  return count(Verdict::fail) + count(Verdict::crash) + count(Verdict::timeout) + count(Verdict::error);
}

std::string_view format_as(CellStatus status) {
  constexpr std::array<std::string_view, 6> kNames{"certified", "failed",      "waived",
                                                   "partial",   "unsupported", "untested"};
  return kNames.at(static_cast<size_t>(status));
}

CellStatus status_named(const std::string& name) {
  for (int status = 0; status <= static_cast<int>(CellStatus::untested); ++status) {
    if (format_as(static_cast<CellStatus>(status)) == name) return static_cast<CellStatus>(status);
  }
  raise<InputError>("there is no status '{}'", name);
}

CellStatus status_of(const Tally& cell) {
  if (cell.failed() > 0) return CellStatus::failed;
  const int64_t waived = cell.count(Verdict::waived);
  // A waiver excuses failures, and not what the port declines.
  if (cell.count(Verdict::unsupported) > 0)
    return cell.valid_passed + waived > 0 ? CellStatus::partial : CellStatus::unsupported;
  if (waived > 0) return CellStatus::waived;
  return cell.valid_passed > 0 ? CellStatus::certified : CellStatus::untested;
}

Summary::Summary(RunHeader header) : header_(std::move(header)), waiver_uses_(header_.waivers.size()) {
  for (const CellKey& cell : header_.cells) cells_[cell];
}

Summary::FindingKey Summary::key_of(const CaseRecord& record) {
  const Verdict verdict = record.outcome.verdict;
  return {is_failure(verdict)          ? Weight::failure
          : verdict == Verdict::waived ? Weight::waived
                                       : Weight::advisory,
          qualified_name(record.domain, record.op), record.outcome.cause};
}

void Summary::add(const CaseRecord& record) {
  total_.add(record.outcome);
  operators_[qualified_name(record.domain, record.op)].add(record.outcome);
  if (record.version != 0) {
    const CellKey cell{record.domain, record.op, record.version, record.type};
    cells_[cell].add(record);
    opsets_of_cells_[cell][record.opset].add(record.outcome);
  } else {
    add_to_subject(record);
  }
  for (size_t i = 0; i < waiver_uses_.size(); ++i) {
    if (!header_.waivers[i].names(record)) continue;
    ++waiver_uses_[i].named;
    if (header_.waivers[i].excuses(record)) ++waiver_uses_[i].excused;
  }
  if (!record.outcome.cause.empty()) add_to_finding(record);
}

void Summary::add_to_subject(const CaseRecord& record) {
  const std::string& name = subject_name(record);
  const auto [position, is_new] = subject_positions_.emplace(name, subjects_.size());
  if (is_new)
    subjects_.push_back({name, qualified_name(record.domain, record.op), record.type, record.same_nodes});
  subjects_[position->second].tally.add(record);
}

void Summary::add_to_finding(const CaseRecord& record) {
  Finding& finding = findings_[key_of(record)];
  if (finding.cases++ == 0) {
    finding.first = record;
    finding.shared_attributes = record.attributes;
  }
  std::erase_if(finding.shared_attributes, [&](const auto& shared) {
    const auto own = record.attributes.find(shared.first);
    return own == record.attributes.end() || own->second != shared.second;
  });
  if (record.reproducer) {
    finding.shrunk.push_back(record);
    std::ranges::stable_partition(finding.shrunk,
                                  [](const CaseRecord& r) { return r.reproducer && r.reproducer->recurred; });
  }
  const auto& map = record.outcome.error_map;
  if (map &&
      (!finding.largest_map || element_count(map->shape) > element_count(finding.largest_map->shape))) {
    finding.largest_map = map;
    finding.case_of_largest_map = record.id;
  }
  if (record.opset != 0) finding.opsets.insert(record.opset);
  if (!record.type.empty()) finding.types.insert(record.type);
  if (!record.outcome.rule.empty()) finding.rules.insert(record.outcome.rule);
}

// What a shard leaves untested, another may certify.
bool Summary::is_required(const Tally& cell) const {
  return !header_.claims.empty() && (header_.shard.empty() || status_of(cell) != CellStatus::untested);
}

bool Summary::is_required(const Subject& subject) const {
  if (header_.preload.empty()) return !header_.model.empty();
  return header_.shard.empty() || status_of(subject.tally) != CellStatus::untested;
}

std::vector<std::pair<std::string, CellStatus>> Summary::shortfalls() const {
  std::vector<std::pair<std::string, CellStatus>> list;
  for (const auto& [cell, tally] : cells_) {
    if (is_required(tally) && !is_accepted(status_of(tally)))
      list.emplace_back(cell.text(), status_of(tally));
  }
  for (const Subject& subject : subjects_) {
    if (is_required(subject) && !is_accepted(status_of(subject.tally)))
      list.emplace_back(subject.name, status_of(subject.tally));
  }
  return list;
}

std::vector<Finding> Summary::findings() const {
  if (total_.lost_every_worker()) return joined_by_cause(findings_ | std::views::values);
  std::map<FindingKey, Finding> merged = findings_;
  for (const auto& [key, departure] : findings_) {
    const auto wrong = merged.find({Weight::failure, std::get<1>(key), kWrongOutput});
    if (std::get<2>(key) != kDeparture || std::get<0>(key) == Weight::waived || wrong == merged.end())
      continue;
    wrong->second.departures = departure.cases;
    std::ranges::copy(departure.shrunk, std::back_inserter(wrong->second.shrunk));
    merged.erase(key);
  }
  std::vector<Finding> list;
  list.reserve(merged.size());
  for (auto& [key, finding] : merged) list.push_back(std::move(finding));
  return list;
}

const Finding* Summary::finding_like(const CaseRecord& record) const {
  const auto found = findings_.find(key_of(record));
  return found == findings_.end() ? nullptr : &found->second;
}

const Tally* Summary::tally_like(const CaseRecord& record) const {
  if (record.version != 0) {
    const auto cell = cells_.find({record.domain, record.op, record.version, record.type});
    return cell == cells_.end() ? nullptr : &cell->second;
  }
  const auto position = subject_positions_.find(subject_name(record));
  return position == subject_positions_.end() ? nullptr : &subjects_[position->second].tally;
}

}  // namespace opcert
