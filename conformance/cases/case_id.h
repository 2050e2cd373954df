#pragma once

#include <string>

#include "conformance/cases/chain.h"

namespace opcert {

std::string_view name_of(Theme theme);

// What lies between the dashes.
std::vector<std::string_view> parts_of_id(std::string_view id);
// Nothing unless `part` is `prefix` and then a number, as "s12" is.
std::optional<uint64_t> number_after(std::string_view prefix, std::string_view part);

// All that is needed to rebuild a generated case.
struct CaseId {
  const Schema* schema = nullptr;
  int64_t opset = 0;
  CellType type;
  Theme theme = Theme::basic;
  uint64_t ordinal = 0;
  uint64_t seed = 0;
  // For a chain, whose first operator the schema then is.
  const Chain* chain = nullptr;

  // The operator with its domain, or the chain.
  std::string name() const;
  int generator_version() const;

  // "Div-14-float-tails-3-s1-g1": operator, opset, type, theme, ordinal, seed, generator version.
  std::string text() const;
  // Throws InputError, naming the part that is wrong.
  static CaseId parse(std::string_view text);
};

}  // namespace opcert
