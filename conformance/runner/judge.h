#pragma once

#include "conformance/report/outcome.h"
#include "conformance/runner/port_client.h"

namespace opcert {

// What a port is held to.
struct Standard {
  Profile profile;
  Criterion criterion;
  // Advisories fail.
  bool strict = false;
};

// Against the reference's expectation, or against the rule for invalid models.
Outcome judge(const Case& test, const Execution& execution, const Standard& standard);

// Against outputs that were stored with the case, which `test.expected` holds. The reference is asked only
// about a mismatch: where the stored values are one of several right answers, the others pass too.
Outcome judge_stored(const Case& test, const Execution& execution, const Standard& standard);

}  // namespace opcert
