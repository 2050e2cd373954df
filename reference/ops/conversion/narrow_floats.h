#pragma once

#include "reference/engine/operator.h"

// Conversion to the 8- and 4-bit floats, which follows Cast's tables and not IEEE 754.
namespace opcert {

inline bool is_narrow_float(ElementType type) { return is_float(type) && bits_of(type) <= 8; }

// Call with the type that a node with the attribute `saturate` converts to.
void check_saturate_applies(const Node& node, ElementType type);

class FloatNarrowing {
 public:
  // Reads `saturate` and `round_mode` where they apply to the type.
  FloatNarrowing(const Node& node, ElementType type);

  // All that a number in the interval may turn into.
  Bounded operator()(const Bounded& x) const;

 private:
  Bounded to_nearest(Real x) const;
  Bounded to_power_of_two(Real x) const;

  ElementType type_;
  const FloatFormat* format_;
  bool saturates_;
  bool infinity_is_nan_;
  std::string_view round_mode_;
};

}  // namespace opcert
