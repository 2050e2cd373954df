#include "conformance/report/summary.h"

#include <algorithm>
#include <numeric>

#include "reference/values/model.h"

namespace opcert {

void Tally::add(const Outcome& outcome) {
  ++verdicts.at(static_cast<size_t>(outcome.verdict));
  if (outcome.verdict == Verdict::pass && outcome.valid) ++valid_passed;
  worst.include(outcome.worst);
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

CellStatus status_of(const Tally& cell) {
  if (cell.failed() > 0) return CellStatus::failed;
  if (cell.count(Verdict::waived) > 0) return CellStatus::waived;
  if (cell.count(Verdict::unsupported) > 0)
    return cell.valid_passed > 0 ? CellStatus::partial : CellStatus::unsupported;
  return cell.valid_passed > 0 ? CellStatus::certified : CellStatus::untested;
}

Summary::Summary(RunHeader header) : header_(std::move(header)) {
  for (const CellKey& cell : header_.cells) cells_[cell];
}

Summary::FindingKey Summary::key_of(const CaseRecord& record) {
  return {!is_failure(record.outcome.verdict), qualified_name(record.domain, record.op),
          record.outcome.cause};
}

void Summary::add(const CaseRecord& record) {
  total_.add(record.outcome);
  operators_[qualified_name(record.domain, record.op)].add(record.outcome);
  if (record.version != 0) {
    const CellKey cell{record.domain, record.op, record.version, record.type};
    cells_[cell].add(record.outcome);
    opsets_of_cells_[cell][record.opset].add(record.outcome);
  }
  if (record.outcome.cause.empty()) return;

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
  if (record.opset != 0) finding.opsets.insert(record.opset);
  if (!record.type.empty()) finding.types.insert(record.type);
  if (!record.outcome.rule.empty()) finding.rules.insert(record.outcome.rule);
}

std::vector<CellKey> Summary::broken_claims() const {
  std::vector<CellKey> broken;
  for (const auto& [cell, tally] : cells_) {
    const CellStatus status = status_of(tally);
    if (!header_.claims.empty() && status != CellStatus::certified && status != CellStatus::waived)
      broken.push_back(cell);
  }
  return broken;
}

std::vector<Finding> Summary::findings() const {
  std::map<FindingKey, Finding> merged = findings_;
  for (const auto& [key, departure] : findings_) {
    const auto wrong = merged.find({false, std::get<1>(key), kWrongOutput});
    if (std::get<2>(key) != kDeparture || wrong == merged.end()) continue;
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

}  // namespace opcert
