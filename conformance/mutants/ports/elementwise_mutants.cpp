#include <algorithm>
#include <cmath>
#include <numbers>

#include "conformance/mutants/ports/mutant.h"
#include "reference/ops/common/axes.h"

// Elementwise arithmetic, activations and logic.
namespace opcert::mutants {
namespace {

using enum ElementType;
using Reals = std::vector<Real>;

// Recomputes each element of the output from the elements of the operands that broadcast to it.
Run recomputing(const std::function<Real(Call&, const Reals&)>& formula) {
  return altering([formula](Call& call, Value& output) {
    Reals operands(node_of(call).inputs.size());
    for_each_index(output.tensor.shape(), [&](const Index& index, int64_t offset) {
      for (size_t i = 0; i < operands.size(); ++i) {
        const Tensor* tensor = find_operand(call, i);
        operands[i] = tensor != nullptr ? tensor->real(broadcast_offset(index, tensor->shape())) : kNaN;
      }
      output.tensor.set_real(offset, formula(call, operands));
    });
  });
}

Run unary(Real (*formula)(Real)) {
  return recomputing([formula](Call&, const Reals& x) { return formula(x[0]); });
}

Run binary(Real (*formula)(Real, Real)) {
  return recomputing([formula](Call&, const Reals& x) { return formula(x[0], x[1]); });
}

// For a bug in the kernel of one type.
Run only_for(ElementType type, Run wrong) {
  return [type, wrong = std::move(wrong)](Call& call) {
    const Tensor* first = find_operand(call, 0);
    if (first == nullptr || first->type() != type)
      return deliver(call, nominal_outputs(call.model, call.inputs));
    wrong(call);
  };
}

// The operands pass through a narrower type on their way in.
Run narrowing(ElementType narrow) {
  return misreading([narrow](Call& call) {
    for (Tensor* tensor : given_tensors(call.model, call.inputs)) {
      const Real highest =
          is_float(tensor->type()) ? kInfinity : static_cast<Real>(highest_of(tensor->type()));
      map_elements(*tensor, [&](Real x) {
        const Real rounded = float_format(narrow).round(x);
        return rounded > highest ? highest : rounded;
      });
    }
  });
}

// A number in hardware that rounds every step to the tensor's type, and flushes.
class Native {
 public:
  Native(const FloatFormat& format, Real value) : format_(&format), value_(format.round(value)) {
    if (std::fabs(value_) < format.smallest_normal()) value_ = std::copysign(Real{0}, value_);
  }

  Real value() const { return value_; }
  Native like(Real value) const { return {*format_, value}; }

  Native operator+(Native other) const { return like(value_ + other.value_); }
  Native operator*(Native other) const { return like(value_ * other.value_); }
  Native operator+(Real constant) const { return *this + like(constant); }
  Native operator*(Real constant) const { return *this * like(constant); }
  Native reciprocal() const { return like(1 / value_); }
  Native exp() const { return like(std::exp2((*this * std::numbers::log2e_v<Real>).value_)); }
  Native sigmoid() const { return ((*this * -1).exp() + 1).reciprocal(); }

