#include <numbers>

#include "reference/accuracy/functions.h"
#include "reference/accuracy/number.h"
#include "reference/ops/common/elementwise.h"
#include "reference/ops/common/interval_order.h"

// Sigmoid, Softplus and Tanh are with the other elementary functions, in math/unary_functions.cpp.
namespace opcert {
namespace {

constexpr Dispute kCeluByItsBody{
    "Celu with a negative alpha is alpha * Elu(x / alpha), as in its function body."};

constexpr Bounded kZero{};

Outputs map_numbers(const Node& node, const Inputs& in,
                    const std::function<Bounded(const Number&)>& formula) {
  const Expected& x = in.tensor(0);
  const Arithmetic arithmetic = node.arithmetic(x.type());
  return {
      map_each(x, x.type(), [&](const Bounded& element) { return formula(Number(arithmetic, element)); })};
}

Number clamped(const Number& x, Real lowest, Real highest) {
  return max(Number(x.arithmetic(), lowest), min(Number(x.arithmetic(), highest), x));
}

Outputs relu(const Node& node, const Inputs& in) {
  const Expected& x = in.tensor(0);
  const PortOrder order(node, x.type());
  return {map_each(x, x.type(), [&](const Bounded& element) { return order.larger(element, kZero); })};
}

Outputs leaky_relu(const Node& node, const Inputs& in) {
  const Real alpha = node.attr<float>("alpha");
  return map_numbers(node, in,
                     [&](const Number& x) { return selected_by(truth_of_less(x, kZero), alpha * x, x); });
}

Outputs prelu(const Node& node, const Inputs& in) {
  const Expected& data = in.tensor(0);
  Expected slopes = in.tensor(1);
  // Before broadcasting came, a list had one slope for each channel.
  if (node.version() < 7 && slopes.rank() == 1 && data.rank() > 2) {
    Shape shape(data.rank() - 1, 1);
    shape[0] = slopes.size();
    slopes = slopes.reshaped(shape);
  }
  require(broadcast_shape(data.shape(), slopes.shape()) == data.shape(), "slope {} cannot be broadcast to {}",
          to_text(slopes.shape()), to_text(data.shape()));
  if (!is_float(data.type())) {
    return {map_pairs(data, slopes, data.type(), [](const Bounded& x, const Bounded& slope) {
      return selected_by(truth_of_less(x, kZero), range_at_corners(x, slope, std::multiplies<>()), x);
    })};
  }
  const Arithmetic arithmetic = node.arithmetic(data.type());
  return {map_pairs(data, slopes, data.type(), [&](const Bounded& element, const Bounded& slope) {
    const Number x(arithmetic, element);
    return selected_by(truth_of_less(x, kZero), x * Number(arithmetic, slope), x);
  })};
}

// The bound below zero is absolute, because exp(x) - 1 cancels.
Number elu_of(const Number& x, Real alpha) {
  const FloatFormat& format = x.arithmetic().format();
  const Real error = (x.arithmetic().is_half() ? 3 : 5) * format.epsilon() * std::fabs(alpha);
  const Bounded below_zero = range_between_turns(x, {}, [&](Real point) {
    const Real result = alpha * std::expm1(std::min<Real>(point, 0));
    return Bounded::around(result, error + format.ulp(result));
  });
  return {x.arithmetic(), selected_by(truth_of_less(x, kZero), below_zero, x)};
}

Outputs elu(const Node& node, const Inputs& in) {
  const Real alpha = node.attr<float>("alpha");
  return map_numbers(node, in, [&](const Number& x) -> Bounded { return elu_of(x, alpha); });
}

Outputs selu(const Node& node, const Inputs& in) {
  const Real alpha = node.attr<float>("alpha");
  const Real gamma = node.attr<float>("gamma");
  return map_numbers(node, in, [&](const Number& x) -> Bounded {
    const Number by_elu = gamma * elu_of(x, alpha);
    if (x.range().low > 0) return by_elu;
    return either(by_elu, gamma * (alpha * exp(min(x, Number(x.arithmetic(), 0))) - alpha));
  });
}

Outputs celu(const Node& node, const Inputs& in) {
  const Real alpha = node.attr<float>("alpha");
  if (alpha == 0) node.mark_unfair("Celu divides by alpha");
  const bool by_body = alpha < 0 && node.takes(kCeluByItsBody);
  return map_numbers(node, in, [&](const Number& x) -> Bounded {
    const Number zero(x.arithmetic(), 0);
    const Number text = max(zero, x) + min(zero, alpha * (exp(x / alpha) - 1));
    const Number body = alpha * elu_of(x / alpha, 1);
    return alpha > 0 ? either(text, body) : by_body ? body : text;
  });
}

constexpr Real kGeluCubic = 0.044715L;
constexpr Real kGeluSlope = std::numbers::sqrt2_v<Real> * std::numbers::inv_sqrtpi_v<Real>;

Bounded gelu_at(const Arithmetic& arithmetic, Real x, bool by_tanh) {
  const FloatFormat& format = arithmetic.format();
  // Both forms are rearranged so that they do not cancel below zero.
  const Real result = by_tanh ? x / (1 + std::exp(-2 * kGeluSlope * (x + kGeluCubic * x * x * x)))
                              : x / 2 * std::erfc(-x / std::numbers::sqrt2_v<Real>);
  if (x != kInfinity && std::fabs(x) > format.largest() / 2) return Bounded::anything(result);
  const bool half = arithmetic.is_half();
  // 2^-24 lets a port keep its constants in float.
  const Real share =
      by_tanh ? (half ? 6 : 52) * format.epsilon() + 0x1p-24L : (half ? 4 : 12) * format.epsilon();
  return Bounded::around(result, share * std::fabs(x) + format.ulp(result));
}

Outputs gelu(const Node& node, const Inputs& in) {
  const bool by_tanh = node.one_of("approximate", {"none", "tanh"}) == "tanh";
  const Real lowest_at = by_tanh ? -0.75246142207L : -0.75179152469L;
  return map_numbers(node, in, [&](const Number& x) {
    const Arithmetic& arithmetic = x.arithmetic();
    Bounded range =
        range_between_turns(x, {lowest_at}, [&](Real point) { return gelu_at(arithmetic, point, by_tanh); });
    // These grades allow tanh more than the bound above assumes.
    if (by_tanh && (arithmetic.grade() == Grade::tosa || arithmetic.grade() == Grade::wgsl))
      range.include(0.5L * x * (1 + tanh(kGeluSlope * (x + kGeluCubic * x * square(x)))));
    return arithmetic.finish(range);
  });
}

Outputs hard_sigmoid(const Node& node, const Inputs& in) {
  const Real alpha = node.attr<float>("alpha");
  const Real beta = node.attr<float>("beta");
  return map_numbers(node, in, [&](const Number& x) -> Bounded { return clamped(alpha * x + beta, 0, 1); });
}

Outputs hard_swish(const Node& node, const Inputs& in) {
  return map_numbers(node, in, [](const Number& x) -> Bounded {
    // The formula gives NaN here, and its limit is 0.
    if (x.range().includes(-kInfinity))
      return Bounded::anything(x.value() * std::clamp<Real>(x.value() / 6 + 0.5L, 0, 1));
    // The function body has 1/6 as a float, for doubles too.
    const Number sixth = either(Number(x.arithmetic(), 1 / Real{6}), Number(x.arithmetic(), 1.0F / 6));
    return x * either(clamped(sixth * x + 0.5L, 0, 1), clamped(x + 3, 0, 6) / 6);
  });
}

Outputs mish(const Node& node, const Inputs& in) {
  return map_numbers(node, in, [](const Number& x) -> Bounded { return x * tanh(softplus(x)); });
}

Outputs swish(const Node& node, const Inputs& in) {
  const Real alpha = node.attr<float>("alpha");
  return map_numbers(node, in, [&](const Number& x) -> Bounded { return x * sigmoid(alpha * x); });
}

Outputs softsign(const Node& node, const Inputs& in) {
  return map_numbers(node, in, [](const Number& x) -> Bounded { return x / (1 + abs(x)); });
}

Bounded shrunk(const Bounded& x, const Bounded& lambd, const Bounded& raised, const Bounded& lowered) {
  return selected_by(truth_of_less(x, lambd.negated()), raised,
                     selected_by(truth_of_less(lambd, x), lowered, kZero));
}

// The text does not say how a fraction is rounded, so both neighbours are right.
Bounded whole_sum(const Bounded& x, Real term) {
  if (!std::isfinite(term)) return Bounded::anything(0);
  const Real low = x.value + std::floor(term);
  return {.value = low < 0 ? x.value + std::ceil(term) : low,
          .low = x.low + std::floor(term),
          .high = x.high + std::ceil(term)};
}

Outputs shrink(const Node& node, const Inputs& in) {
  const Expected& data = in.tensor(0);
  const Real bias = node.attr<float>("bias");
  const Real lambd = node.attr<float>("lambd");
  if (lambd < 0) node.mark_unfair("with a negative lambd, the two conditions of Shrink overlap");
  if (!is_float(data.type())) {
    return {map_each(data, data.type(), [&](const Bounded& x) {
      return shrunk(x, Bounded::exactly(lambd), whole_sum(x, bias), whole_sum(x, -bias));
    })};
  }
  const Bounded threshold =
      PortOrder(node, data.type()).as_compared(between_neighbours(float_format(data.type()), lambd));
  return map_numbers(node, in, [&](const Number& x) { return shrunk(x, threshold, x + bias, x - bias); });
}

Outputs thresholded_relu(const Node& node, const Inputs& in) {
  const ElementType type = in.tensor(0).type();
  const Bounded alpha =
      PortOrder(node, type).as_compared(between_neighbours(float_format(type), node.attr<float>("alpha")));
  return map_numbers(node, in,
                     [&](const Number& x) { return selected_by(truth_of_less(alpha, x), x, kZero); });
}

Operator activation(std::string_view name, std::vector<int64_t> versions,
                    Outputs (*evaluate)(const Node&, const Inputs&), std::string_view rule) {
  return {.name = name,
          .versions = std::move(versions),
          .evaluate = evaluate,
          .shape_rule = kLikeTheInput,
          .value_rule = {rule}};
}

const DefineOperators kActivations({
    activation("Relu", {6, 13, 14}, relu, "Relu gives exactly max(0, x)."),
    activation("LeakyRelu", {6, 16}, leaky_relu, "LeakyRelu gives alpha * x below zero, and otherwise x."),
    activation("PRelu", {6, 7, 9, 16}, prelu,
               "PRelu gives x times the broadcast slope below zero, and otherwise x."),
    activation("Elu", {6, 22}, elu, "Elu gives alpha * (exp(x) - 1) below zero, and otherwise x."),
    activation("Selu", {6, 22}, selu,
               "Selu gives gamma * x above zero, and otherwise gamma * alpha * (exp(x) - 1)."),
    activation("Celu", {12}, celu, "Celu gives max(0, x) + min(0, alpha * (exp(x / alpha) - 1))."),
    activation(
        "Gelu", {20}, gelu,
        "Gelu gives x / 2 * (1 + erf(x / sqrt(2))), and the tanh formula only if 'approximate' asks for it."),
    activation("HardSigmoid", {6, 22}, hard_sigmoid, "HardSigmoid gives max(0, min(1, alpha * x + beta))."),
    activation("HardSwish", {14, 22}, hard_swish, "HardSwish gives x * max(0, min(1, x / 6 + 0.5))."),
    activation("Mish", {18, 22}, mish, "Mish gives x * tanh(softplus(x))."),
    activation("Swish", {24}, swish, "Swish gives x * sigmoid(alpha * x)."),
    activation("Softsign", {1, 22}, softsign, "Softsign gives x / (1 + |x|)."),
    activation("Shrink", {9}, shrink,
               "Shrink gives x + bias below -lambd, x - bias above lambd, and otherwise 0."),
    activation("ThresholdedRelu", {10, 22}, thresholded_relu,
               "ThresholdedRelu gives x above alpha, and otherwise 0."),
});

}  // namespace
}  // namespace opcert
