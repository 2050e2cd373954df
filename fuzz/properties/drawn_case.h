#pragma once

#include <rapidcheck/Gen.h>

#include <functional>
#include <ostream>

#include "conformance/cases/claim.h"
#include "conformance/runner/port_client.h"

// The certification generators as RapidCheck generators, and the device to try them on.
namespace opcert::properties {

struct DrawnCase {
  CaseId id;
  Tape tape;
  Case test;
};

void showValue(const DrawnCase& drawn, std::ostream& out);  // NOLINT(readability-identifier-naming)

// Cases of the selected cells, from the themes that `wanted` accepts. They shrink by simpler answers.
rc::Gen<DrawnCase> cases_of(const Selection& selection, const std::function<bool(Theme)>& wanted);

// Valid and small ones.
rc::Gen<DrawnCase> cases_of(std::string_view ops, std::string_view opsets = "", std::string_view types = "");

PortClient& device();
const Claim& device_claim();
const Profile& device_profile();

}  // namespace opcert::properties