 private:
  const FloatFormat* format_;
  Real value_;
};

Run natively(Native (*formula)(Call&, Native)) {
  return recomputing([formula](Call& call, const Reals& x) {
    return formula(call, Native(float_format(operand(call, 0).type()), x[0])).value();
  });
}

Native gelu_by_sigmoid_or_erf(Call& call, Native x) {
  if (attribute<std::string>(call, "approximate", "none") == "tanh")
    return x * (x * (x * x * 0.0713548162726L + 1.59576912161L)).sigmoid();
  return x * 0.5L * (x.like(std::erf((x * (1 / std::numbers::sqrt2_v<Real>)).value())) + 1);
}

Native selu_with_one_factor(Call& call, Native x) {
  const Real gamma = attribute(call, "gamma", 1.05070102F);
  return x.value() > 0 ? x * gamma : (x.exp() + -1) * (gamma * attribute(call, "alpha", 1.67326319F));
}

Real mean_of_scaled_terms_backwards(Call& call, const Reals& terms) {
  Native sum(float_format(operand(call, 0).type()), 0);
  for (size_t i = terms.size(); i-- > 0;) sum = sum + sum.like(terms[i] / terms.size());
  return sum.value();
}

// Ignores a NaN, and skips an omitted limit.
Real clip_by_fmin(Call&, const Reals& x) {
  const Real raised = x.size() > 1 ? std::fmax(x[0], x[1]) : x[0];
  return x.size() > 2 ? std::fmin(raised, x[2]) : raised;
}

Real pow_by_exp2(Real base, Real exponent) {
  if (!(base > 0) || !std::isfinite(base) || !std::isfinite(exponent)) return std::pow(base, exponent);
  return std::exp2(static_cast<float>(exponent) * std::log2(static_cast<float>(base)));
}

void align_slope_with_channels(Call& call) {
  Tensor& slope = operand(call, 1);
  const Tensor& x = operand(call, 0);
  if (x.rank() < 3 || slope.rank() != 1 || slope.size() != x.dim(1)) return;
  Shape shape(x.rank() - 1, 1);
  shape[0] = slope.size();
  slope = slope.reshaped(shape);
}

void order_the_limits(Call& call) {
  Tensor* lower = find_operand(call, 1);
  Tensor* upper = find_operand(call, 2);
  if (lower != nullptr && upper != nullptr && lower->real(0) > upper->real(0)) *upper = *lower;
}

Real shift_with_the_sign(Call& call, const Reals& x) {
  const auto bits = static_cast<uint32_t>(x[0]);
  const auto count = static_cast<int>(x[1]);
  if (attribute<std::string>(call, "direction", "") == "LEFT") return bits << count;
  return static_cast<uint32_t>(static_cast<int32_t>(bits) >> count);
}

void see_only_quiet_nans(Call& call, Value& output) {
  const Tensor& x = operand(call, 0);
  for (int64_t i = 0; i < x.size(); ++i) {
    if ((x.raw(i)[1] & 0x02) == 0) output.tensor.set_integer(i, 0);
  }
}

const DefineMutants<Kind::wrong> kWrong({
    {"softplus-overflows-in-the-exponential", "Softplus",
     unary([](Real x) -> Real { return std::log(std::exp(static_cast<float>(x)) + 1); }), "float", "22"},
    {"tanh-overflows-in-the-exponential", "Tanh", unary([](Real x) -> Real {
       const float e = std::exp(2 * static_cast<float>(x));
       return (e - 1) / (e + 1);
     }),
     "float", "13"},
    {"asinh-overflows-in-the-square", "Asinh", unary([](Real x) -> Real {
       return std::isinf(static_cast<float>(x * x)) ? x * kInfinity : std::asinh(x);
     }),
     "float", "22"},
    {"exp-clamps-its-argument", "Exp", unary([](Real x) { return std::exp(x > 88 ? 88 : x); }), "float",
     "13"},
    {"erf-loses-nan", "Erf", unary([](Real x) { return std::erf(std::fmin(x, 10)); }), "float", "13"},
    {"sin-double-in-float", "Sin", narrowing(float32), "double", "22"},
    {"round-halves-away-from-zero", "Round", unary([](Real x) { return std::round(x); }), "float", "22"},
    {"round-by-a-magic-number", "Round", unary([](Real x) {
       return std::copysign(static_cast<Real>(static_cast<float>(x) + 0x1.8p23F - 0x1.8p23F), x);
     }),
     "float", "22"},
    {"floor-through-int32", "Floor",
     unary([](Real x) { return std::isfinite(x) ? std::clamp(std::floor(x), -0x1p31L, 0x1p31L) : x; }),
     "float", "13"},
    {"gelu-always-by-tanh", "Gelu",
     misreading([](Call& call) { node_of(call).set("approximate", std::string("tanh")); }), "float", "20"},
    {"leakyrelu-by-max", "LeakyRelu", recomputing([](Call& call, const Reals& x) {
       return std::max(x[0], x[0] * attribute(call, "alpha", 0.01F));
     }),
     "float", "16"},
    {"hardsigmoid-defaults-to-a-sixth", "HardSigmoid", defaulting("alpha", 1.0F / 6), "float16", "22"},
    {"thresholdedrelu-includes-the-threshold", "ThresholdedRelu", recomputing([](Call& call, const Reals& x) {
       return x[0] >= attribute(call, "alpha", 1.0F) ? x[0] : 0;
     }),
     "float", "22"},
    {"prelu-aligns-a-list-with-the-channels", "PRelu", misreading(align_slope_with_channels), "float", "16"},
    {"add-int64-through-double", "Add", narrowing(float64), "int64", "14"},
    {"pow-int64-through-double", "Pow",
     binary([](Real x, Real w) -> Real { return static_cast<double>(std::pow(x, w)); }), "int64", "15"},
    {"mod-always-truncates", "Mod", binary([](Real x, Real y) { return std::fmod(x, y); }), "int32", "13"},
    {"mod-by-a-rounded-quotient", "Mod", only_for(float32, binary([](Real x, Real y) -> Real {
                                                    const auto quotient = static_cast<float>(x / y);
                                                    return std::isnormal(quotient)
                                                               ? x - std::trunc(quotient) * y
                                                               : std::fmod(x, y);
                                                  })),
     "float", "10"},
    {"max-int64-through-double", "Max", narrowing(float64), "int64", "13"},
    {"clip-lets-min-win", "Clip", misreading(order_the_limits), "float", "13"},
    {"equal-compares-the-low-half", "Equal",
     only_for(int64, binary([](Real a, Real b) -> Real { return std::fmod(a - b, 0x1p32L) == 0; })), "int64",
     "19"},
    {"greater-is-not-less-or-equal", "Greater", binary([](Real a, Real b) -> Real { return !(a <= b); }),
     "float", "13"},
    {"bitshift-extends-the-sign", "BitShift", only_for(uint32, recomputing(shift_with_the_sign)), "uint32",
     "11"},
    {"isnan-sees-only-quiet-nans", "IsNaN", only_for(float16, altering(see_only_quiet_nans)), "float16",
     "20"},
    {"where-blends-by-multiplying", "Where",
     recomputing([](Call&, const Reals& x) { return x[0] * x[1] + (1 - x[0]) * x[2]; }), "float", "16"},
});

const DefineMutants<Kind::right> kRight({
    {"exp-by-exp2-in-float16", "Exp", natively([](Call&, Native x) { return x.exp(); }), "float16", "13"},
    {"gelu-step-by-step-in-float16", "Gelu", natively(gelu_by_sigmoid_or_erf), "float16", "20"},
    {"selu-with-one-factor-in-bfloat16", "Selu", natively(selu_with_one_factor), "bfloat16", "22"},
    {"pow-by-exp2", "Pow", binary(pow_by_exp2), "float", "7"},
    {"mean-of-scaled-terms-backwards", "Mean", recomputing(mean_of_scaled_terms_backwards), "float16", "13"},
    {"clip-by-fmin-and-fmax", "Clip", recomputing(clip_by_fmin), "float", "13"},
});

}  // namespace
}  // namespace opcert::mutants
