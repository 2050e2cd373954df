#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

// Pieces of text for a terminal, whatever they are about.
namespace opcert {

// "1 case", "2 cases"
std::string counted(int64_t count, std::string_view noun);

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
