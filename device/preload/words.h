#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The small pieces of a preload file: lists, numbers and names.
namespace npu::preload {

using Names = std::span<const std::string_view>;

// Whether the text has only the characters that the format allows.
bool has_plain_characters(std::string_view text);

// Keeps empty pieces, so that "1,,3" is an error and not "1,3".
std::vector<std::string_view> split(std::string_view text, char separator);

// Spaces around a number are ignored. Anything else around it makes it none.
std::optional<int64_t> parse_integer(std::string_view text);
// It may end in 'f', and has to be finite as a float.
std::optional<float> parse_real(std::string_view text);

// In quotes, and cut short if it is long.
std::string in_quotes(std::string_view text);

// " (did you mean 'x'?)" if only case or spaces tell `given` from one of `names`; otherwise nothing.
std::string spelling_hint(std::string_view given, Names names);

// "'given' (did you mean 'x'?); expected x or y"
std::string misspelt(std::string_view given, Names names);

}  // namespace npu::preload
