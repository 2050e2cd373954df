#include "reference/accuracy/error_terms.h"
#include "reference/accuracy/number.h"
#include "reference/ops/common/axes.h"
#include "reference/ops/common/totals.h"
#include "reference/ops/linear_algebra/matrix_product.h"

// MatMul and Gemm.
namespace opcert::linear_algebra {
namespace {

using Dot = MatrixProduct::Dot;

struct Factors {
  MatrixProduct product;
  std::vector<Bounded> a;
  std::vector<Bounded> b;

  // `sum` is a Sum or a Total.
  auto with_terms(auto sum, const Dot& dot) const {
    for (int64_t k = 0; k < product.depth(); ++k)
      sum.add_product(a[product.in_a(dot, k)], b[product.in_b(dot, k)]);
    return sum;
  }
};

Outputs matmul(const Node& node, const Inputs& in) {
  const Expected& a = in.tensor(0);
  const Expected& b = in.tensor(1);
  const Factors factors{{a.shape(), b.shape()}, a.numbers(), b.numbers()};
  const NumberSystem system(node, a.type());
  Expected y(a.type(), factors.product.shape());
  factors.product.for_each_dot(
      [&](const Dot& dot) { y.set(dot.offset, factors.with_terms(Total(system), dot).result()); });
  return {y};
}

Expected matrix_of(const Expected& given, std::string_view name, bool transposed) {
  require(given.rank() == 2, "input '{}' must be a matrix, not {}", name, to_text(given.shape()));
  if (!transposed) return given;
  Expected matrix(given.type(), {given.dim(1), given.dim(0)});
  for (int64_t i = 0; i < matrix.size(); ++i)
    matrix.copy(i, given, i % given.dim(0) * given.dim(1) + i / given.dim(0));
  return matrix;
}

// A port may multiply either matrix by alpha first, which can underflow or overflow where the result does
// not.
void allow_scaling_first(std::vector<Bounded>& matrix, Real alpha, const Arithmetic& arithmetic) {
  for (Bounded& x : matrix) {
    if (!x.is_finite()) continue;
    const Real scaled = x.magnitude() * std::fabs(alpha);
    if (scaled > overflow_threshold(arithmetic)) {
      x = Bounded::anything(x.value);
    } else if (scaled < arithmetic.format().smallest_normal()) {
      x = widened_by(x, std::min(x.magnitude(), underflow_loss(arithmetic) / std::fabs(alpha)));
    }
  }
}

Bounded divided_without_rounding(const Bounded& x, Real divisor) {
  const Bounded turned = divisor < 0 ? x.negated() : x;
  const Real size = std::fabs(divisor);
  return {.value = turned.value / size,
          .low = turned.low / size,
          .high = turned.high / size,
          .may_be_nan = x.may_be_nan};
}

Bounded scale_and_add(const Arithmetic& arithmetic, Sum products, Real alpha, const Bounded& c, Real beta) {
  // BLAS does not read an operand whose multiplier is 0, so a NaN in it may or may not show.
  const Bounded bias =
      beta == 0 && !c.is_finite() ? Bounded::anything(0) : (Number(arithmetic, c) * beta).range();
  if (alpha == 0) return products.total().is_finite() ? bias : Bounded::anything(bias.value);
  // C may be the accumulator's first value, so it shares in every rounding.
  products.add_bias(divided_without_rounding(bias, alpha));
  const Bounded y = products.times(alpha);
  if (!y.is_finite()) return y;
  return widened_by(y, std::fabs(arithmetic.format().round(alpha) / alpha - 1) * y.term_size);
}

Bounded scale_and_add(const NumberSystem& integers, const Bounded& products, Real alpha, const Bounded& c,
                      Real beta) {
  Total y(integers);
  y.add_product(products, Bounded::exactly(alpha));
  y.add_product(c, Bounded::exactly(beta));
  // ONNX does not say how or when a fraction is rounded.
  return alpha == std::trunc(alpha) && beta == std::trunc(beta) ? y.result()
                                                                : Bounded::anything(y.result().value);
}

Outputs gemm(const Node& node, const Inputs& in) {
  const Expected a = matrix_of(in.tensor(0), "A", node.attr<int64_t>("transA") != 0);
  const Expected b = matrix_of(in.tensor(1), "B", node.attr<int64_t>("transB") != 0);
  Factors factors{{a.shape(), b.shape()}, a.numbers(), b.numbers()};
  Expected y(a.type(), factors.product.shape());
  const Expected c = in.has(2) ? in.tensor(2) : Expected(a.type(), {});
  const bool broadcasts = !node.knows("broadcast") || node.attr<int64_t>("broadcast") != 0;
  require((broadcasts ? broadcast_shape(c.shape(), y.shape()) : c.shape()) == y.shape(),
          "input 'C' of shape {} does not fit the result's {}", to_text(c.shape()), to_text(y.shape()));

  const Real alpha = node.attr<float>("alpha");
  const Real beta = node.attr<float>("beta");
  if (!std::isfinite(alpha) || !std::isfinite(beta)) raise<NoExpectation>("alpha or beta is not finite");
  const NumberSystem system(node, a.type());
  if (system.floats && alpha != 0 && alpha != 1) {
    allow_scaling_first(factors.a, alpha, *system.floats);
    allow_scaling_first(factors.b, alpha, *system.floats);
  }
  factors.product.for_each_dot([&](const Dot& dot) {
    const Bounded addend = c.number(broadcast_offset({dot.row, dot.column}, c.shape()));
    y.set(
        dot.offset,
        system.floats
            ? scale_and_add(*system.floats, factors.with_terms(Sum(*system.floats), dot), alpha, addend, beta)
            : scale_and_add(system, factors.with_terms(Total(system), dot).result(), alpha, addend, beta));
  });
  return {y};
}

const DefineOperator kMatMul({
    .name = "MatMul",
    .versions = {1, 9, 13},
    .evaluate = matmul,
    .shape_rule =
        {"MatMul has the shape of numpy's matmul: batches broadcast, and a 1-D operand adds no axis."},
    .value_rule =
        {"MatMul gives the dot product of each row and column, in the declared multiplier and accumulator."},
});

const DefineOperator kGemm({
    .name = "Gemm",
    .versions = {6, 7, 9, 11, 13},
    .evaluate = gemm,
    .shape_rule = {"Gemm gives an [M, N] matrix of its operands' type, after transposing them as asked."},
    .value_rule = {"Gemm gives alpha * A' * B' + beta * C, with C broadcast, in the declared multiplier and "
                   "accumulator."},
});

}  // namespace
}  // namespace opcert::linear_algebra
