// The JSON files that people write: preload configurations and profiles.
#include "conformance/settings/profile_file.h"
#include "device/preload/preload.h"
#include "reference/values/errors.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  for (const npu::preload::Entry& entry : npu::preload::read_configuration(text).valid) {
    for (const npu::preload::AttributeSpec& attribute : entry.attributes) {
      if (!attribute.parsed()) __builtin_trap();
    }
  }
  try {
    opcert::profile_json(opcert::parse_profile(text, "fuzz"));
  } catch (const opcert::InputError&) {
    return 0;
  }
  return 0;
}
