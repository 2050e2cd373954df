#include "conformance/stored/exported.h"

#include "conformance/stored/case_files.h"
#include "reference/accuracy/tolerance.h"
#include "reference/values/files.h"

namespace opcert {
namespace {

bool rests_on_convention(const Reading& reading) {
  bool found = false;
  for (const ExpectedValue& output : reading.outputs) {
    for_each_tensor(output, [&](const Expected& tensor) { found |= tensor.convention() != nullptr; });
  }
  return found;
}

}  // namespace

std::string_view export_case(const std::filesystem::path& folder, const Case& test, const Profile& profile) {
  if (test.defect) return "the model is invalid, and the layout cannot expect a refusal";
  if (!test.expected.refusable.empty()) return "a port may refuse the model";
  if (rests_on_convention(test.expected)) return "an output rests on a convention";
  std::vector<const ExpectedValues*> expectations{&test.expected.outputs};
  auto tolerance = covering_tolerance(expectations);
  if (!tolerance) return "an output is not determined closely enough";
  const std::vector<Reading> others = other_readings(test.model, test.inputs, profile, test.expected);
  for (const Reading& reading : others) expectations.push_back(&reading.outputs);
  if (!others.empty()) tolerance = covering_tolerance(expectations);
  if (!tolerance) return "the specification has several readings";

  write_case_files(folder, test);
  write_file(folder / "data.json",
             fmt::format("{{\"rtol\": {}, \"atol\": {}}}\n", tolerance->rtol, tolerance->atol));
  return {};
}

}  // namespace opcert
