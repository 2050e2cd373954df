#pragma once

#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string_view>

// JSON that people type: profiles, claims, preload files.
namespace opcert::json {

inline constexpr size_t kMaxDepth = 32;

struct SyntaxError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Takes a UTF-8 byte order mark and any line ending. Unlike a plain parse, it refuses a repeated key
// instead of keeping the last, and nesting deeper than kMaxDepth. The message says where.
nlohmann::json parse_strictly(std::string_view text);

}  // namespace opcert::json
