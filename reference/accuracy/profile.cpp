#include "reference/accuracy/profile.h"

namespace opcert {

const FloatFormat& float_format(Precision precision) {
  static const FloatFormat tf32(8, 10, 127, FloatFormat::Specials::ieee);
  switch (precision) {
    case Precision::bfloat16:
      return float_format(ElementType::bfloat16);
    case Precision::float16:
      return float_format(ElementType::float16);
    case Precision::tf32:
      return tf32;
    case Precision::float32:
      return float_format(ElementType::float32);
    default:
      return float_format(ElementType::float64);
  }
}

}  // namespace opcert
