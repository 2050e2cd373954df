#pragma once

#include <filesystem>

#include "conformance/report/summary.h"

// What a person reads while and after a run goes by.
namespace opcert {

// "1 case", "2 cases"
std::string counted(int64_t count, std::string_view noun);

// "certify, level quick, seed 1, accuracy derived"
std::string run_text(const RunHeader& header);

// What the run comes to, in a sentence or two.
std::string verdict_text(const Summary& summary);

// "Cells: 20 certified, 2 failed", and the like for chains and nodes.
std::vector<std::string> status_lines(const Summary& summary);

// "9 passed, 1 failed, 0 skipped"
std::string totals_text(const Tally& total);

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
