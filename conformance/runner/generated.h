#pragma once

#include "conformance/cases/claim.h"
#include "conformance/runner/judge.h"

namespace opcert {

// Nothing, and no run, if there is a claim and the case lies outside it.
std::optional<CaseRecord> run_generated(const CaseId& id, PortClient& port, const Standard& standard,
                                        const Claim* claim = nullptr);

}  // namespace opcert
