#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

// Whole files. Every failure is an InputError that names the file and the cause.
namespace opcert {

// Protobuf reads nothing larger.
inline constexpr uint64_t kMaxProtoBytes = (uint64_t{1} << 31) - 1;
inline constexpr uint64_t kMaxSettingsBytes = uint64_t{1} << 24;

std::string read_file(const std::filesystem::path& path, uint64_t max_bytes);
void write_file(const std::filesystem::path& path, std::string_view contents);

}  // namespace opcert
