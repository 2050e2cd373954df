#include "device/runtime/refusal.h"

namespace npu {

Refusal Refusal::within(std::string_view place) const {
  return {status_, fmt::format("{}: {}", place, what())};
}

void throw_refusal(opcert_status status, fmt::string_view format, fmt::format_args args) {
  throw Refusal(status, fmt::vformat(format, args));
}

}  // namespace npu
