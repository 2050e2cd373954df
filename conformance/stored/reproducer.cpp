#include "conformance/stored/reproducer.h"

#include "conformance/stored/case_files.h"
#include "conformance/stored/case_settings.h"
#include "reference/values/files.h"
#include "reference/values/text.h"

namespace opcert {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kElementsShown = 256;

}  // namespace

void save_reproducer(const fs::path& folder, const Case& test, const std::string& shrunk_from,
                     const std::string& explanation) {
  remove_reproducer(folder);
  write_case_files(folder, test);
  write_reproducer_note(folder, {shrunk_from, test.defect});
  std::string text = to_text(test.model, test.inputs, kElementsShown);
  const Values outputs = nominal_values(test.expected.outputs);
  for (size_t i = 0; i < outputs.size(); ++i) {
    text +=
        fmt::format("expected {} = {}\n", test.model.outputs[i].name, to_text(outputs[i], kElementsShown));
  }
  write_file(folder / "case.txt", fmt::format("{}\n{}\nShrunk from {}.\n", text, explanation, shrunk_from));
}

bool copy_reproducer(const fs::path& from, const fs::path& to) {
  if (!read_reproducer_note(from)) return false;
  std::error_code error;
  fs::create_directories(to, error);
  using enum fs::copy_options;
  if (!error) fs::copy(from, to, recursive | overwrite_existing | skip_symlinks, error);
  if (error) raise<InputError>("{}: cannot copy it to {}: {}", from.string(), to.string(), error.message());
  return true;
}

void remove_reproducer(const fs::path& folder) {
  try {
    if (!read_reproducer_note(folder)) return;
  } catch (const InputError&) {
    return;  // Whatever it is, it is not as opcert left it.
  }
  fs::remove(folder / "case.txt");
  fs::remove(folder / kReproducerNoteFile);
  remove_case_files(folder);
}

}  // namespace opcert
