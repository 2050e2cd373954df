#include "conformance/stored/reproducer.h"

#include "conformance/stored/case_settings.h"
#include "reference/values/files.h"
#include "reference/values/onnx_io.h"
#include "reference/values/text.h"

namespace opcert {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kElementsShown = 256;
constexpr const char* kDataSet = "test_data_set_0";

fs::path value_file(const fs::path& folder, std::string_view side, size_t index) {
  return folder / kDataSet / fmt::format("{}_{}.pb", side, index);
}

}  // namespace

void save_reproducer(const fs::path& folder, const Case& test, const std::string& shrunk_from,
                     const std::string& explanation) {
  remove_reproducer(folder);
  fs::create_directories(folder / kDataSet);
  write_reproducer_note(folder, {shrunk_from, test.defect});
  write_file(folder / "model.onnx", test.serialized);
  for (size_t i = 0; i < test.inputs.size(); ++i) {
    write_file(value_file(folder, "input", i), serialize_value(test.model.inputs[i].name, test.inputs[i]));
  }
  std::string text = to_text(test.model, test.inputs, kElementsShown);
  const Values outputs = nominal_values(test.expected.outputs);
  for (size_t i = 0; i < outputs.size(); ++i) {
    write_file(value_file(folder, "output", i), serialize_value(test.model.outputs[i].name, outputs[i]));
    text +=
        fmt::format("expected {} = {}\n", test.model.outputs[i].name, to_text(outputs[i], kElementsShown));
  }
  write_file(folder / "case.txt", fmt::format("{}\n{}\nShrunk from {}.\n", text, explanation, shrunk_from));
}

void remove_reproducer(const fs::path& folder) {
  try {
    if (!read_reproducer_note(folder)) return;
  } catch (const InputError&) {
    return;  // Whatever it is, it is not as opcert left it.
  }
  for (const std::string_view side : {"input", "output"}) {
    for (size_t i = 0; fs::remove(value_file(folder, side, i)); ++i) continue;
  }
  for (const std::string_view name :
       {std::string_view("model.onnx"), std::string_view("case.txt"), kReproducerNoteFile}) {
    fs::remove(folder / name);
  }
  std::error_code not_empty;
  fs::remove(folder / kDataSet, not_empty);
  fs::remove(folder, not_empty);
}

}  // namespace opcert
