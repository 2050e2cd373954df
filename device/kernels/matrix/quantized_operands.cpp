#include "device/kernels/matrix/quantized_operands.h"

#include "device/kernels/conversion/cast.h"
#include "device/kernels/elementwise/elementwise.h"
#include "device/kernels/quantization/quantize.h"

namespace npu {
namespace {

[[noreturn]] void refuse_parameter(std::string_view name, const Tensor& parameter, const Tensor& operand) {
  refuse(OPCERT_INVALID, "input '{}' is {}, which does not suit a tensor {}", name,
         dims_text(parameter.dims()), dims_text(operand.dims()));
}

}  // namespace

Tensor aligned_parameter(std::string_view name, const Tensor& parameter, const Tensor& operand,
                         ParameterScope scope) {
  if (is_per_tensor(parameter)) return parameter.reshaped({});
  if (scope == ParameterScope::tensor || operand.rank() < 2) refuse_parameter(name, parameter, operand);
  if (scope == ParameterScope::filter) {
    parameter.expect_dims(name, {operand.dim(0)});
    Dims dims(operand.rank(), 1);
    dims[0] = operand.dim(0);
    return parameter.reshaped(std::move(dims));
  }
  const bool per_row = scope == ParameterScope::row;
  Tensor aligned = per_row && parameter.rank() == 1 ? parameter.reshaped({parameter.size(), 1}) : parameter;
  // It must be the same for all the terms of a sum.
  Dims widest = operand.dims();
  widest.end()[per_row ? -1 : -2] = 1;
  if (!broadcasts_to(aligned.dims(), widest)) refuse_parameter(name, parameter, operand);
  return aligned;
}

Tensor RemoveZeroPoint::launch(Executor& executor, const Operands& in) const {
  if (in.has(2)) in[1].expect_dims(name, in[2].dims());
  const Tensor zero_point = launch_cast(executor, aligned_parameter(name, in[1], in[0], scope), to);
  return launch_binary(executor, BinaryFunction::sub, launch_cast(executor, in[0], to), zero_point);
}

Tensor launch_scaled_to_output(Executor& executor, const Tensor& sums, const Tensor& first_scale,
                               const Tensor& second_scale, const Tensor& y_scale,
                               const Tensor& y_zero_point) {
  y_zero_point.expect_dims("y_zero_point", y_scale.dims());
  // In double, no combination of the scales overflows or underflows.
  const auto wide = [&](const Tensor& scale) { return launch_cast(executor, scale, OPCERT_DOUBLE); };
  const Tensor unit = launch_binary(executor, BinaryFunction::mul, wide(first_scale), wide(second_scale));
  const Tensor step = wide(aligned_parameter("y_scale", y_scale, sums, ParameterScope::tensor));
  return launch_quantize(executor, sums, launch_binary(executor, BinaryFunction::div, step, unit),
                         y_zero_point.reshaped({}));
}

}  // namespace npu
