#pragma once

#include <filesystem>

#include "conformance/report/summary.h"
#include "conformance/runner/judge.h"

// Running generated cases, and shrinking those that fail.
namespace opcert {

CaseRecord run_generated(const CaseId& id, PortClient& port, const Standard& standard);

// A finding gets a few reproducers that differ in rule or type, however many of its cases fail.
bool deserves_reproducer(const CaseRecord& record, const Finding* finding);

// Saves it under `out` too, unless that is empty.
Reproducer make_reproducer(const CaseId& id, const Outcome& failure, PortClient& port,
                           const Standard& standard, const std::filesystem::path& out);

// Those of an earlier run would read as this one's.
void remove_reproducers(const std::filesystem::path& out);

}  // namespace opcert
