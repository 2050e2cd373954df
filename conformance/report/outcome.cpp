#include "conformance/report/outcome.h"

#include <array>

namespace opcert {

std::string_view format_as(Verdict verdict) {
  constexpr std::array<std::string_view, kVerdictCount> kNames{
      "pass", "fail", "crash", "timeout", "error", "advisory", "unsupported", "inconclusive", "waived"};
  return kNames.at(static_cast<size_t>(verdict));
}

}  // namespace opcert
