#pragma once

#include <filesystem>

#include "conformance/cases/claim.h"
#include "conformance/report/summary.h"
#include "conformance/runner/judge.h"

// Running generated cases, and shrinking those that fail.
namespace opcert {

// Nothing, and no run, if there is a claim and the case lies outside it.
std::optional<CaseRecord> run_generated(const CaseId& id, PortClient& port, const Standard& standard,
                                        const Claim* claim = nullptr);

// A finding gets a few reproducers that differ in rule or type, however many of its cases fail.
bool deserves_reproducer(const CaseRecord& record, const Finding* finding);

// It stays within the claim, if there is one. Saves it under `out` too, unless that is empty.
Reproducer make_reproducer(const CaseId& id, const Outcome& failure, PortClient& port,
                           const Standard& standard, const Claim* claim, const std::filesystem::path& out);

// Those of an earlier run would read as this one's.
void remove_reproducers(const std::filesystem::path& out);

}  // namespace opcert
