#pragma once

#include "reference/engine/operator.h"

// Numbers as text, for Cast from and to strings.
namespace opcert {

struct Numeral {
  Real value;
  // What a 1 in its last digit is worth.
  Real last_place = 0;
  // Whether it has nothing but a sign and digits.
  bool is_integer = false;
};

// Plain or scientific notation, or INF or NaN in any case. Nothing for other text.
std::optional<Numeral> read_numeral(std::string_view text);

// The digits are not fixed, so the elements are open, and a check reads the port's text back.
Expected write_numerals(const Node& node, const Expected& numbers);

}  // namespace opcert
