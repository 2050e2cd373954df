#pragma once

#include "conformance/report/summary.h"

// The sentences in which every format of report says what a run comes to.
namespace opcert {

// "certify, level quick, seed 1, accuracy derived"
std::string run_text(const RunHeader& header);

// What the run comes to, in a sentence or two.
std::string verdict_text(const Summary& summary);

// "Cells: 20 certified, 2 failed", and the like for chains and nodes.
std::vector<std::string> status_lines(const Summary& summary);

// "9 passed, 1 failed, 0 skipped"
std::string totals_text(const Tally& total);

// Why cases were left out after crashes or hangs. Empty if none can have been.
std::string giving_up_text(const Summary& summary);

// "Div", or "Div and 3 more operators". Not yet printable.
std::string operators_text(const Finding& finding);

}  // namespace opcert
