#include "reference/ops/common/objection.h"
#include "reference/ops/conversion/narrow_floats.h"
#include "reference/ops/conversion/numerals.h"
#include "reference/values/text.h"

// Cast, CastLike and BitCast.
namespace opcert {
namespace {

using enum ElementType;

constexpr Rule kToBool{"Cast to bool gives false for a zero of either sign, and true for all else."};
constexpr Rule kToInteger{
    "Cast to an integer type keeps a whole number that fits, and the low bits of an integer that does not."};
constexpr Rule kToFloat8{"Cast to a float8 type rounds and saturates as the tables of its version say."};
constexpr Rule kTruncates{"Cast from a float to an integer rounds toward zero.", Standing::convention};
constexpr Rule kNearestEven{"Cast to a float rounds once, to the nearest value, with ties to even.",
                            Standing::convention};
constexpr Rule kToFloat4{"Cast to float4e2m1 rounds to nearest even, and saturates.", Standing::convention};
constexpr Rule kOverflows{
    "Cast wraps an integer that is out of range and overflows a float to infinity, also where the text is "
    "silent.",
    Standing::convention};
constexpr Rule kNumeralToBool{"Cast from a string to bool gives false for the numeral 0 alone.",
                              Standing::convention};
constexpr Rule kKeepsBits{"BitCast keeps every bit, those of a NaN too."};

// The input of a Cast, as numbers.
class Source {
 public:
  Source(const Node& node, const Expected& input, ElementType target)
      : node_(node), input_(input), target_(target) {
    if (is_float(input.type())) arithmetic_ = node.arithmetic(input.type());
  }

  ElementType type() const { return input_.type(); }
  const Shape& shape() const { return input_.shape(); }
  Bounded number(int64_t i) const { return type() == string ? parsed(i) : input_.number(i); }
  std::vector<Bounded> flushed(const Bounded& x) const {
    return arithmetic_ ? arithmetic_->flushed(x) : std::vector<Bounded>{};
  }
  // A zero that arithmetic has made may have either sign.
  bool has_known_sign(int64_t i, const Bounded& x) const {
    return !x.includes(0) || (x.is_point() && input_.bound(i) == nullptr);
  }
  // The rules for a value out of range came with version 13, and are about numeric types.
  bool has_stated_overflow() const { return node_.version() >= 13 && type() != string; }

 private:
  bool is_defined(const Numeral& numeral) const {
    if (is_float(target_)) {
      const Real size = std::fabs(numeral.value);
      const FloatFormat& widest = float_format(float64);
      return !std::isnormal(size) || (widest.smallest_normal() <= size && size <= widest.largest());
    }
    const ElementType range = target_ == boolean ? int32 : target_;
    return numeral.is_integer && lowest_of(range) <= numeral.value && numeral.value <= highest_of(range);
  }

  Bounded parsed(int64_t i) const {
    if (!input_.is_exact(i)) return Bounded::anything(0);
    const auto numeral = read_numeral(input_.nominal().raw(i));
    if (!numeral || !is_defined(*numeral)) {
      node_.mark_unfair("a string that is no numeral for the target type has no defined value");
      return Bounded::anything(numeral ? numeral->value : 0);
    }
    Bounded x = Bounded::exactly(numeral->value);
    // A parser for a narrow float gives a float or a double first.
    if (is_float(target_) && bits_of(target_) < 32)
      x.include(Bounded::exactly(float_format(float32).round(x.value)));
    return x;
  }

