#pragma once

#include <span>

#include "conformance/bench/workloads/workload.h"
#include "conformance/report/speed/speed_report.h"
#include "conformance/runner/judge.h"

namespace opcert {

struct Contestant {
  PortClient& port;
  const Standard& standard;
};

struct ContestRules {
  // For each port. A run that takes longer than a round is not cut short.
  double seconds = 1;
  bool times_a_copy = true;
};

// Judges each port on the workload, times those that are right in turns, and judges them again.
WorkloadTiming run_contest(const Workload& workload, Size size, int64_t opset,
                           std::span<const Contestant> contestants, const ContestRules& rules);

}  // namespace opcert
