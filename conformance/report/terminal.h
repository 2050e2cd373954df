#pragma once

#include <filesystem>

#include "conformance/report/summary.h"

// What a person reads while and after a run goes by.
namespace opcert {

// Who is judged, and by what.
std::string header_text(const RunHeader& header);

// The findings, the table by operator, and the closing line. `out` is the output folder, if there is one.
std::string summary_text(const Summary& summary, const std::filesystem::path& out);

// Columns of text. Those not in `left_aligned` hold numbers, and align right.
std::string table_text(const std::vector<std::vector<std::string>>& rows,
                       const std::set<size_t>& left_aligned);

// Each line of foreign text made printable, behind `indent`.
std::string indented(std::string_view text, std::string_view indent);

// "7-10,13", as --opset takes it.
std::string ranges_text(const std::set<int64_t>& numbers);

// As one word of a shell command.
std::string shell_word(std::string_view text);

}  // namespace opcert
