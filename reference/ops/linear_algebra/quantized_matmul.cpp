#include "reference/accuracy/error_terms.h"
#include "reference/engine/operator.h"
#include "reference/ops/common/axes.h"
#include "reference/ops/common/quantize.h"
#include "reference/ops/linear_algebra/matrix_product.h"

// MatMulInteger and QLinearMatMul.
namespace opcert::linear_algebra {
namespace {

using Dot = MatrixProduct::Dot;

enum class Side { left, right };

// A scale or a zero point, spread out to one value for each row of the left operand or column of the right
// one.
std::vector<Real> per_line(const Node& node, const Tensor& parameter, const Shape& operand, Side side) {
  Shape lines = operand;
  lines[side == Side::left || operand.size() == 1 ? operand.size() - 1 : operand.size() - 2] = 1;
  Shape given = parameter.size() == 1 ? Shape{} : parameter.shape();
  if (given.size() == 1 && side == Side::left) {
    if (operand.size() > 2) node.mark_unfair("a vector of parameters is defined only for a 2-D operand");
    given.push_back(1);
  }
  require(broadcast_shape(given, lines) == lines, "parameters of shape {} are not per tensor or per {} of {}",
          to_text(parameter.shape()), side == Side::left ? "row" : "column", to_text(operand));
  if (!given.empty() && given != lines && (operand.size() != 2 || parameter.rank() != 1))
    node.allow_refusal("ONNX does not say that quantization parameters broadcast");
  check_element_count(element_count(lines));
  std::vector<Real> values(element_count(lines));
  for_each_index(lines, [&](const Index& index, int64_t i) {
    values[i] = parameter.real(broadcast_offset(index, given));
  });
  return values;
}

struct DotProduct {
  Real value = 0;
  // The sum of the terms' magnitudes.
  Real size = 0;
  // Every term is a whole multiple of this.
  Real step = 1;
};

// Both operands, less their zero points.
class CentredProduct : public MatrixProduct {
 public:
  CentredProduct(const Node& node, const Tensor& a, const Tensor& a_zero, const Tensor& b,
                 const Tensor& b_zero)
      : MatrixProduct(a.shape(), b.shape()),
        a_(a.reals()),
        b_(b.reals()),
        a_zeros_(per_line(node, a_zero, a.shape(), Side::left)),
        b_zeros_(per_line(node, b_zero, b.shape(), Side::right)),
        has_floats_(is_float(a.type()) || is_float(b.type())) {}

  DotProduct at(const Dot& dot) const {
    DotProduct sum;
    for (int64_t k = 0; k < depth(); ++k) {
      const Real term = (a_[in_a(dot, k)] - a_zeros_[dot.row]) * (b_[in_b(dot, k)] - b_zeros_[dot.column]);
      sum.value += term;
      sum.size += std::fabs(term);
      if (has_floats_ && std::isfinite(term)) sum.step = std::min(sum.step, quantum(term));
    }
    return sum;
  }

  // Whether some order of the terms overflows 32 bits, or a float8 operand is not finite.
  bool is_undefined(const DotProduct& sum) const {
    return has_floats_ ? !std::isfinite(sum.size) : sum.size + std::fabs(sum.value) >= 0x1p32L;
  }

