#include "reference/ops/common/axes.h"
#include "reference/ops/common/objection.h"
#include "reference/ops/common/quantize.h"
#include "reference/ops/conversion/narrow_floats.h"

// QuantizeLinear, DequantizeLinear and DynamicQuantizeLinear.
namespace opcert {
namespace {

using enum ElementType;

constexpr Rule kFitsOwnParameters{
    "DynamicQuantizeLinear quantises with the scale and the zero point that it returns, with ties to even."};

bool is_one_value(const Shape& shape) { return shape.empty() || shape == Shape{1}; }

// Which scale and zero point each element of x has: one for all, one for each index of an axis, or one for
// each block along it.
class Granularity {
 public:
  Granularity(const Node& node, const Inputs& in) {
    const Shape& x = in.tensor(0).shape();
    const Shape& scale = in.tensor(1).shape();
    if (in.has(2) && in.tensor(2).shape() != scale) {
      require(is_one_value(scale) && is_one_value(in.tensor(2).shape()),
              "the zero point is {}, but the scale is {}", to_text(in.tensor(2).shape()), to_text(scale));
      node.allow_refusal(
          "the scale and the zero point should have one shape, but ONNX's tests mix [] and [1]");
    }
    const int64_t block = node.knows("block_size") ? node.at_least("block_size", 0) : 0;
    const bool blocked = block > 0 && scale.size() == x.size() && !scale.empty();
    if (block > 0 && !blocked) node.allow_refusal("block_size is given, but the scale has no blocks");
    if (scale.empty()) return;
    const int64_t rank = std::ssize(x);
    const int64_t spelled = node.attr_or<int64_t>("axis", rank);
    if (is_one_value(scale)) {
      if (rank < 2 || spelled < -rank || spelled >= rank || x[normalize_axis(spelled, rank)] != 1)
        node.allow_refusal("a scale of shape [1] stands for a scalar");
      return;
    }
    require(node.knows("axis"), "the scale must be a scalar, not {}", to_text(scale));
    const int64_t axis = normalize_axis(spelled, rank);
    if (rank == 1 && node.version() >= 19)
      node.allow_refusal("the text on 'axis' has an input of rank 1 quantised per tensor");
    length_ = x[axis];
    inner_ = element_count({x.begin() + axis + 1, x.end()});
    block_ = blocked ? block : 0;
    Shape fitting = blocked ? x : Shape{length_};
    if (blocked) fitting[axis] = blocks_ = length_ / block + (length_ % block != 0 ? 1 : 0);
    require(scale == fitting, "the scale must be {}, not {}", to_text(fitting), to_text(scale));
  }

  int64_t operator()(int64_t offset) const {
    const int64_t along = offset / inner_ % length_;
    if (block_ == 0) return along;
    return (offset / inner_ / length_ * blocks_ + along / block_) * inner_ + offset % inner_;
  }

