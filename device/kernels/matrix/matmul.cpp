#include "device/kernels/matrix/matmul.h"

namespace npu {
namespace {

Dims batch_dims(const Tensor& matrices) { return {matrices.dims().begin(), matrices.dims().end() - 2}; }

Dims with_matrix(Dims batch, int64_t rows, int64_t columns) {
  batch.insert(batch.end(), {rows, columns});
  return batch;
}

// The same products with as few batch axes, and as many rows, as views allow.
MatMulArguments with_merged_batches(MatMulArguments args) {
  Dims a;
  Dims b;
  for (int64_t axis = -args.output.rank(); axis < -2; ++axis) {
    const int64_t a_length = -axis <= args.a.rank() ? args.a.dim(axis) : 1;
    const int64_t b_length = -axis <= args.b.rank() ? args.b.dim(axis) : 1;
    if (a_length == 1 && b_length == 1) continue;
    if (!a.empty() && (a.back() == 1) == (a_length == 1) && (b.back() == 1) == (b_length == 1)) {
      a.back() *= a_length;
      b.back() *= b_length;
    } else {
      a.push_back(a_length);
      b.push_back(b_length);
    }
  }
  int64_t stacked = 1;
  if (!b.empty() && b.back() == 1 && !args.transpose_a) {
    stacked = a.back();
    a.pop_back();
    b.pop_back();
  }
  args.output =
      args.output.reshaped(with_matrix(broadcast_dims(a, b), stacked * args.rows(), args.columns()));
  args.a = args.a.reshaped(with_matrix(a, stacked * args.a.dim(-2), args.a.dim(-1)));
  args.b = args.b.reshaped(with_matrix(b, args.b.dim(-2), args.b.dim(-1)));
  return args;
}

}  // namespace

Tensor launch_matmul(Executor& executor, const Tensor& a, const Tensor& b, bool transpose_a,
                     bool transpose_b) {
  if (a.type != b.type)
    refuse(OPCERT_ERROR, "cannot multiply {} by {}", type_name(a.type), type_name(b.type));
  if (a.rank() < 2 || b.rank() < 2 || a.dim(transpose_a ? -2 : -1) != b.dim(transpose_b ? -1 : -2)) {
    refuse(OPCERT_INVALID, "inputs 'A' {}{} and 'B' {}{} cannot be multiplied", dims_text(a.dims()),
           transpose_a ? " transposed" : "", dims_text(b.dims()), transpose_b ? " transposed" : "");
  }
  const Tensor output =
      executor.allocate(a.type, {with_matrix(broadcast_dims(batch_dims(a), batch_dims(b)),
                                             a.dim(transpose_a ? -1 : -2), b.dim(transpose_b ? -2 : -1))});
  if (output.size() > 0) executor.queue(with_merged_batches({a, b, output, transpose_a, transpose_b}));
  return output;
}

}  // namespace npu
