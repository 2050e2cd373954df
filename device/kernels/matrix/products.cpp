#include "device/kernels/matrix/products.h"

#include "device/kernels/conversion/cast.h"
#include "device/kernels/elementwise/elementwise.h"
#include "device/kernels/matrix/matmul.h"
#include "device/kernels/matrix/quantized_operands.h"

namespace npu {
namespace {

// The result keeps the axis that was added to a vector.
Tensor multiply_as_matrices(Executor& executor, const Tensor& a, const Tensor& b) {
  return launch_matmul(executor, a.rank() == 1 ? a.reshaped({1, a.size()}) : a,
                       b.rank() == 1 ? b.reshaped({b.size(), 1}) : b);
}

Tensor without_added_axes(const Tensor& product, const Tensor& a, const Tensor& b) {
  Dims dims = product.dims();
  if (a.rank() == 1) dims.erase(dims.end() - 2);
  if (b.rank() == 1) dims.pop_back();
  return product.reshaped(std::move(dims));
}

}  // namespace

Tensor MatMul::launch(Executor& executor, const Operands& in) const {
  return without_added_axes(multiply_as_matrices(executor, in[0], in[1]), in[0], in[1]);
}

std::string Gemm::describe() const {
  return fmt::format("Gemm[transpose_a={}, transpose_b={}, alpha={}]", transpose_a, transpose_b, alpha);
}

Tensor Gemm::launch(Executor& executor, const Operands& in) const {
  in[0].expect_rank("A", 2);
  in[1].expect_rank("B", 2);
  Tensor y = launch_matmul(executor, in[0], in[1], transpose_a, transpose_b);
  if (alpha != 1) y = launch_binary(executor, BinaryFunction::mul, y, launch_scalar(executor, y.type, alpha));
  if (!in.has(2)) return y;
  in[2].expect_broadcasts_to("C", y.dims());
  return launch_binary(executor, BinaryFunction::add, y, in[2]);
}

Tensor QuantizedMatMul::launch(Executor& executor, const Operands& in) const {
  const Tensor& a = in[0];
  const Tensor& b = in[2];
  const Tensor a_scale = aligned_parameter("a_scale", in[1], a, ParameterScope::row);
  const Tensor b_scale = aligned_parameter("b_scale", in[3], b, ParameterScope::column);
  const Tensor sums = multiply_as_matrices(executor, a, b);
  return without_added_axes(launch_scaled_to_output(executor, sums, a_scale, b_scale, in[4], in[5]), a, b);
}

}  // namespace npu
