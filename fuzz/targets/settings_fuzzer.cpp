// The JSON files that people write: preload configurations and profiles.
#include "conformance/settings/profile_file.h"
#include "device/preload/preload.h"
#include "reference/values/errors.h"

namespace {

template <class Refusal, class Read>
void read_or_refuse(const Read& read) {
  try {
    read();
  } catch (const Refusal&) {
    return;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  read_or_refuse<npu::preload::Unreadable>([&] { npu::preload::read_configuration(text); });
  read_or_refuse<opcert::InputError>([&] { opcert::profile_json(opcert::parse_profile(text, "fuzz")); });
  return 0;
}
