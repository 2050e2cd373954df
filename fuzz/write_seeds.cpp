// opcert-fuzz-seeds DIR: writes a starting corpus for each libFuzzer target, made from generated cases.
#include "conformance/cases/plan.h"
#include "conformance/runner/wire_values.h"
#include "reference/values/files.h"
#include "reference/values/onnx_io.h"

namespace opcert {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kCasesOfEachVersion = 4;
constexpr int64_t kLargestSeed = 200;

constexpr std::string_view kPreload = R"({"Operations": [{"name": "Divide", "type": "", "preload_list": [
  {"input_shape": "4,8;4,8", "input_type": "uint8;float16", "output_shape": "4,8", "output_type": "float16",
   "attr_name": "scale", "attr_type": "float", "attr_val": "1.5f"}]}]})";
constexpr std::string_view kProfile =
    R"({"format_version": 1, "default": {"grade": "precise", "flush_to_zero": true},
  "types": {"float16": {"accumulator": "float", "output_rounding": "toward_zero"}}})";

Model with_constant_inputs(const Case& test) {
  Model model = test.model;
  for (size_t i = 0; i < test.inputs.size(); ++i) {
    if (test.inputs[i].kind == ValueKind::tensor)
      model.initializers[model.inputs[i].name] = test.inputs[i].tensor;
  }
  model.inputs.clear();
  return model;
}

std::vector<CaseId> some_cases_of_each_version() {
  std::vector<CaseId> ids;
  for (const SelectedSchema& entry : select_schemas({})) {
    const Plan plan({entry}, Level::quick, 1);
    for (uint64_t i = 0; i < kCasesOfEachVersion && plan.size() > 0; ++i)
      ids.push_back(plan[i * plan.size() / kCasesOfEachVersion]);
  }
  return ids;
}

void write_seeds(const fs::path& root) {
  const auto write = [&](const char* target, const std::string& name, std::string_view bytes) {
    fs::create_directories(root / target);
    write_file(root / target / name, bytes);
  };
  write("settings", "preload", kPreload);
  write("settings", "profile", kProfile);
  for (const CaseId& id : some_cases_of_each_version()) {
    const Case test = generate_case(id, {}).test;
    if (test.element_count() > kLargestSeed) continue;
    for (const char* target : {"plugins", "reference"})
      write(target, id.text(), serialize_model(with_constant_inputs(test)));
    write("loading", id.text(), test.serialized);
    for (const Value& output : nominal_values(test.expected.outputs))
      write("loading", id.text() + ".pb", serialize_value("y", output));
    const wire::Execute request = request_for(test);
    write("stream", id.text(), wire::to_frame(request).substr(wire::kHeaderBytes));
    write("stream", id.text() + ".answer",
          wire::to_frame(wire::Executed{.outputs = request.inputs}).substr(wire::kHeaderBytes));
  }
}

}  // namespace
}  // namespace opcert

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw std::invalid_argument("usage: opcert-fuzz-seeds DIR");
    opcert::write_seeds(argv[1]);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
