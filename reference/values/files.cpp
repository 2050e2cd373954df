#include "reference/values/files.h"

#include <array>
#include <cerrno>
#include <fstream>

#include "reference/values/errors.h"

namespace opcert {
namespace {

[[noreturn]] void refuse(const std::filesystem::path& path, std::string_view action) {
  raise<InputError>("{}: cannot {} it: {}", path.string(), action, std::generic_category().message(errno));
}

}  // namespace

std::string read_file(const std::filesystem::path& path, uint64_t max_bytes) {
  const auto check_size = [&](uint64_t size) {
    if (size > max_bytes)
      raise<InputError>("{}: larger than the limit of {} bytes", path.string(), max_bytes);
  };
  std::error_code unknown_size;
  const uint64_t size = std::filesystem::file_size(path, unknown_size);
  if (!unknown_size) check_size(size);

  std::ifstream file(path, std::ios::binary);
  if (!file) refuse(path, "read");
  std::string contents;
  std::array<char, 1 << 16> block;
  while (file.read(block.data(), block.size()).gcount() > 0) {
    contents.append(block.data(), file.gcount());
    check_size(contents.size());
  }
  if (file.bad()) refuse(path, "read");
  return contents;
}

void write_file(const std::filesystem::path& path, std::string_view contents) {
  std::ofstream file(path, std::ios::binary);
  file << contents;
  file.close();
  if (!file) refuse(path, "write");
}

}  // namespace opcert
