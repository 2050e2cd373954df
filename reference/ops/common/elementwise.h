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

using UnaryFormula = std::function<Bounded(const Bounded&)>;
using BinaryFormula = std::function<Bounded(const Bounded&, const Bounded&)>;

// These apply a formula that gives all that is acceptable. An integer that may overflow `type` is open.
Expected map_each(const Expected& x, ElementType type, const UnaryFormula& formula);
Expected map_pairs(const Expected& a, const Expected& b, ElementType type, const BinaryFormula& formula);

// As map_floats, for one operand and a result of its type.
Expected map_each_float(const Node& node, const Expected& x, const UnaryFormula& formula);

// The range of an operation on whole numbers that is monotonic in each operand. Real holds every result that
// fits 64 bits.
Bounded range_at_corners(const Bounded& a, const Bounded& b,
                         const std::function<Real(Real, Real)>& operation);

// For an operation on integers that is not monotonic: open unless both operands are certain.
Bounded exact_if_certain(const Bounded& a, const Bounded& b,
                         const std::function<Integer(Integer, Integer)>& operation);

// Input 1 of a binary operator. Before opset 7 it is reshaped as `broadcast` and `axis` say, so that it then
// broadcasts as in later versions.
Expected second_operand(const Node& node, const Inputs& in);

// The shape of the result of Max, Min, Sum or Mean.
Shape variadic_result_shape(const Node& node, const Inputs& in);

inline constexpr Rule kLikeTheInput{"The output has the type and the shape of the input."};
inline constexpr Rule kLikeTheBroadcastOperands{
    "The output has the type of the first operand, in the shape to which all operands broadcast."};

}  // namespace opcert
