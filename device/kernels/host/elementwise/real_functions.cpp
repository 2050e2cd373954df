// The rarer functions, from the C library. Computed in double, they are well within a float's precise grade.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "device/kernels/host/elementwise/tile_functions.h"

namespace npu {
namespace {

constexpr int64_t kLibraryCallCost = 32;

template <class Function>
TileFunction from_library(Function function) {
  return for_each_element<double>(function, kLibraryCallCost);
}

}  // namespace

TileFunction real_function(UnaryFunction function) {
  switch (function) {
    case UnaryFunction::log:
      return from_library([](double x) { return std::log(x); });
    case UnaryFunction::erf:
      return from_library([](double x) { return std::erf(x); });
    case UnaryFunction::sin:
      return from_library([](double x) { return std::sin(x); });
    case UnaryFunction::cos:
      return from_library([](double x) { return std::cos(x); });
    case UnaryFunction::tan:
      return from_library([](double x) { return std::tan(x); });
    case UnaryFunction::asin:
      return from_library([](double x) { return std::asin(x); });
    case UnaryFunction::acos:
      return from_library([](double x) { return std::acos(x); });
    case UnaryFunction::atan:
      return from_library([](double x) { return std::atan(x); });
    case UnaryFunction::sinh:
      return from_library([](double x) { return std::sinh(x); });
    case UnaryFunction::cosh:
      return from_library([](double x) { return std::cosh(x); });
    case UnaryFunction::asinh:
      return from_library([](double x) { return std::asinh(x); });
    case UnaryFunction::acosh:
      return from_library([](double x) { return std::acosh(x); });
    case UnaryFunction::atanh:
      return from_library([](double x) { return std::atanh(x); });
    case UnaryFunction::softplus:
      return from_library([](double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); });
    case UnaryFunction::celu:
      return from_library([](double x, TileParameters given) {
        return x > 0 ? x : given.alpha * std::expm1(x / given.alpha);
      });
    case UnaryFunction::gelu:
      return from_library([](double x) { return x / 2 * std::erfc(-x / std::numbers::sqrt2); });
    default:
      return {};
  }
}

TileFunction real_function(BinaryFunction function) {
  switch (function) {
    case BinaryFunction::pow:
      return for_each_pair<double>([](double a, double b) { return std::pow(a, b); }, kLibraryCallCost);
    case BinaryFunction::fmod:
      return for_each_pair<double>([](double a, double b) { return std::fmod(a, b); }, kLibraryCallCost);
    default:
      return {};
  }
}

}  // namespace npu
