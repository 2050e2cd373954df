#pragma once

#include "conformance/report/changes.h"
#include "conformance/report/speed/speed_report.h"

namespace opcert {

// Whether the times themselves can be held against each other, and not only their ratios to a peer.
bool have_same_setting(const SpeedReport& before, const SpeedReport& after);

// Of the port that was timed, ordered by kind.
std::vector<Change> changes_between(const SpeedReport& before, const SpeedReport& after);

}  // namespace opcert
