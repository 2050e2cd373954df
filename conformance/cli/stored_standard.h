#pragma once

#include "conformance/cli/options.h"
#include "conformance/runner/judge.h"
#include "conformance/stored/stored_case.h"

namespace opcert {

// One data set of a stored case, under the rule that the options and the case's own files choose.
Outcome judge_data_set(const StoredCase& stored, const Case& test, const Execution& execution,
                       Standard standard, const Options& options);

}  // namespace opcert
