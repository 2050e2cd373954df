#pragma once

#include <vector>

#include "conformance/report/outcome.h"

namespace opcert {

// A reason to accept the failure of some cases.
struct Waiver {
  // Shell patterns for a case's id, or for the last part of a stored case's path.
  std::vector<std::string> cases;
  std::string reason;
  // If not empty, only failures with this cause.
  std::string cause;

  bool names(const CaseRecord& record) const;
  // Whether the record is a failure, waived or not, that this excuses.
  bool excuses(const CaseRecord& record) const;
};

// Turns a failure that one of them excuses into `waived`.
void apply_waivers(const std::vector<Waiver>& waivers, CaseRecord& record);

}  // namespace opcert
