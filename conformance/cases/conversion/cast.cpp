#include <algorithm>
#include <array>
#include <cmath>

#include "conformance/cases/conversion/ties.h"
#include "conformance/cases/draft.h"
#include "reference/values/errors.h"

// Cast, CastLike and BitCast.
namespace opcert {
namespace {

using enum ElementType;

bool is_float8(ElementType type) { return is_float(type) && bits_of(type) == 8; }

Real largest_of(ElementType type) {
  return is_float(type) ? float_format(type).largest() : static_cast<Real>(highest_of(type));
}

// Stores the nearest value that the tensor's type has, or one of that value's neighbours.
void store_near(Tensor& tensor, int64_t i, Real value, int64_t steps) {
  if (is_float(tensor.type())) {
    const FloatFormat& format = float_format(tensor.type());
    tensor.set_real(
        i, std::isinf(format.round(value)) ? value : format.round(value) + steps * format.ulp(value));
  } else {
    if (!is_signed_integer(tensor.type())) value = std::fabs(value);
    tensor.set_real(
        i, std::clamp<Real>(std::trunc(value) + steps, lowest_of(tensor.type()), highest_of(tensor.type())));
  }
}

// A value just beside a tie lands on it if a port rounds twice.
void move_to_ties(Tensor& tensor, ElementType target, Random& random) {
  for (int64_t i = 0; i < tensor.size(); ++i) {
    if (random.below(3) == 0) continue;
    const Real value = float_or_tie(target, largest_of(tensor.type()), random);
    store_near(tensor, i, value, random.between(-1, 1));
  }
}

// What does not fit is undefined, so it is replaced: by whole numbers, the extreme ones too, and by
// fractions.
void move_into_range(Tensor& tensor, ElementType target, bool fractions, Random& random) {
  const FloatFormat& format = float_format(tensor.type());
  const auto lowest = static_cast<Real>(lowest_of(target));
  const auto highest = static_cast<Real>(highest_of(target));
  const uint64_t seed = random.next();
  const Fill fill = random.below(2) == 0 ? Fill::wide : Fill::special;
  const Tensor whole = make_tensor(target, tensor.shape(), fill, seed);
  const auto fits = [&](int64_t i) { return lowest <= tensor.real(i) && tensor.real(i) <= highest; };
  for (int64_t i = 0; i < tensor.size(); ++i) {
    if (!fits(i) || random.below(2) == 0)
      tensor.set_real(i, format.round(whole.real(i) + (fractions ? random.between(-3, 3) / 4.0L : 0),
                                      Rounding::toward_zero));
    if (!fractions) tensor.set_real(i, std::trunc(tensor.real(i)));
    if (!fits(i)) tensor.set_real(i, 1);
  }
}

Tensor numbers_for(Draft& draft, ElementType type, ElementType target, const Shape& shape) {
  const bool sweeps = draft.is(Theme::sweep) || (draft.is(Theme::special) && bits_of(type) <= 8);
  const Fill fill = sweeps ? Fill::every_pattern
                    : draft.is(Theme::special)
                        ? Fill::special
                        : draft.pick("data", {Fill::ordinary, Fill::wide, Fill::few_special});
  Tensor tensor = draft.filled("input", type, shape, fill);
  Random random = draft.random("edges");
  if (is_float(type) && is_integer(target))
    move_into_range(tensor, target, draft.one_in("fractions", 2), random);
  if (is_float(target) && type != boolean && !sweeps) move_to_ties(tensor, target, random);
  // Negative values have no float8e8m0.
  for (int64_t i = 0; target == float8e8m0 && i < tensor.size(); ++i) {
    if (std::signbit(tensor.real(i))) store_near(tensor, i, std::min(-tensor.real(i), largest_of(type)), 0);
  }
  return tensor;
}

std::string float_numeral(double value, Random& random) {
  if (std::isnan(value)) return std::array{"NaN", "nan", "NAN"}[random.below(3)];
  if (std::isinf(value) && value < 0) return std::array{"-INF", "-inf", "-Inf"}[random.below(3)];
  if (std::isinf(value)) return std::array{"INF", "+INF", "inf", "+iNf"}[random.below(4)];
  // Parsers report a subnormal or an overflowing double as an error.
  if (value != 0 && (std::fabs(value) < 1e-300 || std::fabs(value) > 1e300))
    value = std::copysign(1e300, value);
  constexpr std::array kForms{"{}", "{}", "{:e}", "{:.2E}", "{:.3f}", "{:.0f}"};
  return fmt::format(fmt::runtime(kForms[random.below(std::fabs(value) < 1e30 ? kForms.size() : 4)]), value);
}

Tensor numerals_for(Draft& draft, ElementType target, const Shape& shape) {
  if (target == string) return draft.distinct(shape);
  const Tensor numbers = numbers_for(draft, is_float(target) ? float64 : target, target, shape);
  Tensor texts(string, shape);
  Random random = draft.random("notation");
  for (int64_t i = 0; i < texts.size(); ++i)
    texts.set_raw(i, is_float(target) ? float_numeral(static_cast<double>(numbers.real(i)), random)
                                      : fmt::format("{}", numbers.integer(i)));
  return texts;
}

// A target type, with the attributes that choose a column of its table.
struct Target {
  ElementType type;
  bool saturates = true;
  std::string round_mode = "up";
};

std::vector<Target> targets_of(const Draft& draft) {
  std::vector<Target> targets;
  for (const CellType& cell : draft.schema().constraint("T2")->types()) {
    const ElementType type = cell.element;
    // There are few sweeps, and only a narrow float rounds a 16-bit value in ways that samples could miss.
    if (draft.is(Theme::sweep) && (!is_float(type) || bits_of(type) > 16 || type == draft.type())) continue;
    targets.push_back({type});
    if (is_float8(type)) targets.push_back({type, false});
    if (type != float8e8m0) continue;
    for (const char* mode : {"down", "nearest"})
      targets.insert(targets.end(), {{type, true, mode}, {type, false, mode}});
  }
  if (targets.empty()) targets.push_back({float32});
  return targets;
}

// Tails and empty axes are not themes of their own, since each theme has to meet every target.
Shape cast_shape(Draft& draft, bool has_text) {
  if (draft.is(Theme::special)) return {bits_of(draft.type()) == 8 ? 257 : 131};
  if (draft.is(Theme::large) && has_text) return {5000};
  Shape shape = draft.shape(0, 3);
  if (!draft.is(Theme::basic) || shape.empty()) return shape;
  if (shape.size() == 1) shape[0] = draft.tail_length();
  if (draft.one_in("empty", 12)) shape[0] = 0;
  return shape;
}

// Gives the input and the attributes that both operators have. Returns the target type.
ElementType cast_input(Draft& draft) {
  const auto [target, saturates, round_mode] = draft.pick("target", targets_of(draft));
  if (is_float8(target)) draft.attribute_or_default("saturate", int64_t{saturates});
  if (target == float8e8m0) draft.attribute_or_default("round_mode", round_mode);
  if (!is_float8(target) && draft.is(Theme::basic) && draft.one_in("unused saturate", 8))
    draft.optional_flag("saturate");
  const Shape shape = cast_shape(draft, draft.type() == string || target == string);
  draft.input(draft.type() == string ? numerals_for(draft, target, shape)
                                     : numbers_for(draft, draft.type(), target, shape));
  return target;
}

void cast(Draft& draft) {
  draft.attribute("to", static_cast<int64_t>(cast_input(draft)));
  draft.suggest_wrong_value("to", static_cast<int64_t>(complex64));
}

void cast_like(Draft& draft) {
  const ElementType target = cast_input(draft);
  const Shape shape = draft.pick<Shape>("shape of the other", {{}, {0}, {1}, {2, 3}});
  draft.input(draft.filled("target_type", target, shape, Fill::counting));
}

void bit_cast(Draft& draft) {
  std::vector<ElementType> targets;
  for (const CellType& type : draft.schema().constraint("T2")->types()) {
    if (bits_of(type.element) == bits_of(draft.type())) targets.push_back(type.element);
  }
  const ElementType target = draft.pick("to", targets);
  draft.attribute("to", static_cast<int64_t>(target));
  const Shape shape = draft.shape(0, 4);
  const ElementType pattern =
      draft.type() == boolean || target == boolean ? boolean : draft.pick("bits of", {draft.type(), target});
  Tensor bits = draft.distinct(pattern, shape);
  // A port that moves floats through registers or conversions loses the payloads of NaNs.
  Random random = draft.random("payloads");
  for (int64_t i = 0; is_float(pattern) && bits_of(pattern) >= 16 && i < bits.size(); ++i) {
    const uint64_t fraction = (uint64_t{1} << float_format(pattern).fraction_bits()) - 1;
    const uint64_t sign = uint64_t{1} << (bits_of(pattern) - 1);
    if (random.below(4) == 0) bits.set_bits(i, ~(random.next() & (sign | fraction)));
  }
  draft.input(Tensor::unpack(draft.type(), shape, bits.pack()));
}

// There are up to 33 targets, and a series of that many cases meets each.
const DefineGenerators kCasts({
    {.name = "Cast", .themes = {Theme::special, Theme::large, Theme::sweep}, .weight = 6, .generate = cast},
    {.name = "CastLike", .themes = {Theme::special, Theme::sweep}, .weight = 3, .generate = cast_like},
    {.name = "BitCast", .themes = kCoreThemes, .generate = bit_cast},
});

}  // namespace
}  // namespace opcert
