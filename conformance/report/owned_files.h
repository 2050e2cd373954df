#pragma once

#include <filesystem>
#include <string_view>

// opcert replaces only what it wrote. Every failure is an InputError that names the file.
namespace opcert {

void make_output_folder(const std::filesystem::path& folder);

// Every file but cases.jsonl says so near its start.
bool is_written_by_opcert(const std::filesystem::path& path);

// Refuses a file with anything in it, unless it is opcert's.
void check_replaceable(const std::filesystem::path& path, bool is_ours);
inline void check_replaceable(const std::filesystem::path& path) {
  check_replaceable(path, is_written_by_opcert(path));
}

// In one step, so that a full disk leaves the old contents.
void replace_file(const std::filesystem::path& path, std::string_view contents);

}  // namespace opcert
