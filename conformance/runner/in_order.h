#pragma once

#include <functional>
#include <optional>

#include "conformance/report/outcome.h"

namespace opcert {

// Makes the record of case `index` on thread number `job`, or nothing once there are no more cases.
using Produce = std::function<std::optional<CaseRecord>(uint64_t index, size_t job)>;
using Commit = std::function<void(CaseRecord& record, size_t job)>;

// Produces on `jobs` threads, and commits one record at a time in the order of the indices, so that a run's
// files do not depend on the number of jobs. An exception from either stops the run and is rethrown.
void run_in_order(size_t jobs, const Produce& produce, const Commit& commit);

}  // namespace opcert
