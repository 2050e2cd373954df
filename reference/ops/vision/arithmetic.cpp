#include "reference/accuracy/functions.h"
#include "reference/accuracy/number.h"
#include "reference/ops/vision/definition.h"

// Sums, products and functions. Bytes are computed in float and truncated, unless a rule says otherwise.
namespace opcert::vision {
namespace {

using enum ElementType;

constexpr Rule kPowerOfAnyBase{"Pow treats a base of zero or less as C's pow does.", Standing::convention};

// An operator with one input gets it twice.
using Formula = std::function<Number(const Number&, const Number&)>;

enum class ByteOverflow { open, saturates };

Bounded truncated_to_byte(const Bounded& x, ByteOverflow overflow) {
  const auto byte = [](Real value) { return std::clamp<Real>(std::trunc(value), 0, 255); };
  const bool fits = x.low > -1 && x.high < 256;
  if (x.may_be_nan || (!fits && overflow == ByteOverflow::open)) return Bounded::anything(byte(x.value));
  return {.value = byte(x.value), .low = byte(x.low), .high = byte(x.high)};
}

ElementType result_type(const Inputs& in) {
  return promoted(in.tensor(0).type(), in.tensor(in.size() - 1).type());
}

Expected by_formula(const Node& node, const Inputs& in, const Formula& formula,
                    ByteOverflow overflow = ByteOverflow::open) {
  const ElementType type = result_type(in);
  const Arithmetic arithmetic = node.arithmetic(type == uint8 ? float32 : type);
  const Arithmetic half = node.arithmetic(float16);
  const auto operand = [&](const Expected& x, int64_t i) {
    // A port may flush a float16 before it widens it.
    return Number(arithmetic, x.type() == float16 ? half.finish(x.number(i)) : x.number(i));
  };
  Expected result(type, in.tensor(0).shape());
  for (int64_t i = 0; i < result.size(); ++i) {
    const Number a = operand(in.tensor(0), i);
    const Bounded value = formula(a, in.size() > 1 ? operand(in.tensor(1), i) : a);
    result.set(i, type == uint8 ? truncated_to_byte(value, overflow) : value);
  }
  return result;
}

// The error of a sum that may cancel is reported in the ULPs of its terms.
Number with_term_size(const Number& sum, Real size) {
  Bounded range = sum;
  range.term_size = static_cast<double>(size);
  return {sum.arithmetic(), range};
}

Number sum_of_two(const Number& a, const Number& b) {
  return with_term_size(a + b, std::fabs(a.value()) + std::fabs(b.value()));
}

auto plain(const Formula& formula) {
  return elementwise([formula](const Node& node, const Inputs& in) { return by_formula(node, in, formula); });
}

Expected multiply(const Node& node, const Inputs& in) {
  require(node.has("scale") || in.tensor(0).type() == in.tensor(1).type(),
          "{} and {} mix only if 'scale' is given", in.tensor(0).type(), in.tensor(1).type());
  const Real scale = node.attr<float>("scale");
  const auto product = [scale](const Number& a, const Number& b) {
    if (scale == 1) return a * b;
    const Number factor(a.arithmetic(), scale);
    return either(a * b * factor, either(a * factor * b, b * factor * a));
  };
  return by_formula(node, in, product, ByteOverflow::saturates);
}

Expected add_weighted(const Node& node, const Inputs& in) {
  const Real alpha = node.attr<float>("alpha");
  const Real beta = node.attr<float>("beta");
  const Real gamma = node.attr<float>("gamma");
  return by_formula(node, in, [&](const Number& a, const Number& b) {
    const Number first = a * alpha;
    const Number second = b * beta;
    if (gamma == 0) return sum_of_two(first, second);
    const Number third(a.arithmetic(), gamma);
    const Number sum = either(first + second + third, either(first + third + second, second + third + first));
    return with_term_size(sum, std::fabs(first.value()) + std::fabs(second.value()) + std::fabs(gamma));
  });
}

Expected rescale(const Node& node, const Inputs& in) {
  const Real scale = node.attr<float>("scale");
  const Real bias = node.attr<float>("bias");
  return by_formula(node, in, [&](const Number& a, const Number&) {
    return sum_of_two(a * scale, Number(a.arithmetic(), bias));
  });
}

// Puts the results of float16 steps, separate or fused, beside that of the formula in float.
void accept_half_steps(Expected& result, int64_t i, Real a, Real b, Real scale) {
  const FloatFormat& half = float_format(float16);
  const Bounded in_float = result.bound(i) != nullptr ? *result.bound(i) : result.number(i);
  const Real product = a * half.round(scale);
  const auto byte = [&](Real sum) {
    return truncated_to_byte(Bounded::exactly(half.round(sum)), ByteOverflow::open);
  };
  const Bounded stepwise = byte(half.round(product) + b);
  result.set(i, stepwise);
  for (const Bounded& other : {in_float, byte(product + b), byte(a * scale + b)}) {
    if (other.is_open()) result.leave_open(i);
    if (other.low != stepwise.low || other.high != stepwise.high) result.also_accept(i, other);
  }
}

Expected scale_add(const Node& node, const Inputs& in) {
  const Real scale = node.attr<float>("scale");
  Expected result =
      by_formula(node, in, [&](const Number& a, const Number& b) { return sum_of_two(a * scale, b); });
  const Expected& a = in.tensor(0);
  const Expected& b = in.tensor(1);
  for (int64_t i = 0; i < result.size() && result.type() == uint8; ++i) {
    accept_half_steps(result, i, a.nominal().real(i), b.nominal().real(i), scale);
    if (!a.is_exact(i) || !b.is_exact(i)) result.leave_open(i);
  }
  return result;
}

Bounded power_of_bytes(const Bounded& base, const Bounded& exponent) {
  const Real value = std::rint(std::pow(base.value, exponent.value));
  if (!base.is_point() || !exponent.is_point()) return Bounded::anything(value);
  // A power that is taken in floating point may fall just short of the whole number.
  return {.value = value, .low = value > 1 ? value - 1 : value, .high = value};
}

Expected powers(const Node& node, const Inputs& in) {
  const Expected& bases = in.tensor(0);
  const ElementType type = bases.type();
  const auto on_floats = [&](const Bounded& x, const Bounded& y) {
    return power(node.arithmetic(type), x, y);
  };
  Expected result = type == uint8 ? map_pairs(bases, in.tensor(1), type, power_of_bytes)
                                  : map_floats(node, bases, in.tensor(1), type, on_floats);
  for (int64_t i = 0; i < result.size(); ++i) {
    const Real base = bases.number(i).low;
    if (base < 0 || (base == 0 && in.tensor(1).number(i).low <= 0)) result.set_rule(i, kPowerOfAnyBase);
  }
  return result;
}

Definition elementary(std::string_view name, Elementary function, std::string_view rule) {
  const auto compute = [function](const Node& node, const Inputs& in) {
    const Arithmetic arithmetic = node.arithmetic(in.tensor(0).type());
    return map_each_float(node, in.tensor(0), [&](const Bounded& x) {
      const Bounded y = apply(arithmetic, function, x);
      return function == Elementary::sqrt && x.low < 0 ? Bounded::anything(y.value) : y;
    });
  };
  return {.name = name,
          .signature = one_input({float16, float32}),
          .evaluate = elementwise(compute),
          .value_rule = {rule}};
}

const Define kArithmetic({
    {.name = "Add",
     .signature = two_inputs(),
     .evaluate = plain([](const Number& a, const Number& b) { return a + b; }),
     .value_rule = {"Add gives src1 + src2: exact for bytes, and rounded once for floats."}},
    {.name = "Subtract",
     .signature = two_inputs(),
     .evaluate = plain([](const Number& a, const Number& b) { return a - b; }),
     .value_rule = {"Subtract gives src1 - src2: exact for bytes, and rounded once for floats."}},
    {.name = "AbsDiff",
     .signature = two_inputs(),
     .evaluate = plain([](const Number& a, const Number& b) { return abs(a - b); }),
     .value_rule = {"AbsDiff gives the magnitude of src1 - src2, which does not wrap for bytes."}},
    {.name = "Multiply",
     .signature = mixed_inputs(),
     .attributes = {optional_scale()},
     .evaluate = elementwise(multiply),
     .shape_rule =
         {"Multiply keeps the shape and gives the higher of its input types: uint8, float16, float."},
     .value_rule = {"Multiply gives src1 * src2 * scale; for bytes in float, truncated and saturated."}},
    {.name = "AddWeighted",
     .signature = two_inputs(),
     .attributes = {required("alpha"), required("beta"), required("gamma")},
     .evaluate = elementwise(add_weighted),
     .value_rule = {"AddWeighted gives alpha * src1 + beta * src2 + gamma; for bytes in float, truncated."}},
    {.name = "ScaleAdd",
     .signature = two_inputs(),
     .attributes = {required("scale")},
     .evaluate = elementwise(scale_add),
     .value_rule = {"ScaleAdd gives src1 * scale + src2; for bytes in float16 or in float, truncated."}},
    {.name = "Rescale",
     .attributes = {required("scale"), required("bias")},
     .evaluate = elementwise(rescale),
     .value_rule = {"Rescale gives src * scale + bias; for bytes in float, truncated."}},
    {.name = "Pow",
     .signature = two_inputs(),
     .evaluate = elementwise(powers),
     .value_rule =
         {"Pow gives src1 to the power src2: for floats to the accuracy of the port's grade, and for "
          "bytes exactly or one less."}},
    {.name = "Abs",
     .evaluate = plain([](const Number& a, const Number&) { return abs(a); }),
     .value_rule = {"Abs gives the exact magnitude."}},
    {.name = "Sqr",
     .evaluate = plain([](const Number& a, const Number&) { return square(a); }),
     .value_rule = {"Sqr gives src * src: exact for bytes, and rounded once for floats."}},
    elementary("Sqrt", Elementary::sqrt, "Sqrt gives the root, to the accuracy of the port's grade."),
    elementary("Exp", Elementary::exp, "Exp gives e to the power src, to the accuracy of the port's grade."),
    elementary("Log", Elementary::log,
               "Log gives the natural logarithm, to the accuracy of the port's grade, and -inf for zero."),
});

}  // namespace
}  // namespace opcert::vision
