#pragma once

#include <map>
#include <optional>

#include "reference/values/element_type.h"

namespace opcert {

// How accurate elementwise functions are.
enum class Grade { portable, precise, tosa, wgsl };

// A floating-point format that a port computes in.
enum class Precision { bfloat16, float16, tf32, float32, float64 };

const FloatFormat& float_format(Precision precision);

// What a port says of its arithmetic. Whatever it leaves out has a cautious default.
struct Declaration {
  std::optional<Precision> accumulator;
  std::optional<Precision> multiplier_inputs;
  std::optional<Precision> coordinates;
  std::optional<bool> flush_to_zero;
  std::optional<Rounding> output_rounding;
  std::optional<bool> transform_convolution;
  std::optional<Grade> grade;
};

struct Profile {
  // For every type. An accumulator or multiplier named here never narrows a wider tensor type.
  Declaration general;
  std::map<ElementType, Declaration> by_type;
};

}  // namespace opcert
