#include <algorithm>
#include <cmath>

#include "conformance/mutants/ports/mutant.h"
#include "reference/accuracy/profile.h"
#include "reference/ops/linear_algebra/matrix_product.h"

// MatMul, Gemm, Einsum, Det, MatMulInteger and QLinearMatMul.
namespace opcert::mutants {
namespace {

using enum ElementType;
using linear_algebra::MatrixProduct;
using Terms = std::vector<std::pair<Real, Real>>;

// Calls `visit` with each element's offset and the factors of its terms.
void for_each_dot(Call& call, const std::function<void(int64_t, const Terms&)>& visit) {
  const std::vector<Real> a = operand(call, 0).reals();
  const std::vector<Real> b = operand(call, 1).reals();
  const MatrixProduct product(operand(call, 0).shape(), operand(call, 1).shape());
  Terms terms(product.depth());
  product.for_each_dot([&](const MatrixProduct::Dot& dot) {
    for (int64_t k = 0; k < product.depth(); ++k)
      terms[k] = {a[product.in_a(dot, k)], b[product.in_b(dot, k)]};
    visit(dot.offset, terms);
  });
}

// With fused multiply-add. `kept` says how many of the terms it takes.
Run multiplying(Precision multiplier, Precision accumulator, size_t (*kept)(size_t) = nullptr) {
  return altering([=](Call& call, Value& output) {
    const auto cut = [&](Real x) { return float_format(multiplier).round(x, Rounding::toward_zero); };
    for_each_dot(call, [&](int64_t offset, const Terms& terms) {
      Real sum = 0;
      for (const auto& [a, b] : std::span(terms).first(kept != nullptr ? kept(terms.size()) : terms.size()))
        sum = float_format(accumulator).round(sum + cut(a) * cut(b));
      output.tensor.set_real(offset, sum);
    });
  });
}

// As x86's vpmaddubsw does.
void saturate_pairs_of_products(Call& call, Value& output) {
  for_each_dot(call, [&](int64_t offset, const Terms& terms) {
    for (size_t k = 0; k + 1 < terms.size() && operand(call, 1).type() == int8; k += 2) {
      const Real pair = terms[k].first * terms[k].second + terms[k + 1].first * terms[k + 1].second;
      output.tensor.set_real(
          offset, output.tensor.real(offset) - pair + std::clamp<Real>(pair, INT16_MIN, INT16_MAX));
    }
  });
}

void scale_a_first(Call& call) {
  const FloatFormat& format = float_format(operand(call, 0).type());
  const Real alpha = format.round(attribute(call, "alpha", 1.0F));
  map_elements(operand(call, 0),
               [&](Real x) { return std::fabs(x * alpha) < format.smallest_normal() ? 0 : x * alpha; });
  node_of(call).erase("alpha");
}

void copy_c_when_there_are_no_terms(Call& call) {
  if (operand(call, 0).size() == 0) node_of(call).erase("beta");
}

void order_implicit_output_by_appearance(Call& call) {
  std::string equation = attribute<std::string>(call, "equation", "");
  if (equation.find("->") != std::string::npos) return;
  std::string output = equation.find('.') != std::string::npos ? "->..." : "->";
  for (const char letter : equation) {
    if (letter >= 'a' && std::ranges::count(equation, letter) == 1) output += letter;
  }
  node_of(call).set("equation", equation + output);
}

enum class Pivoting { none, only_around_zeros, complete };

// The position of the pivot in what is left of the matrix.
int64_t pivot_of(const std::vector<Real>& matrix, int64_t n, int64_t step, Pivoting pivoting) {
  int64_t pivot = step * n + step;
  for (int64_t i = pivot; i < n * n; ++i) {
    const bool better = pivoting == Pivoting::complete
                            ? i % n >= step && std::fabs(matrix[i]) > std::fabs(matrix[pivot])
                            : pivoting == Pivoting::only_around_zeros && i % n == step && matrix[pivot] == 0;
    if (better) pivot = i;
  }
  return pivot;
}

Real determinant(std::vector<Real> matrix, int64_t n, Pivoting pivoting, const FloatFormat& format) {
  Real product = 1;
  for (int64_t step = 0; step < n && product != 0; ++step) {
    const int64_t pivot = pivot_of(matrix, n, step, pivoting);
    for (int64_t i = 0; i < n; ++i) std::swap(matrix[step * n + i], matrix[pivot / n * n + i]);
    for (int64_t i = 0; i < n; ++i) std::swap(matrix[i * n + step], matrix[i * n + pivot % n]);
    product = format.round(product * matrix[step * n + step]) *
              ((pivot / n == step) == (pivot % n == step) ? 1 : -1);
    for (int64_t row = step + 1; row < n; ++row) {
      const Real ratio = format.round(matrix[row * n + step] / matrix[step * n + step]);
      for (int64_t i = step + 1; i < n; ++i)
        matrix[row * n + i] = format.round(matrix[row * n + i] - format.round(ratio * matrix[step * n + i]));
    }
  }
  return product;
}

Run eliminating(Pivoting pivoting) {
  return altering([pivoting](Call& call, Value& output) {
    const std::vector<Real> x = operand(call, 0).reals();
    const int64_t n = operand(call, 0).shape().back();
    for (int64_t i = 0; i < output.tensor.size(); ++i) {
      output.tensor.set_real(i, determinant({x.begin() + i * n * n, x.begin() + (i + 1) * n * n}, n, pivoting,
                                            float_format(output.tensor.type())));
    }
  });
}

// A slightly smaller y_scale moves only the ties.
void round_ties_away_from_zero(Call& call) {
  map_elements(operand(call, 6),
               [](Real scale) { return is_power_of_two(scale) ? scale * (1 - 0x1p-24L) : scale; });
}

constexpr const char* kTf32 = R"({"types": {"float": {"multiplier_inputs": "tf32"}}})";
constexpr const char* kFloatAccumulator = R"({"types": {"float16": {"accumulator": "float"}}})";

const DefineMutants<Kind::wrong> kWrong({
    {"matmul-tf32-undeclared", "MatMul", multiplying(Precision::tf32, Precision::float32), "float", "13"},
    {"matmul-float16-accumulator-against-its-profile", "MatMul",
     multiplying(Precision::float16, Precision::float16), "float16", "13", kFloatAccumulator},
    {"matmul-drops-a-term-of-long-sums", "MatMul",
     multiplying(Precision::float16, Precision::float32,
                 [](size_t count) { return count > 256 ? count - 1 : count; }),
     "float16", "13"},
    {"gemm-copies-c-when-there-are-no-terms", "Gemm", misreading(copy_c_when_there_are_no_terms), "float",
     "13"},
    {"gemm-transposes-only-for-1", "Gemm", overlooking([](Call& call) {
       if (attribute<int64_t>(call, "transB", 0) > 1) node_of(call).erase("transB");
     }),
     "float", "13"},
    {"einsum-implicit-output-in-order-of-appearance", "Einsum",
     misreading(order_implicit_output_by_appearance), "float", "12"},
    {"det-never-pivots", "Det", eliminating(Pivoting::none), "float", "22"},
    {"det-pivots-only-around-zeros", "Det", eliminating(Pivoting::only_around_zeros), "float", "22"},
    {"matmulinteger-saturates-pairs-of-products", "MatMulInteger", altering(saturate_pairs_of_products),
     "uint8", "10"},
    {"qlinearmatmul-rounds-ties-away-from-zero", "QLinearMatMul", misreading(round_ties_away_from_zero),
     "uint8", "10"},
});

const DefineMutants<Kind::right> kRight({
    {"matmul-tf32-as-declared", "MatMul", multiplying(Precision::tf32, Precision::float32), "float", "13",
     kTf32},
    {"matmul-float-accumulator-as-declared", "MatMul", multiplying(Precision::float16, Precision::float32),
     "float16", "13", kFloatAccumulator},
    {"gemm-scales-a-first", "Gemm", misreading(scale_a_first), "float16", "13", kFloatAccumulator},
    {"det-by-complete-pivoting", "Det", eliminating(Pivoting::complete), "bfloat16", "22"},
});

}  // namespace
}  // namespace opcert::mutants
