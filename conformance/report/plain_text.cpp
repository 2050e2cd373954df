#include "conformance/report/plain_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "reference/values/text.h"

namespace opcert {

std::string counted(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string table_text(const std::vector<std::vector<std::string>>& rows,
                       const std::set<size_t>& left_aligned) {
  std::vector<size_t> widths(rows.at(0).size());
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      text += left_aligned.contains(i) ? fmt::format("{:<{}}  ", row[i], widths[i])
                                       : fmt::format("{:>{}}  ", row[i], widths[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string indented(std::string_view text, std::string_view indent) {
  std::string result;
  for (const auto line : std::views::split(text, '\n')) {
    if (!line.empty()) result += fmt::format("{}{}\n", indent, printable({line.begin(), line.end()}));
  }
  return result;
}

std::string ranges_text(const std::set<int64_t>& numbers) {
  std::string text;
  for (const int64_t number : numbers) {
    if (!numbers.contains(number - 1)) {
      text += fmt::format("{}{}", text.empty() ? "" : ",", number);
    } else if (!numbers.contains(number + 1)) {
      text += fmt::format("-{}", number);
    }
  }
  return text;
}

std::string shell_word(std::string_view text) {
  constexpr std::string_view kSafe =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@";
  if (!text.empty() && text.find_first_not_of(kSafe) == std::string_view::npos) return std::string(text);
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return word + "'";
}

}  // namespace opcert
