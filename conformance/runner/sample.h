#pragma once

#include <functional>
#include <map>

#include "conformance/report/outcome.h"

namespace opcert {

struct Sample {
  // By their place in the run. They count like any other, since a failure may not happen twice.
  std::map<uint64_t, CaseRecord> records;
  // The port crashed or hung on so many, and survived none, that the rest are not worth running.
  bool is_hopeless = false;
};

// Runs cases from all over a run of `count`, until the port survives a valid one. A record without an id
// stands for no case.
Sample sample_until_survival(uint64_t count, const std::function<CaseRecord(uint64_t place)>& run);

}  // namespace opcert
