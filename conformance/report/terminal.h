#pragma once

#include <filesystem>

#include "conformance/report/summary.h"

// What a person reads while and after a run goes by.
namespace opcert {

// Who is judged, and by what.
std::string header_text(const RunHeader& header);

// The findings, the table by operator, and the closing line. `out` is the output folder, if there is one.
std::string summary_text(const Summary& summary, const std::filesystem::path& out);

}  // namespace opcert
