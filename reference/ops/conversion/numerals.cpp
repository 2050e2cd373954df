#include "reference/ops/conversion/numerals.h"

#include <array>
#include <charconv>

#include "reference/ops/common/objection.h"

namespace opcert {
namespace {

constexpr Rule kDenotes{
    "Cast to string writes a numeral for the value: exactly for an integer, and to its last digit for a "
    "float."};
constexpr Rule kEnoughDigits{
    "Cast to string keeps six significant digits of a float, or enough to read the same value back.",
    Standing::convention};

// A unit in the sixth significant digit is at most this share of a number.
constexpr Real kSixDigits = 1e-5L;

bool equals_in_any_case(std::string_view text, std::string_view lower) {
  return std::ranges::equal(text, lower, [](char a, char b) { return a == b || a == b - 'a' + 'A'; });
}

// Removes the first character if it is one of these.
bool take(std::string_view& text, std::string_view characters) {
  const bool found = !text.empty() && characters.find(text[0]) != std::string_view::npos;
  if (found) text.remove_prefix(1);
  return found;
}

int64_t take_digits(std::string_view& text) {
  int64_t count = 0;
  while (take(text, "0123456789")) ++count;
  return count;
}

std::optional<Numeral> read_unsigned(std::string_view text) {
  if (equals_in_any_case(text, "inf")) return Numeral{kInfinity};
  if (equals_in_any_case(text, "nan")) return Numeral{kNaN};
  std::string_view rest = text;
  const int64_t whole_digits = take_digits(rest);
  const bool is_integer = rest.empty();
  const int64_t decimals = take(rest, ".") ? take_digits(rest) : 0;
  int exponent = 0;
  if (take(rest, "eE")) {
    take(rest, "+");
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), exponent);
    if (error != std::errc()) return std::nullopt;
    rest.remove_prefix(end - rest.data());
  }
  if (whole_digits + decimals == 0 || !rest.empty()) return std::nullopt;
  Real value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return Numeral{value, std::pow(10.0L, static_cast<Real>(exponent - decimals)), is_integer};
}

std::string plain_numeral(ElementType type, Real value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-INF" : "INF";
  if (!is_float(type)) return fmt::format("{}", static_cast<Integer>(value));
  // The smallest double has 324 decimals.
  std::array<char, 400> text{};
  const auto shortest = [&](auto number) {
    return std::string(
        text.data(),
        std::to_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed).ptr);
  };
  return type == ElementType::float64 ? shortest(static_cast<double>(value))
                                      : shortest(static_cast<float>(value));
}

// Null if `text` will do for a number in the range.
const Rule* rule_broken_by(std::string_view text, ElementType type, const Bounded& range) {
  std::optional<Numeral> numeral = read_numeral(text);
  if (type == ElementType::boolean && equals_in_any_case(text, "true")) numeral = Numeral{1};
  if (type == ElementType::boolean && equals_in_any_case(text, "false")) numeral = Numeral{0};
  if (!numeral) return &kDenotes;
  const Real value = numeral->value;
  if (std::isnan(value)) return range.may_be_nan ? nullptr : &kDenotes;
  if (range.includes(value)) return nullptr;
  if (!is_float(type) || !range.has_numbers()) return &kDenotes;
  const Real nearest = std::clamp(value, range.low, range.high);
  if (std::isinf(value) || std::isinf(nearest)) return &kDenotes;
  const Real error = std::fabs(value - nearest);
  if (range.includes(float_format(type).round(value)) || error <= kSixDigits * std::fabs(nearest))
    return nullptr;
  return error < numeral->last_place ? &kEnoughDigits : &kDenotes;
}

std::optional<Objection> inspect_numerals(const Tensor& texts, ElementType type,
                                          const std::vector<Bounded>& ranges) {
  std::optional<Objection> first;
  for (int64_t i = 0; i < texts.size(); ++i) {
    const Rule* rule = rule_broken_by(texts.raw(i), type, ranges[i]);
    if (rule == nullptr || (first && rule == first->rule)) continue;
    first = objection_to_element(texts, i, "a numeral for " + number_text(type, ranges[i].value), *rule);
    if (rule == &kDenotes) break;
  }
  return first;
}

}  // namespace

std::optional<Numeral> read_numeral(std::string_view text) {
  const bool negative = text.starts_with('-');
  take(text, "+-");
  std::optional<Numeral> numeral = read_unsigned(text);
  if (numeral && negative) numeral->value = -numeral->value;
  return numeral;
}

Expected write_numerals(const Node& node, const Expected& numbers) {
  const ElementType type = numbers.type();
  std::vector<Bounded> ranges = numbers.numbers();
  Expected texts(ElementType::string, numbers.shape());
  for (int64_t i = 0; i < texts.size(); ++i) {
    texts.set_raw(i, plain_numeral(type, numbers.nominal().real(i)));
    texts.leave_open(i);
    if (is_float(type) && !node.arithmetic(type).flushed(ranges[i]).empty())
      ranges[i].include(Bounded::exactly(0));
  }
  const bool conclusive = std::ranges::none_of(ranges, &Bounded::is_open);
  node.check_outputs({.inspect =
                          [type, ranges = std::move(ranges)](const std::vector<const Tensor*>& outputs) {
                            return inspect_numerals(*outputs[0], type, ranges);
                          },
                      .conclusive = conclusive});
  return texts;
}

}  // namespace opcert
