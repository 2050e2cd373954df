// Models with constant inputs, through every operator of the reference.
#include "reference/accuracy/compare.h"
#include "reference/engine/engine.h"
#include "reference/values/onnx_io.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace opcert;
  try {
    const ElementLimit limit(1 << 12);
    const Reading reading = evaluate(parse_model({reinterpret_cast<const char*>(data), size}).model, {});
    compare(reading.outputs, nominal_values(reading.outputs));
  } catch (const std::runtime_error&) {
    return 0;  // A refusal. A logic_error is a bug, and ends the run.
  }
  return 0;
}
