#include <array>

#include "device/kernels/host/matrix/gemm.h"
#include "device/kernels/host/matrix/vector_product.h"
#include "device/kernels/matrix/matmul.h"

namespace npu {
namespace {

// Enough to pay for packing the right factor.
constexpr int64_t kMostBlockRows = 510;
// They stay in the first-level cache.
constexpr int64_t kMostVectorResults = 2048;

// Which of an operand's matrices goes into one of the output's.
int64_t matrix_for(const Tensor& operand, const Tensor& output, int64_t matrix) {
  int64_t own = 0;
  int64_t step = 1;
  for (int64_t axis = output.rank() - 3; axis >= 0; --axis) {
    own += matrix % output.dim(axis) % operand.dim(axis) * step;
    step *= operand.dim(axis);
    matrix /= output.dim(axis);
  }
  return own;
}

RightFactors factors_of(const MatMulArguments& args, Threads& threads) {
  return {args.b, {args.depth(), args.columns(), args.transpose_b}, threads};
}

bool has_a_vector(const MatMulArguments& args) { return args.rows() == 1 || args.columns() == 1; }

// Each element of the matrix is used once, so packing it would only add work.
void multiply_by_vectors(const MatMulArguments& args, Threads& threads) {
  const bool is_left = args.columns() == 1;
  const Tensor& matrices = is_left ? args.a : args.b;
  const Tensor& vectors = is_left ? args.b : args.a;
  const int64_t length = args.rows() * args.columns();
  const int64_t depth = args.depth();
  const bool has_dense_rows = depth > 1 && (length == 1 || (is_left ? !args.transpose_a : args.transpose_b));
  const VectorProduct multiply = vector_product_for(args.output.type);
  const int64_t part =
      even_part(length, std::min(divide_up(length, threads.thread_count()), kMostVectorResults));
  const int64_t parts = divide_up(length, part);
  threads.for_ranges(
      args.output.size() / length * parts, part * (depth / 4 + 1), [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i) {
          const int64_t product = i / parts;
          const int64_t first = i % parts * part;
          const MatrixView matrix{
              Cursor(matrices) + matrix_for(matrices, args.output, product) * length * depth,
              has_dense_rows ? depth : 1, has_dense_rows ? 1 : length};
          multiply(matrix.from(first, 0), Cursor(vectors) + matrix_for(vectors, args.output, product) * depth,
                   Cursor(args.output) + (product * length + first), std::min(part, length - first), depth);
        }
      });
}

void multiply_in_blocks(const MatMulArguments& args, Threads& threads) {
  static constexpr std::array<int64_t, 1> kOneTap{};
  const int64_t rows = args.rows();
  const int64_t depth = args.depth();
  const int64_t columns = args.columns();
  const int64_t row_step = args.transpose_a ? 1 : depth;
  const int64_t height = even_part(rows, kMostBlockRows);
  Dims row_starts(height);
  for (int64_t row = 0; row < height; ++row) row_starts[row] = row * row_step;

  const RightFactors right = factors_of(args, threads);
  const int64_t down = divide_up(rows, height);
  const int64_t bands = args.output.size() / (rows * columns) * down;
  const int64_t width = right.block_columns(bands, threads);
  const int64_t across = divide_up(columns, width);
  threads.for_ranges(bands * across, height * width * (depth / 8 + 1), [&](int64_t begin, int64_t end) {
    BlockProduct product(right, width);
    for (int64_t i = begin; i < end; ++i) {
      const int64_t matrix = i / across / down;
      const int64_t row = i / across % down * height;
      const int64_t column = i % across * width;
      const LeftFactor left{
          Cursor(args.a) + (matrix_for(args.a, args.output, matrix) * rows * depth + row * row_step),
          std::span(row_starts).first(std::min(height, rows - row)), kOneTap, args.transpose_a ? rows : 1};
      const MatrixView output{Cursor(args.output), columns};
      product.multiply(left, matrix_for(args.b, args.output, matrix), column,
                       std::min(width, columns - column), {output.from(matrix * rows + row, column)});
    }
  });
}

void run_matmul(const MatMulArguments& args, Threads& threads) {
  (has_a_vector(args) ? multiply_by_vectors : multiply_in_blocks)(args, threads);
}

void rehearse_matmul(const MatMulArguments& args, Threads& threads) {
  if (!has_a_vector(args)) factors_of(args, threads);
}

const RegisterHostKernel<run_matmul, rehearse_matmul> kMatMulKernel;

}  // namespace
}  // namespace npu
