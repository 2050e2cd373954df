// Models and values from files: reading, printing and handing them to a worker.
#include "conformance/runner/wire_values.h"
#include "reference/values/onnx_io.h"
#include "reference/values/text.h"

namespace opcert {
namespace {

void load_value(std::string_view bytes, const ValueType& type) {
  try {
    const NamedValue loaded = parse_value(bytes, type);
    to_text(loaded.value, 16);
    const std::string written = serialize_value(loaded.name, loaded.value);
    if (serialize_value(loaded.name, parse_value(written, type).value) != written) std::abort();
  } catch (const InputError&) {
    return;
  }
}

void load_model(std::string_view bytes) {
  try {
    const ParsedModel parsed = parse_model(std::string(bytes));
    to_text(parsed.model, {}, 16);
    request_for({parsed.model, parsed.serialized});
  } catch (const InputError&) {
    return;
  }
}

}  // namespace
}  // namespace opcert

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  opcert::load_model(bytes);
  opcert::load_value(bytes, {});
  opcert::load_value(bytes, {.sequence = true});
  opcert::load_value(bytes, {.optional = true});
  return 0;
}
