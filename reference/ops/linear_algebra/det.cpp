#include "reference/accuracy/error_terms.h"
#include "reference/engine/operator.h"

namespace opcert::linear_algebra {
namespace {

constexpr Rule kEmptyMatrix{"The determinant of a 0 x 0 matrix is 1.", Standing::convention};

using Matrix = std::vector<std::vector<Real>>;

struct Elimination {
  Real determinant = 1;
  // How far an entry outgrew the length of its column.
  Real growth = 1;
  // The sum of |log |pivot||.
  Real logarithms = 0;
};

Real column_length(const Matrix& matrix, size_t column) {
  Real squares = 0;
  for (const auto& row : matrix) squares += row[column] * row[column];
  return std::sqrt(squares);
}

// Gaussian elimination with partial pivoting.
Elimination eliminate(Matrix matrix) {
  const size_t n = matrix.size();
  std::vector<Real> lengths(n);
  for (size_t column = 0; column < n; ++column) lengths[column] = column_length(matrix, column);
  Elimination result;
  for (size_t step = 0; step < n; ++step) {
    size_t pivot = step;
    for (size_t row = step + 1; row < n; ++row) {
      if (std::fabs(matrix[row][step]) > std::fabs(matrix[pivot][step])) pivot = row;
    }
    std::swap(matrix[step], matrix[pivot]);
    result.determinant *= pivot == step ? matrix[step][step] : -matrix[step][step];
    if (matrix[step][step] == 0) continue;
    result.logarithms += std::fabs(std::log(std::fabs(matrix[step][step])));
    for (size_t row = step + 1; row < n; ++row) {
      const Real ratio = matrix[row][step] / matrix[step][step];
      for (size_t column = step + 1; column < n; ++column) {
        const Real entry = std::fabs(matrix[row][column] -= ratio * matrix[step][column]);
        if (entry > result.growth * lengths[column]) result.growth = entry / lengths[column];
      }
    }
  }
  return result;
}

// Elimination gives the determinant of a matrix whose columns have each moved by a few roundings of their
// length. By Hadamard's inequality, that changes it by no more than it changes the product of those lengths.
// `doubts` is how far the entries themselves may be off.
Bounded by_columns(const Arithmetic& arithmetic, const Matrix& matrix, const Matrix& doubts) {
  const Elimination elimination = eliminate(matrix);
  const auto n = static_cast<Real>(matrix.size());
  const Real epsilon = coarsest_epsilon(arithmetic);
  Real volume = 1;
  Real volume_in_doubt = 1;
  Real reach = elimination.growth;
  for (size_t column = 0; column < matrix.size(); ++column) {
    const Real length = column_length(matrix, column);
    volume *= length;
    volume_in_doubt *= length + column_length(doubts, column);
    reach *= std::max<Real>(length, 1);
  }
  Real error =
      volume_in_doubt - volume + volume_in_doubt * error_growth(n * (n + 1) * elimination.growth, epsilon);
  // numpy adds up the logarithms of the pivots.
  error += std::fabs(elimination.determinant) * elimination.logarithms * epsilon;
  error += n * n * underflow_loss(arithmetic) * reach;
  if (!std::isfinite(error) || 2 * reach > overflow_threshold(arithmetic))
    return Bounded::anything(elimination.determinant);
  Bounded result = Bounded::around(elimination.determinant, error);
  result.term_size = static_cast<double>(volume);
  return result;
}

Bounded determinant(const Arithmetic& arithmetic, const Expected& x, int64_t first, int64_t n,
                    bool transposed) {
  Matrix matrix(n, std::vector<Real>(n));
  Matrix doubts = matrix;
  for (int64_t row = 0; row < n; ++row) {
    for (int64_t column = 0; column < n; ++column) {
      const Bounded entry = x.number(first + (transposed ? column * n + row : row * n + column));
      matrix[row][column] = entry.value;
      doubts[row][column] = entry.radius();
    }
  }
  return by_columns(arithmetic, matrix, doubts);
}

Outputs det(const Node& node, const Inputs& in) {
  const Expected& x = in.tensor(0);
  require(x.rank() >= 2 && x.dim(x.rank() - 2) == x.shape().back(), "the input must be [*, M, M], not {}",
          to_text(x.shape()));
  const int64_t n = x.shape().back();
  check_work(static_cast<Real>(x.size()) * n);
  if (n == 0) node.allow_refusal("ONNX does not say that a matrix may be empty");

  const Arithmetic arithmetic = node.arithmetic(x.type());
  Expected y(x.type(), Shape(x.shape().begin(), x.shape().end() - 2));
  for (int64_t i = 0; i < y.size(); ++i) {
    if (n == 0) {
      y.set_exactly(i, 1);
      y.set_rule(i, kEmptyMatrix);
      continue;
    }
    // A column-major library eliminates the transpose.
    Bounded range = determinant(arithmetic, x, i * n * n, n, false);
    range.include(determinant(arithmetic, x, i * n * n, n, true));
    y.set(i, arithmetic.finish(range));
  }
  return {y};
}

const DefineOperator kDet({
    .name = "Det",
    .versions = {11, 22},
    .evaluate = det,
    .shape_rule = {"Det drops the last two axes and keeps the type."},
    .value_rule = {"Det gives each matrix's determinant, as accurately as elimination with pivoting does."},
});

}  // namespace
}  // namespace opcert::linear_algebra