  const Node& node_;
  const Expected& input_;
  ElementType target_;
  std::optional<Arithmetic> arithmetic_;
};

Expected to_bool(const Source& source) {
  Expected result(boolean, source.shape());
  for (int64_t i = 0; i < result.size(); ++i) {
    const Bounded x = source.number(i);
    const bool may_be_false = x.includes(0) || !source.flushed(x).empty();
    const bool may_be_true = x.may_be_nan || x.low != 0 || x.high != 0;
    result.set(
        i,
        {.value = x.value != 0 ? 1.0L : 0, .low = may_be_false ? 0 : 1.0L, .high = may_be_true ? 1.0L : 0});
    result.set_rule(i, source.type() == string ? kNumeralToBool : kToBool);
  }
  return result;
}

Expected to_integers(const Source& source, ElementType type) {
  const auto lowest = static_cast<Real>(lowest_of(type));
  const auto highest = static_cast<Real>(highest_of(type));
  Expected result(type, source.shape());
  for (int64_t i = 0; i < result.size(); ++i) {
    const Bounded x = source.number(i);
    result.set_rule(i, kToInteger);
    if (!x.may_be_nan && lowest <= x.low && x.high <= highest) {
      const Bounded whole{.value = std::trunc(x.value), .low = std::trunc(x.low), .high = std::trunc(x.high)};
      result.set(i, whole);
      if (whole.low != x.low || whole.high != x.high) result.set_rule(i, kTruncates);
      continue;
    }
    const Integer value = std::fabs(x.value) < 0x1p64L ? static_cast<Integer>(x.value) : 0;
    const Integer count = Integer{1} << bits_of(type);
    result.set_integer(i, ((value - lowest_of(type)) & (count - 1)) + lowest_of(type));
    if (!is_integer(source.type()) || !x.is_point()) {
      result.leave_open(i);
    } else if (!source.has_stated_overflow()) {
      result.set_rule(i, kOverflows);
    }
  }
  return result;
}

Expected to_narrow_floats(const Node& node, const Source& source, ElementType type) {
  const FloatNarrowing narrow(node, type);
  Expected result(type, source.shape());
  for (int64_t i = 0; i < result.size(); ++i) {
    const Bounded x = source.number(i);
    const bool has_known_sign = source.has_known_sign(i, x);
    Bounded y = narrow(x);
    if (type == float8e8m0 && !has_known_sign) y = Bounded::anything(y.value);
    if (y.is_point() && has_known_sign && type != float4e2m1) {
      result.set_exactly(i, y.value);
    } else {
      result.set(i, y);
    }
    for (const Bounded& zero : source.flushed(x)) result.also_accept(i, narrow(zero));
    // Infinity is all that the tables change in a float8e5m2, and a Cast to the same type may be left out.
    if (source.type() == type && std::isinf(x.magnitude())) result.also_accept(i, x);
    if (type != float4e2m1) result.set_rule(i, kToFloat8);
    if (type == float4e2m1 && !y.is_open() && (y.low != x.low || y.high != x.high))
      result.set_rule(i, kToFloat4);
  }
  return result;
}

// Rounding is monotonic, so an end of the interval that the type holds stays where it is.
Bounded converted(const Arithmetic& arithmetic, Bounded x) {
  if (x.is_point() || !x.has_numbers()) return arithmetic.convert(x);
  x.low = arithmetic.convert(Bounded::exactly(x.low)).low;
  x.high = arithmetic.convert(Bounded::exactly(x.high)).high;
  return arithmetic.finish(x);
}

// The bounds admit both neighbours of a value. Which of them it should be is only a convention.
void expect_nearest(const Node& node, const Tensor& nearest, std::vector<int64_t> rounded_elements) {
  auto inspect = [nearest, elements = std::move(rounded_elements)](
                     const std::vector<const Tensor*>& outputs) -> std::optional<Objection> {
    for (const int64_t i : elements) {
      if (outputs[0]->real(i) != nearest.real(i))
        return objection_to_element(*outputs[0], i, element_text(nearest.type(), nearest.raw(i)),
                                    kNearestEven);
    }
    return std::nullopt;
  };
  node.check_outputs({.inspect = std::move(inspect), .conclusive = false});
}

Expected to_floats(const Node& node, const Source& source, ElementType type) {
  const Arithmetic arithmetic = node.arithmetic(type);
  Expected result(type, source.shape());
  std::vector<int64_t> rounded_elements;
  for (int64_t i = 0; i < result.size(); ++i) {
    const Bounded x = source.number(i);
    Bounded y = converted(arithmetic, x);
    y.may_flush_to_zero |= !source.flushed(x).empty();
    result.set(i, y);
    if (x.is_point() && y.low != y.high && !y.may_flush_to_zero) rounded_elements.push_back(i);
    if (!source.has_stated_overflow() && std::isfinite(x.value) &&
        std::fabs(x.value) > arithmetic.format().largest())
      result.set_rule(i, kOverflows);
  }
  if (!rounded_elements.empty() && !arithmetic.truncates() && source.type() != string)
    expect_nearest(node, result.nominal(), std::move(rounded_elements));
  return result;
}

Expected copy_of(const Expected& input) {
  Expected result(input.type(), input.shape());
  for (int64_t i = 0; i < result.size(); ++i) result.copy(i, input, i);
  return result;
}

Expected cast_elements(const Node& node, const Expected& input, ElementType type) {
  const auto allowed = node.schema().constraint("T2")->types();
  require(std::ranges::count(allowed, type, &CellType::element) > 0, "version {} cannot cast to {}",
          node.version(), type);
  check_saturate_applies(node, type);
  const Source source(node, input, type);
  if (is_narrow_float(type)) return to_narrow_floats(node, source, type);
  if (type == input.type()) return copy_of(input);
  if (type == string) return write_numerals(node, input);
  if (type == boolean) return to_bool(source);
  return is_float(type) ? to_floats(node, source, type) : to_integers(source, type);
}

Expected cast_to(const Node& node, const Expected& input, ElementType type) {
  Expected result = cast_elements(node, input, type);
  // The range of the source type is no expectation.
  for (int64_t i = 0; i < input.size(); ++i) {
    if (input.bound(i) != nullptr && input.bound(i)->is_open()) result.leave_open(i);
  }
  return result;
}

Outputs cast(const Node& node, const Inputs& in) {
  return {cast_to(node, in.tensor(0), node.type_attr("to"))};
}

Outputs cast_like(const Node& node, const Inputs& in) {
  return {cast_to(node, in.tensor(0), in.tensor(1).type())};
}

// Arithmetic fixes neither the sign of a zero nor the payload of a NaN.
bool has_known_bits(const Expected& tensor, int64_t i) {
  if (!tensor.is_exact(i)) return false;
  return tensor.bound(i) == nullptr || !is_float(tensor.type()) || std::fabs(tensor.nominal().real(i)) > 0;
}

std::string hexadecimal(std::string_view raw) {
  std::string text = "the bytes";
  for (const unsigned char byte : raw) text += fmt::format(" {:02x}", byte);
  return text;
}

// Elements are compared with any NaN matching any other, which is too little here.
void expect_same_bits(const Node& node, const Expected& result) {
  auto inspect = [result](const std::vector<const Tensor*>& outputs) -> std::optional<Objection> {
    for (int64_t i = 0; i < result.size(); ++i) {
      if (!result.is_exact(i) || outputs[0]->raw(i) == result.nominal().raw(i)) continue;
      return objection_to_element(
          *outputs[0], i,
          fmt::format("{}, not {}", hexadecimal(result.nominal().raw(i)), hexadecimal(outputs[0]->raw(i))),
          kKeepsBits);
    }
    return std::nullopt;
  };
  node.check_outputs({.inspect = std::move(inspect), .conclusive = false});
}

Outputs bit_cast(const Node& node, const Inputs& in) {
  const Expected& input = in.tensor(0);
  const ElementType type = node.type_attr("to");
  require(bits_of(type) == bits_of(input.type()), "{} and {} differ in width", input.type(), type);
  Expected result(type, input.shape());
  for (int64_t i = 0; i < result.size(); ++i) {
    const std::string_view raw = input.nominal().raw(i);
    const bool is_bad_bool = type == boolean && static_cast<unsigned char>(raw[0]) > 1;
    if (is_bad_bool) node.mark_unfair("a bool has no other bit pattern than 0 and 1");
    result.set_raw(i, is_bad_bool ? "\1" : raw);
    if (is_bad_bool || !has_known_bits(input, i)) result.leave_open(i);
  }
  if (is_float(type) || is_complex(type)) expect_same_bits(node, result);
  return {result};
}

constexpr Rule kConverts{
    "Cast keeps a value that the target type holds, rounds any other to a neighbour, and overflows to "
    "infinity."};

const DefineOperators kCasts({
    {.name = "Cast",
     .versions = {6, 9, 13, 19, 21, 23, 24, 25},
     .evaluate = cast,
     .shape_rule = {"Cast gives the type that `to` names, in the shape of its input."},
     .value_rule = kConverts},
    {.name = "CastLike",
     .versions = {15, 19, 21, 23, 24, 25},
     .evaluate = cast_like,
     .shape_rule = {"CastLike gives the type of its second input, in the shape of its first."},
     .value_rule = kConverts},
    {.name = "BitCast",
     .versions = {26},
     .evaluate = bit_cast,
     .shape_rule = {"BitCast gives the type that `to` names, in the shape of its input."},
     .value_rule = kKeepsBits},
});

}  // namespace
}  // namespace opcert
