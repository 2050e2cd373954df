#include "conformance/report/waiver.h"

#include <fnmatch.h>

#include <algorithm>

namespace opcert {

bool Waiver::names(const CaseRecord& record) const {
  const std::string& id = record.id;
  const char* last_part = id.c_str() + (record.subject.empty() ? id.rfind('/') + 1 : 0);
  return std::ranges::any_of(cases, [&](const std::string& pattern) {
    return pattern == id || fnmatch(pattern.c_str(), id.c_str(), 0) == 0 ||
           (last_part != id.c_str() && fnmatch(pattern.c_str(), last_part, 0) == 0);
  });
}

bool Waiver::excuses(const CaseRecord& record) const {
  const Outcome& outcome = record.outcome;
  return (is_failure(outcome.verdict) || outcome.verdict == Verdict::waived) &&
         (cause.empty() || cause == outcome.cause) && names(record);
}

void apply_waivers(const std::vector<Waiver>& waivers, CaseRecord& record) {
  const auto found =
      std::ranges::find_if(waivers, [&](const Waiver& waiver) { return waiver.excuses(record); });
  if (found == waivers.end()) return;
  record.outcome.verdict = Verdict::waived;
  record.waived_for = found->reason;
}

}  // namespace opcert
