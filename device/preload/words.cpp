#include "device/preload/words.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <limits>
#include <ranges>

namespace npu::preload {
namespace {

constexpr size_t kLongestQuoted = 80;

std::string_view without_spaces_around(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

template <class T>
std::optional<T> parse_whole(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

std::string folded(std::string_view text) {
  std::string result;
  for (const unsigned char letter : text) {
    if (std::isspace(letter) == 0) result += static_cast<char>(std::tolower(letter));
  }
  return result == "float32" ? "float" : result;
}

}  // namespace

bool has_plain_characters(std::string_view text) {
  return text.find_first_not_of("0123456789,;abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ _+-/.") ==
         std::string_view::npos;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (size_t start = 0; start <= text.size(); start += pieces.back().size() + 1) {
    pieces.push_back(text.substr(start, text.find(separator, start) - start));
  }
  return pieces;
}

std::optional<int64_t> parse_integer(std::string_view text) {
  return parse_whole<int64_t>(without_spaces_around(text));
}

std::optional<float> parse_real(std::string_view text) {
  text = without_spaces_around(text);
  if (text.ends_with('f')) text.remove_suffix(1);
  const std::optional<double> number = parse_whole<double>(text);
  // Half a step above the largest float: all below it round to a finite one, as "3.4028235e38" must.
  constexpr double kOverflow = 0x1.ffffffp127;
  constexpr double kLargest = std::numeric_limits<float>::max();
  if (!number || !(std::abs(*number) < kOverflow)) return std::nullopt;
  return static_cast<float>(std::clamp(*number, -kLargest, kLargest));
}

std::string in_quotes(std::string_view text) {
  // Escaped, since a zero byte would end the message of an exception.
  const std::string escaped = fmt::format("{:?}", text.substr(0, kLongestQuoted));
  return fmt::format("'{}{}'", escaped.substr(1, escaped.size() - 2),
                     text.size() > kLongestQuoted ? "..." : "");
}

std::string spelling_hint(std::string_view given, Names names) {
  const std::string meant = folded(given);
  const auto same_letter = [](unsigned char a, unsigned char b) { return a == std::tolower(b); };
  for (const std::string_view name : names) {
    if (std::ranges::equal(meant, name, same_letter)) return fmt::format(" (did you mean '{}'?)", name);
  }
  return "";
}

std::string misspelt(std::string_view given, Names names) {
  return fmt::format("{}{}; expected {}{}{}", in_quotes(given), spelling_hint(given, names),
                     fmt::join(names.first(names.size() - 1), ", "), names.size() > 1 ? " or " : "",
                     names.back());
}

}  // namespace npu::preload
