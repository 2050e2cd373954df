#include "conformance/report/owned_files.h"

#include <unistd.h>

#include <fstream>

#include "reference/values/errors.h"
#include "reference/values/files.h"

namespace opcert {

namespace fs = std::filesystem;

void make_output_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error) raise<InputError>("{}: cannot write there: {}", folder.string(), error.message());
}

bool is_written_by_opcert(const fs::path& path) {
  std::string start(128, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start.find("<!-- Written by opcert -->") != std::string::npos ||
         start.find("\"opcert_version\"") != std::string::npos;
}

void check_replaceable(const fs::path& path, bool is_ours) {
  std::error_code absent;
  if (!is_ours && fs::is_regular_file(path, absent) && fs::file_size(path) > 0)
    raise<InputError>("{}: opcert did not write it, and will not replace it; choose another --out",
                      path.string());
}

void replace_file(const fs::path& path, std::string_view contents) {
  const fs::path part = path.parent_path() / fmt::format(".{}.opcert-part", path.filename().string());
  std::error_code error;
  try {
    write_file(part, contents);
  } catch (const InputError&) {
    fs::remove(part, error);
    throw;
  }
  fs::rename(part, path, error);
  if (error) raise<InputError>("{}: cannot write it: {}", path.string(), error.message());
}

}  // namespace opcert
