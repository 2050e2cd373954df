#include "conformance/stored/case_files.h"

#include "reference/values/files.h"
#include "reference/values/onnx_io.h"

namespace opcert {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDataSet = "test_data_set_0";

fs::path value_file(const fs::path& folder, std::string_view side, size_t index) {
  return folder / kDataSet / fmt::format("{}_{}.pb", side, index);
}

}  // namespace

void write_case_files(const fs::path& folder, const Case& test) {
  std::error_code error;
  fs::create_directories(folder / kDataSet, error);
  if (error) raise<InputError>("{}: {}", folder.string(), error.message());
  write_file(folder / "model.onnx", test.serialized);
  for (size_t i = 0; i < test.inputs.size(); ++i)
    write_file(value_file(folder, "input", i), serialize_value(test.model.inputs[i].name, test.inputs[i]));
  const Values outputs = nominal_values(test.expected.outputs);
  for (size_t i = 0; i < outputs.size(); ++i)
    write_file(value_file(folder, "output", i), serialize_value(test.model.outputs[i].name, outputs[i]));
}

void remove_case_files(const fs::path& folder) {
  for (const std::string_view side : {"input", "output"}) {
    for (size_t i = 0; fs::remove(value_file(folder, side, i)); ++i) continue;
  }
  fs::remove(folder / "model.onnx");
  std::error_code not_empty;
  fs::remove(folder / kDataSet, not_empty);
  fs::remove(folder, not_empty);
}

}  // namespace opcert
