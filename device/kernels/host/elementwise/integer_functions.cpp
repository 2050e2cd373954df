// Integers are computed in 64 bits. What may overflow is computed unsigned, and so wraps.
#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "device/kernels/host/elementwise/tile_functions.h"

namespace npu {
namespace {

using Bits = uint64_t;

template <class T>
bool is_negative(T x) {
  return std::cmp_less(x, 0);
}

// The processor traps on a zero divisor, and on the lowest value over -1.
template <class T>
T truncated_quotient(T a, T b) {
  if (b == 0) return 0;
  return std::cmp_equal(b, -1) ? -static_cast<Bits>(a) : a / b;
}

template <class T>
T truncated_remainder(T a, T b) {
  return b == 0 || std::cmp_equal(b, -1) ? 0 : a % b;
}

template <class T>
T floored_remainder(T a, T b) {
  const T rest = truncated_remainder(a, b);
  return rest != 0 && is_negative(rest) != is_negative(b) ? rest + b : rest;
}

template <class T>
T whole_power(T base, T exponent) {
  // The reciprocal of a power is truncated to 0, unless the base is 1 or -1.
  if (is_negative(exponent) && base != 1 && !std::cmp_equal(base, -1)) return 0;
  Bits result = 1;
  Bits square = base;
  for (Bits rest = exponent; rest != 0; rest >>= 1, square *= square) {
    if ((rest & 1) != 0) result *= square;
  }
  return result;
}

// Truncates, and takes NaN for the upper limit.
__int128 whole_within(double value, double limit) {
  return static_cast<__int128>(std::fmax(std::fmin(value, limit), -limit));
}

int64_t power_by_real(int64_t base, double exponent) {
  // Every double beyond this is even, as this is.
  constexpr double kLargest = 0x1p62;
  if (exponent == std::floor(exponent))
    return whole_power(base, static_cast<int64_t>(whole_within(exponent, kLargest)));
  return static_cast<int64_t>(whole_within(std::pow(static_cast<double>(base), exponent), 2 * kLargest));
}

// A double would round the larger integers.
template <class T>
T shrunk(T x, TileParameters given) {
  constexpr double kBeyondAnyInteger = 0x1p65;
  const __int128 threshold = whole_within(std::floor(given.alpha), kBeyondAnyInteger);
  const __int128 bias = whole_within(given.beta, kBeyondAnyInteger);
  if (x < -threshold) return static_cast<T>(x + bias);
  return x > threshold ? static_cast<T>(x - bias) : 0;
}

template <class T>
TileFunction integer_function_in(UnaryFunction function) {
  switch (function) {
    case UnaryFunction::abs:
      return for_each_element<T>([](T x) -> T { return is_negative(x) ? -static_cast<Bits>(x) : x; });
    case UnaryFunction::neg:
      return for_each_element<T>(std::negate<Bits>());
    case UnaryFunction::sign:
      return for_each_element<T>([](T x) -> T { return is_negative(x) ? -1 : x != 0; });
    case UnaryFunction::relu:
      return for_each_element<T>([](T x) { return std::max<T>(x, 0); });
    case UnaryFunction::shrink:
      return for_each_element<T>([](T x, TileParameters given) { return shrunk(x, given); });
    case UnaryFunction::bitwise_not:
      return for_each_element<T>(std::bit_not<T>());
    default:
      return {};
  }
}

template <class T>
TileFunction integer_arithmetic_in(BinaryFunction function) {
  constexpr int64_t kDivisionCost = 16;
  switch (function) {
    case BinaryFunction::add:
      return for_each_pair<T>(std::plus<Bits>());
    case BinaryFunction::sub:
      return for_each_pair<T>(std::minus<Bits>());
    case BinaryFunction::mul:
      return for_each_pair<T>(std::multiplies<Bits>());
    case BinaryFunction::div:
      return for_each_pair<T>([](T a, T b) { return truncated_quotient(a, b); }, kDivisionCost);
    case BinaryFunction::mod:
      return for_each_pair<T>([](T a, T b) { return floored_remainder(a, b); }, kDivisionCost);
    case BinaryFunction::fmod:
      return for_each_pair<T>([](T a, T b) { return truncated_remainder(a, b); }, kDivisionCost);
    case BinaryFunction::pow:
      return for_each_pair<T>([](T a, T b) { return whole_power(a, b); }, kDivisionCost);
    case BinaryFunction::max:
      return for_each_pair<T>([](T a, T b) { return std::max(a, b); });
    case BinaryFunction::min:
      return for_each_pair<T>([](T a, T b) { return std::min(a, b); });
    case BinaryFunction::prelu:
      return for_each_pair<T>([](T x, Bits slope) -> T { return is_negative(x) ? x * slope : x; });
    default:
      return {};
  }
}

template <class T>
TileFunction integer_function_in(BinaryFunction function) {
  switch (function) {
    case BinaryFunction::equal:
      return for_each_pair<T>(std::equal_to<T>());
    case BinaryFunction::less:
      return for_each_pair<T>(std::less<T>());
    case BinaryFunction::less_or_equal:
      return for_each_pair<T>(std::less_equal<T>());
    case BinaryFunction::bitwise_and:
      return for_each_pair<T>(std::bit_and<T>());
    case BinaryFunction::bitwise_or:
      return for_each_pair<T>(std::bit_or<T>());
    case BinaryFunction::bitwise_xor:
      return for_each_pair<T>(std::bit_xor<T>());
    case BinaryFunction::shift_left:
      return for_each_pair<T>([](T a, Bits places) { return places < 64 ? a << places : 0; });
    case BinaryFunction::shift_right:
      return for_each_pair<T>([](T a, Bits places) { return places < 64 ? a >> places : 0; });
    default:
      return integer_arithmetic_in<T>(function);
  }
}

}  // namespace

TileFunction integer_function(UnaryFunction function, DataType type) {
  return kSignedIntegers.has(type) ? integer_function_in<int64_t>(function)
                                   : integer_function_in<uint64_t>(function);
}

TileFunction integer_function(BinaryFunction function, DataType type) {
  return kSignedIntegers.has(type) ? integer_function_in<int64_t>(function)
                                   : integer_function_in<uint64_t>(function);
}

TileFunction integer_to_real_power() {
  return for_each_pair<int64_t, double>([](int64_t a, double b) { return power_by_real(a, b); });
}

}  // namespace npu
