#pragma once

#include "device/runtime/op.h"

// The steps before and after a quantised product or convolution.
namespace npu {

// What may have a scale and a zero point of its own. One pair for the whole tensor is always allowed.
enum class ParameterScope { tensor, row, column, filter };

// A view of a scale or a zero point that broadcasts to its operand.
Tensor aligned_parameter(std::string_view name, const Tensor& parameter, const Tensor& operand,
                         ParameterScope scope);

// Inputs: a quantised tensor, its zero point, and perhaps its scale, of which only the shape is checked.
// Gives their difference in a type in which products can be summed.
struct RemoveZeroPoint {
  // Of the zero point's input.
  std::string name;
  ParameterScope scope = ParameterScope::tensor;
  DataType to = OPCERT_INT32;

  std::string describe() const { return fmt::format("RemoveZeroPoint[to={}]", type_name(to)); }
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Quantises sums of products. The scales of the two factors broadcast to `sums`.
Tensor launch_scaled_to_output(Executor& executor, const Tensor& sums, const Tensor& first_scale,
                               const Tensor& second_scale, const Tensor& y_scale, const Tensor& y_zero_point);

}  // namespace npu
