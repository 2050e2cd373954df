#pragma once

#include <filesystem>
#include <string>
#include <string_view>

// What lets a reader of a report tell what was run, and where.
namespace opcert {

// In hexadecimal. The second throws InputError.
std::string sha256_of_text(std::string_view text);
std::string sha256_of_file(const std::filesystem::path& path);

// The system and the processor. It has no host name, since reports go to customers.
std::string machine_text();

// "2031-01-30T14:05:00Z"
std::string time_now_text();

}  // namespace opcert
