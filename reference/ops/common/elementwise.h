#pragma once

#include "reference/engine/operator.h"
#include "reference/ops/common/axes.h"

namespace opcert {

// Builds the broadcast of two tensors by calling fill(result, offset, offset in a, offset in b).
template <class Fill>
Expected broadcast(const Expected& a, const Expected& b, ElementType type, const Fill& fill) {
  Expected result(type, broadcast_shape(a.shape(), b.shape()));
  for_each_index(result.shape(), [&](const Index& index, int64_t offset) {
    fill(result, offset, broadcast_offset(index, a.shape()), broadcast_offset(index, b.shape()));
  });
  return result;
}

// Applies a floating-point formula to each pair of elements. Where the port may flush an operand to zero,
// the formula's result for that zero is acceptable too. So are the results of `other_formulas`.
template <class... Formulas>
Expected map_floats(const Node& node, const Expected& a, const Expected& b, ElementType type,
                    const auto& formula, const Formulas&... other_formulas) {
  const auto arithmetic_of = [&](const Expected& operand) {
    return node.arithmetic(is_float(operand.type()) ? operand.type() : type);
  };
  const Arithmetic a_arithmetic = arithmetic_of(a);
  const Arithmetic b_arithmetic = arithmetic_of(b);
  return broadcast(a, b, type, [&](Expected& result, int64_t offset, int64_t i, int64_t j) {
    const Bounded x = a.number(i);
    const Bounded y = b.number(j);
    result.set(offset, formula(x, y));
    (result.also_accept(offset, other_formulas(x, y)), ...);

    const auto accept_flushed = [&](const Bounded& first, const Bounded& second) {
      result.also_accept(offset, formula(first, second));
      (result.also_accept(offset, other_formulas(first, second)), ...);
    };
    const auto y_zeros = b_arithmetic.flushed(y);
    for (const Bounded& y_zero : y_zeros) accept_flushed(x, y_zero);
    for (const Bounded& x_zero : a_arithmetic.flushed(x)) {
      accept_flushed(x_zero, y);
      for (const Bounded& y_zero : y_zeros) accept_flushed(x_zero, y_zero);
    }
  });
}

}  // namespace opcert
