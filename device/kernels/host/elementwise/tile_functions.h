#pragma once

#include "device/kernels/host/elementwise/tiles.h"

// Each of these gives a TileFunction without a loop where it lacks the function.
namespace npu {

// Vectorised, for tensors of this type.
TileFunction vector_function(UnaryFunction function, DataType type);
TileFunction vector_function(BinaryFunction function, DataType type);
// In float, of the base alone.
TileFunction vector_power(double exponent);
TileFunction vector_clamp(DataType type);
// The scale is alpha.
TileFunction vector_scaled_quotient(DataType dividend, DataType divisor);

// An element at a time, in double.
TileFunction real_function(UnaryFunction function);
TileFunction real_function(BinaryFunction function);

// An element at a time, in 64 bits with the signedness of `type`.
TileFunction integer_function(UnaryFunction function, DataType type);
TileFunction integer_function(BinaryFunction function, DataType type);
TileFunction integer_to_real_power();

// For a lambda without captures that takes one element, or one element and the TileParameters.
template <class T, class Function>
TileFunction for_each_element(Function, int64_t cost = 2) {
  const auto run = [](const ElementTile& tile) {
    const auto* x = static_cast<const T*>(tile.operands[0]);
    auto* results = static_cast<T*>(tile.results);
    for (size_t i = 0, length = tile.length; i < length; ++i) {
      if constexpr (std::is_invocable_v<Function, T>) {
        results[i] = Function{}(x[i]);
      } else {
        results[i] = Function{}(x[i], tile.parameters);
      }
    }
  };
  return {run, {tile_type<T>()}, tile_type<T>(), cost};
}

// For a lambda without captures that takes two elements, and gives a bool or a value of the first's type.
template <class A, class B = A, class Function>
TileFunction for_each_pair(Function, int64_t cost = 2) {
  using Result = std::conditional_t<std::is_same_v<std::invoke_result_t<Function, A, B>, bool>, bool, A>;
  const auto run = [](const ElementTile& tile) {
    const auto* a = static_cast<const A*>(tile.operands[0]);
    const auto* b = static_cast<const B*>(tile.operands[1]);
    auto* results = static_cast<Result*>(tile.results);
    for (size_t i = 0, length = tile.length; i < length; ++i) results[i] = Function{}(a[i], b[i]);
  };
  return {run, {tile_type<A>(), tile_type<B>()}, tile_type<Result>(), cost};
}

}  // namespace npu
