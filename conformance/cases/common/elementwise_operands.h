#pragma once

#include <vector>

#include "conformance/cases/draft.h"

// Operands for the elementwise operators.
namespace opcert {

// The arguments that tell most about a function of one float.
struct FunctionDomain {
  // Its ordinary arguments, and as far as it keeps changing or stays defined.
  Real lowest = -4;
  Real highest = 4;
  Real reach = 100;
  // Where it jumps, changes its formula or overflows. Each is met with either sign, exactly and a step or two
  // away.
  std::vector<Real> landmarks;
};

// The input of a unary operator, with its shape. Kinds of argument are mixed within a tensor, so that each
// stands beside ordinary ones. An integer type gets the whole numbers around the landmarks.
Tensor function_arguments(Draft& draft, const FunctionDomain& domain);

// Tensors whose elements are a few values and their closest neighbours, so that ties and near ties are
// common.
std::vector<Tensor> close_operands(Draft& draft, const std::vector<Shape>& shapes);

// Shrinks integers until operation(a, b) fits their type wherever they meet.
void keep_results_in_range(Tensor& a, Tensor& b, const std::function<Real(Real, Real)>& operation);

// The shapes of the operands of Max, Min, Sum or Mean.
std::vector<Shape> variadic_operand_shapes(Draft& draft);

}  // namespace opcert