 private:
  int64_t length_ = 1;
  int64_t inner_ = 1;
  int64_t block_ = 0;
  int64_t blocks_ = 0;
};

std::optional<ElementType> optional_type(const Node& node, std::string_view name) {
  if (node.attr_or<int64_t>(name, 0) == 0) return std::nullopt;
  return node.type_attr(name);
}

bool is_wide_float(ElementType type) { return is_float(type) && !is_narrow_float(type); }

ElementType division_type(const Node& node, ElementType x, ElementType scale) {
  const auto precision = optional_type(node, "precision");
  if (precision && is_wide_float(*precision)) return *precision;
  if (precision) node.mark_unfair("'precision' names a type that has no floating-point division");
  // Nothing is divided in int32 or float8e8m0.
  return is_wide_float(scale) ? scale : is_wide_float(x) ? x : float32;
}

Bounded quantized_to_integer(const Bounded& quotient, const Bounded& zero_point, ElementType type) {
  Bounded result = quantized(quotient, static_cast<Integer>(zero_point.value), type);
  if (zero_point.is_point()) return result;
  if (zero_point.is_open()) return Bounded::anything(result.value);
  for (const Real end : {zero_point.low, zero_point.high})
    result.include(quantized(quotient, static_cast<Integer>(end), type));
  return result;
}

Bounded quantized_to_float(const FloatNarrowing& narrow, const Number& quotient, const Number& zero_point) {
  const bool has_offset = !zero_point.range().is_point() || zero_point.value() != 0;
  Bounded result = narrow(has_offset ? quotient + zero_point : quotient);
  // The text rounds the quotient before it adds the zero point. Ports round once, after it.
  if (has_offset) result.include(narrow(Number(quotient.arithmetic(), narrow(quotient)) + zero_point));
  // Whether infinity saturates in the fnuz types changed with Cast's tables, to which this text only alludes.
  for (const Real sign : {-1.0L, 1.0L}) {
    if (quotient.range().includes(sign * kInfinity))
      result.include(narrow(Bounded::exactly(sign * 0x1p100L)));
  }
  return result;
}

Outputs quantize_linear(const Node& node, const Inputs& in) {
  const Expected& x = in.tensor(0);
  const ElementType type =
      optional_type(node, "output_dtype").value_or(in.has(2) ? in.tensor(2).type() : uint8);
  require(is_integer(type) || is_narrow_float(type), "{} is not a quantised type", type);
  require(!in.has(2) || in.tensor(2).type() == type, "output_dtype must be the type of the zero point");
  check_saturate_applies(node, type);
  const Granularity parameter_of(node, in);
  if (std::ranges::count(in.tensor(1).nominal().reals(), 0) > 0)
    node.mark_unfair("a scale of 0 divides by zero");
  const Arithmetic arithmetic = node.arithmetic(division_type(node, x.type(), in.tensor(1).type()));
  const std::vector<Number> values = numbers_of(x, arithmetic);
  const std::vector<Number> scales = numbers_of(in.tensor(1), arithmetic);
  const Expected zero_points = in.has(2) ? in.tensor(2) : Expected(type, in.tensor(1).shape());

  Expected y(type, x.shape());
  if (is_float(type)) {
    const FloatNarrowing narrow(node, type);
    const std::vector<Number> offsets = numbers_of(zero_points, arithmetic);
    for (int64_t i = 0; i < y.size(); ++i) {
      const int64_t j = parameter_of(i);
      y.set(i, quantized_to_float(narrow, values[i] / scales[j], offsets[j]));
    }
    return {y};
  }
  for (int64_t i = 0; i < y.size(); ++i) {
    const int64_t j = parameter_of(i);
    y.set(i, quantized_to_integer(values[i] / scales[j], zero_points.number(j), type));
  }
  return {y};
}

Outputs dequantize_linear(const Node& node, const Inputs& in) {
  const Expected& x = in.tensor(0);
  const ElementType type = optional_type(node, "output_dtype").value_or(in.tensor(1).type());
  require(is_wide_float(type), "the output cannot be {}", type);
  const Granularity parameter_of(node, in);
  const Arithmetic arithmetic = node.arithmetic(type);
  // A double holds every difference of two quantised values.
  const Arithmetic lossless = node.arithmetic(float64);
  const std::vector<Number> scales = numbers_of(in.tensor(1), arithmetic);
  const std::vector<Number> zero_points =
      numbers_of(in.has(2) ? in.tensor(2) : Expected(x.type(), in.tensor(1).shape()), lossless);
  if (x.type() == int32 &&
      std::ranges::any_of(zero_points, [](const Number& zero) { return zero.value() != 0; }))
    node.mark_unfair("the zero point of int32 is supposed to be 0");

  Expected y(type, x.shape());
  for (int64_t i = 0; i < y.size(); ++i) {
    const int64_t j = parameter_of(i);
    y.set(i, (Number(lossless, x.number(i)) - zero_points[j]).as(arithmetic) * scales[j]);
  }
  return {y};
}

// The unrounded zero point, and each element over the scale.
struct Quotients {
  Bounded zero_point;
  std::vector<Bounded> elements;
};

Quotients quotients_of(const std::vector<Number>& x, const Number& lowest, const Number& scale) {
  Quotients quotients{-lowest / scale};
  quotients.elements.reserve(x.size());
  for (const Number& element : x) quotients.elements.push_back(element / scale);
  return quotients;
}

std::optional<Objection> inspect_quantized(const Quotients& quotients, const Tensor& y,
                                           const Tensor& zero_point) {
  const auto text_of = [](const Bounded& range) {
    return fmt::format("{:.0f} to {:.0f}", range.low, range.high);
  };
  const Bounded zero_points = quantized(quotients.zero_point, 0, uint8);
  if (!zero_points.includes(zero_point.real(0)))
    return objection_to_element(zero_point, 0, "a zero point of " + text_of(zero_points), kFitsOwnParameters);
  for (int64_t i = 0; i < y.size(); ++i) {
    const Bounded range = quantized(quotients.elements[i], zero_point.integer(0), uint8);
    if (!range.includes(y.real(i))) return objection_to_element(y, i, text_of(range), kFitsOwnParameters);
  }
  return std::nullopt;
}

// The bounds of y cover every acceptable scale and zero point. Those that the port returns narrow them, to
// one value even at a tie if the scale is a power of two.
void expect_consistency(const Node& node, Quotients for_any_scale, Real true_scale,
                        std::optional<Quotients> for_true_scale) {
  auto inspect = [any = std::move(for_any_scale), true_scale, exact = std::move(for_true_scale)](
                     const std::vector<const Tensor*>& outputs) -> std::optional<Objection> {
    if (outputs[0] == nullptr || outputs[2] == nullptr) return std::nullopt;
    const bool is_exact = exact && outputs[1] != nullptr && outputs[1]->real(0) == true_scale;
    return inspect_quantized(is_exact ? *exact : any, *outputs[0], *outputs[2]);
  };
  node.check_outputs({.inspect = std::move(inspect), .conclusive = false});
}

Outputs dynamic_quantize_linear(const Node& node, const Inputs& in) {
  const Arithmetic arithmetic = node.arithmetic(float32);
  const std::vector<Number> x = numbers_of(in.tensor(0), arithmetic);
  if (x.empty()) node.mark_unfair("an empty tensor has no largest element");
  Number lowest(arithmetic, 0);
  Number highest = lowest;
  for (const Number& element : x) {
    lowest = min(lowest, element);
    highest = max(highest, element);
  }
  Number scale = (highest - lowest) / 255;
  // The formula then divides by zero, which ports avoid with a scale of their own choice.
  if (scale.range().includes(0))
    scale = Number(arithmetic, Bounded::anything(scale.value() == 0 ? 1 : scale.value()));

  Quotients quotients = quotients_of(x, lowest, scale);
  const Bounded zero_point = quantized(quotients.zero_point, 0, uint8);
  Expected y(uint8, in.tensor(0).shape());
  for (int64_t i = 0; i < y.size(); ++i)
    y.set(i, quantized_to_integer(quotients.elements[i], zero_point, uint8));
  std::optional<Quotients> exact;
  if (scale.range().is_finite() && is_power_of_two(scale.value()) && in.tensor(0).is_exact())
    exact = quotients_of(x, lowest, Number(arithmetic, scale.value()));
  if (exact || !zero_point.is_point())
    expect_consistency(node, std::move(quotients), scale.value(), std::move(exact));

  Expected y_scale(float32, {});
  y_scale.set(0, scale);
  Expected y_zero_point(uint8, {});
  y_zero_point.set(0, zero_point);
  return {y, y_scale, y_zero_point};
}

const DefineOperators kQuantization({
    {.name = "QuantizeLinear",
     .versions = {10, 13, 19, 21, 23, 24, 25},
     .evaluate = quantize_linear,
     .shape_rule = {"QuantizeLinear gives the type of output_dtype or of the zero point, or else uint8, in "
                    "the shape of x."},
     .value_rule =
         {"QuantizeLinear rounds x / y_scale to nearest even, adds the zero point and saturates, with the "
          "parameters of the element's tensor, axis or block."}},
    {.name = "DequantizeLinear",
     .versions = {10, 13, 19, 21, 23, 24, 25},
     .evaluate = dequantize_linear,
     .shape_rule =
         {"DequantizeLinear gives the type of output_dtype or else of the scale, in the shape of x."},
     .value_rule =
         {"DequantizeLinear gives (x - x_zero_point) * x_scale, with the parameters of the element's tensor, "
          "axis or block."}},
    {.name = "DynamicQuantizeLinear",
     .versions = {11},
     .evaluate = dynamic_quantize_linear,
     .shape_rule =
         {"DynamicQuantizeLinear gives uint8 in the shape of x, a float scalar and a uint8 scalar."},
     .value_rule = {"DynamicQuantizeLinear maps the range of x, widened to include 0, onto 0 to 255."}},
});

}  // namespace
}  // namespace opcert
