#include "conformance/cases/data.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace opcert {
namespace {

Real special_float(const FloatFormat& format, Random& random) {
  const Real normal = format.smallest_normal();
  const std::array values{Real{0},
                          Real{1},
                          kInfinity,
                          kNaN,
                          format.largest(),
                          normal,
                          format.smallest_subnormal(),
                          normal * 0.75L,
                          1 + format.epsilon(),
                          1 / normal,
                          Real{3},
                          Real{0.5}};
  const Real value = values[random.below(values.size())];
  return value * random.sign();
}

Real float_value(const FloatFormat& format, Fill fill, int64_t position, Random& random) {
  switch (fill) {
    case Fill::counting:
      return position % static_cast<int64_t>(std::min(2 / format.epsilon(), format.largest())) + 1;
    case Fill::small_whole:
      return random.between(-7, 7);
    case Fill::special:
      return special_float(format, random);
    case Fill::tiny:
      return (8 * random.unit() - 4) * format.smallest_normal();
    case Fill::wide: {
      const auto exponent =
          random.between(std::ilogb(format.smallest_normal()), std::ilogb(format.largest()));
      const Real size = (1 + random.unit()) * power_of_two(static_cast<int>(exponent));
      return std::min(size, format.largest()) * random.sign();
    }
    default:
      return 8 * random.unit() - 4;
  }
}

// Any result is then cut to the type's width.
Integer integer_value(ElementType type, Fill fill, int64_t position, Random& random) {
  const int64_t sign = is_signed_integer(type) && random.below(2) == 1 ? -1 : 1;
  switch (fill) {
    case Fill::counting:
      return position + 1;
    case Fill::small_whole:
    case Fill::tiny:
      return Integer{sign} * random.between(0, 7);
    case Fill::wide: {
      // Half use the full width, and the rest are spread over all lengths.
      const int64_t bits = random.below(2) == 0 ? bits_of(type) : random.between(1, bits_of(type));
      return sign * Integer{random.next() >> (64 - bits)};
    }
    case Fill::special: {
      // Where narrower integers, float and double stop being exact.
      constexpr std::array kEdges{0, 1, 7, 8, 11, 15, 16, 24, 31, 32, 53, 63, 64};
      const auto edges = std::ranges::count_if(kEdges, [&](int bits) { return bits <= bits_of(type); });
      const Integer edge = Integer{1} << kEdges[random.below(edges)];
      return std::clamp(sign * (edge + random.between(-1, 1)), lowest_of(type), highest_of(type));
    }
    default:
      return Integer{sign} * random.between(0, 100);
  }
}

std::string string_value(Fill fill, int64_t position, Random& random) {
  using namespace std::string_view_literals;
  if (fill == Fill::counting) return std::to_string(position + 1);
  if (fill == Fill::special) {
    constexpr std::array kTexts{""sv,      " "sv,      "a\0b"sv,       "two\nlines"sv,
                                "Grüße"sv, "日本語"sv, "\U0001F642"sv, "nan"sv};
    const uint64_t choice = random.below(kTexts.size() + 1);
    return choice < kTexts.size() ? std::string(kTexts[choice]) : std::string(300, 'x');
  }
  // Longer ones do not fit inside a std::string, so a port that copies the object's bytes is found out.
  std::string text(random.between(1, fill == Fill::wide ? 40 : 6), ' ');
  for (char& letter : text) letter = static_cast<char>('a' + random.below(26));
  return text;
}

}  // namespace

Tensor make_tensor(ElementType type, const Shape& shape, Fill fill, uint64_t seed) {
  if (is_complex(type)) {
    const ElementType part = type == ElementType::complex64 ? ElementType::float32 : ElementType::float64;
    return Tensor::unpack(type, shape, make_tensor(part, {2 * element_count(shape)}, fill, seed).pack());
  }
  Tensor tensor(type, shape);
  Random random(seed);
  for (int64_t i = 0; i < tensor.size(); ++i) {
    const Fill own = fill == Fill::few_special && random.below(24) == 0 ? Fill::special : fill;
    if (type == ElementType::string) {
      tensor.set_raw(i, string_value(own, i, random));
    } else if (type == ElementType::boolean) {
      tensor.set_bits(i, fill == Fill::counting ? i % 2 : random.below(2));
    } else if (fill == Fill::every_pattern) {
      tensor.set_bits(i, i);
    } else if (is_float(type)) {
      tensor.set_real(i, float_value(float_format(type), own, i, random));
    } else {
      tensor.set_integer(i, integer_value(type, own, i, random));
    }
  }
  return tensor;
}

}  // namespace opcert