 private:
  std::vector<Real> a_;
  std::vector<Real> b_;
  std::vector<Real> a_zeros_;
  std::vector<Real> b_zeros_;
  bool has_floats_;
};

Outputs matmul_integer(const Node& node, const Inputs& in) {
  const auto zero_point = [&](size_t i) { return in.has(i) ? in.exact(i) : Tensor(ElementType::int8, {}); };
  const CentredProduct product(node, in.exact(0), zero_point(2), in.exact(1), zero_point(3));
  Expected y(ElementType::int32, product.shape());
  product.for_each_dot([&](const Dot& dot) {
    const DotProduct sum = product.at(dot);
    y.set_integer(dot.offset, static_cast<Integer>(sum.value));
    if (product.is_undefined(sum)) y.leave_open(dot.offset);
  });
  return {y};
}

// A port may combine the scales in their own type, and may dequantize first and then add in float.
Number requantized(const DotProduct& sum, int64_t depth, const Number& a_scale, const Number& b_scale,
                   const Number& y_scale, const Arithmetic& single) {
  const bool exact =
      is_power_of_two(a_scale.value()) && is_power_of_two(b_scale.value()) && sum.size <= 0x1p24L * sum.step;
  const Real error = exact ? 0 : error_growth(depth + 2, single.format().epsilon()) * sum.size;
  const Number total(single, Bounded::around(sum.value, error));
  const Number multiplier(single, a_scale * b_scale / y_scale);
  return (total * multiplier).as(y_scale.arithmetic());
}

Bounded saturated(const Bounded& real, Real zero_point, ElementType type) {
  if (!is_float(type)) return quantized(real, static_cast<Integer>(zero_point), type);
  if (real.may_be_nan || !std::isfinite(zero_point)) return Bounded::anything(0);
  const FloatFormat& format = float_format(type);
  const auto stored = [&](Real x) {
    return format.round(std::clamp(x + zero_point, -format.largest(), format.largest()));
  };
  return {.value = stored(real.value), .low = stored(real.low), .high = stored(real.high)};
}

Outputs qlinear_matmul(const Node& node, const Inputs& in) {
  for (const size_t scale : {1, 4, 6}) {
    const Tensor& zero_point = in.exact(scale + 1);
    require(in.tensor(scale).shape() == zero_point.shape(),
            "a scale of shape {} has a zero point of shape {}", to_text(in.tensor(scale).shape()),
            to_text(zero_point.shape()));
    if (!std::ranges::all_of(in.exact(scale).reals(), [](Real x) { return x > 0 && x < kInfinity; }))
      node.mark_unfair("a scale is positive and finite in any real quantization");
    if (is_float(zero_point.type()) && std::ranges::count(zero_point.reals(), 0) != zero_point.size())
      node.mark_unfair("float8 has no established use for a zero point");
  }
  const CentredProduct product(node, in.exact(0), in.exact(2), in.exact(3), in.exact(5));
  const std::vector<Real> a_scales = per_line(node, in.exact(1), in.tensor(0).shape(), Side::left);
  const std::vector<Real> b_scales = per_line(node, in.exact(4), in.tensor(3).shape(), Side::right);
  if (in.tensor(6).size() != 1) raise<NoExpectation>("ONNX does not say along which axis 'y_scale' varies");

  const Arithmetic scales = node.arithmetic(in.tensor(6).type());
  const Arithmetic single = node.arithmetic(ElementType::float32);
  const auto scale = [&](Real value) { return Number(scales, Bounded::exactly(value)); };
  const Number y_scale = scale(in.exact(6).real(0));
  const Tensor& y_zero = in.exact(7);
  Expected y(y_zero.type(), product.shape());
  product.for_each_dot([&](const Dot& dot) {
    const DotProduct sum = product.at(dot);
    const Number real = requantized(sum, product.depth(), scale(a_scales[dot.row]),
                                    scale(b_scales[dot.column]), y_scale, single);
    y.set(dot.offset, saturated(real, y_zero.real(0), y.type()));
    if (product.is_undefined(sum)) y.leave_open(dot.offset);
  });
  return {y};
}

const DefineOperator kMatMulInteger({
    .name = "MatMulInteger",
    .versions = {10},
    .evaluate = matmul_integer,
    .shape_rule = {"MatMulInteger gives int32, in the shape of numpy's matmul."},
    .value_rule = {"MatMulInteger subtracts the zero points, per tensor, row of A or column of B, and "
                   "multiplies exactly."},
});

const DefineOperator kQLinearMatMul({
    .name = "QLinearMatMul",
    .versions = {10, 21},
    .evaluate = qlinear_matmul,
    .shape_rule = {"QLinearMatMul gives the type of y_zero_point, in the shape of numpy's matmul."},
    .value_rule = {"QLinearMatMul divides the product of the dequantized operands by y_scale, rounds ties to "
                   "even, adds "
                   "y_zero_point and saturates."},
});

}  // namespace
}  // namespace opcert::linear_algebra
