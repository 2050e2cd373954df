#include "device/kernels/host/matrix/matmul_kernel.h"

#include <cstring>

#include "device/kernels/host/matrix/gemm.h"
#include "device/kernels/host/matrix/onednn_call.h"

namespace npu {
namespace {

// The matrices of one operand, as the output's batch axes see them.
class MatrixBatch {
 public:
  MatrixBatch(const Tensor& tensor, bool transposed, const Tensor& output)
      : bytes_(elements<const char>(tensor)),
        element_size_(static_cast<int64_t>(element_bytes(tensor.type))),
        matrix_size_(tensor.dim(-2) * tensor.dim(-1)),
        row_step_(transposed ? 1 : tensor.dim(-1)),
        column_step_(transposed ? tensor.dim(-1) : 1),
        batch_(output.dims().begin(), output.dims().end() - 2),
        batch_steps_(broadcast_steps({tensor.dims().begin(), tensor.dims().end() - 2}, batch_)) {}

  MatrixView view_from(int64_t matrix, int64_t row, int64_t column) const {
    int64_t offset = row * row_step_ + column * column_step_;
    for (size_t axis = batch_.size(); axis-- > 0; matrix /= batch_[axis])
      offset += matrix % batch_[axis] * batch_steps_[axis] * matrix_size_;
    return {bytes_ + offset * element_size_, row_step_, column_step_};
  }

 private:
  const char* bytes_;
  int64_t element_size_;
  int64_t matrix_size_;
  int64_t row_step_;
  int64_t column_step_;
  Dims batch_;
  Dims batch_steps_;
};

void multiply_in_blocks(const MatMulArguments& args, Threads& threads) {
  const GemmFunction gemm = gemm_for(args.output.type);
  const MatrixBatch a(args.a, args.transpose_a, args.output);
  const MatrixBatch b(args.b, args.transpose_b, args.output);
  const int64_t rows = args.rows();
  const int64_t depth = args.depth();
  const int64_t columns = args.columns();
  const size_t element_size = element_bytes(args.output.type);
  const int64_t across = divide_up(columns, kGemmBlockColumns);
  const int64_t per_matrix = divide_up(rows, kGemmBlockRows) * across;
  const int64_t blocks = args.output.size() / (rows * columns) * per_matrix;
  threads.for_ranges(blocks, args.output.size() / blocks * (depth + 1), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const int64_t matrix = i / per_matrix;
      const int64_t row = i % per_matrix / across * kGemmBlockRows;
      const int64_t column = i % across * kGemmBlockColumns;
      const int64_t height = std::min(kGemmBlockRows, rows - row);
      const int64_t width = std::min(kGemmBlockColumns, columns - column);
      char* c = elements<char>(args.output) + ((matrix * rows + row) * columns + column) * element_size;
      for (int64_t r = 0; r < height; ++r)
        std::memset(c + r * columns * element_size, 0, width * element_size);
      if (depth > 0)
        gemm({a.view_from(matrix, row, 0), b.view_from(matrix, 0, column), c, columns, height, depth, width});
    }
  });
}

bool is_for_onednn(const MatMulArguments& args) {
  // Its fast kernels broadcast in only some of the ways that more batch axes allow.
  constexpr int64_t kMaxRank = 4;
  return args.output.rank() <= kMaxRank && suits_onednn(args.output, args.depth(), {&args.a, &args.b});
}

dnnl::memory::desc matrix_layout(const Tensor& matrices, bool transposed) {
  Dims dims = matrices.dims();
  Dims steps = dense_steps(dims);
  if (transposed) {
    std::swap(dims.end()[-2], dims.back());
    std::swap(steps.end()[-2], steps.back());
  }
  return {dims, dnnl::memory::data_type::f32, steps};
}

void run_matmul(const MatMulArguments& args, Threads& threads) {
  if (!multiply_with_onednn(args, threads, /*run=*/true)) multiply_in_blocks(args, threads);
}

void rehearse_matmul(const MatMulArguments& args, Threads& threads) {
  multiply_with_onednn(args, threads, /*run=*/false);
}

const RegisterHostKernel<run_matmul, rehearse_matmul> kMatMulKernel;

}  // namespace

bool multiply_with_onednn(const MatMulArguments& args, Threads& threads, bool run) {
  if (!is_for_onednn(args)) return false;
  OneDnnCall call(threads, args.output, args.depth());
  const auto a = matrix_layout(args.a, args.transpose_a);
  const auto b = matrix_layout(args.b, args.transpose_b);
  const auto output = plain_floats(args.output.dims());
  const bool packs = args.b.packed != nullptr && args.b.rank() == 2;
  const dnnl::matmul::primitive_desc plan(OneDnnCall::engine(), a,
                                          packs ? floats_in_any_layout(b.get_dims()) : b, output,
                                          OneDnnCall::attributes(), /*allow_empty=*/true);
  if (!OneDnnCall::is_fast(plan)) return false;
  const dnnl::matmul primitive(plan);
  dnnl::memory weights = OneDnnCall::wrap(args.b, b);
  if (packs) weights = call.packed(args.b, weights, plan.weights_desc());
  if (!run) return true;

  call.execute(primitive, plan,
               {{DNNL_ARG_SRC, OneDnnCall::wrap(args.a, a)},
                {DNNL_ARG_WEIGHTS, weights},
                {DNNL_ARG_DST, OneDnnCall::wrap(args.output, output)}});
  return true;
}

}  // namespace npu
