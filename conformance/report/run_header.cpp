#include "conformance/report/run_header.h"

#include <charconv>

#include "reference/values/errors.h"
#include "reference/values/model.h"

namespace opcert {

std::string CellKey::text() const {
  return fmt::format("{} version {}, {}", qualified_name(domain, op), version, type);
}

Shard::Shard(const std::string& text) {
  if (text.empty()) return;
  const char* end = text.data() + text.size();
  uint32_t part = 0;
  uint32_t parts = 0;
  const char* slash = std::from_chars(text.data(), end, part).ptr;
  const bool well_formed = slash != end && *slash == '/' && std::from_chars(slash + 1, end, parts).ptr == end;
  if (!well_formed || part < 1 || part > parts)
    raise<InputError>("--shard takes I/N with I from 1 to N, not '{}'", text);
  first_ = part - 1;
  count_ = parts;
}

}  // namespace opcert
