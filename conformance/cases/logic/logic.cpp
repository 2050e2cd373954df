#include "conformance/cases/common/broadcasting.h"
#include "conformance/cases/common/elementwise_operands.h"
#include "conformance/cases/common/strategies.h"

namespace opcert {
namespace {

void comparison(Draft& draft) {
  const auto [a_shape, b_shape] = broadcast_pair(draft);
  for (const Tensor& operand : close_operands(draft, {a_shape, b_shape})) draft.input(operand);
}

Tensor any_bits(Draft& draft, std::string_view label, const Shape& shape) {
  return draft.varied(label, draft.type(), shape);
}

void two_bit_patterns(Draft& draft) {
  const auto [a_shape, b_shape] = broadcast_pair(draft);
  draft.input(any_bits(draft, "A", a_shape));
  draft.input(any_bits(draft, "B", b_shape));
}

void one_bit_pattern(Draft& draft) { draft.input(any_bits(draft, "X", draft.shape(0, 4))); }

void bit_shift(Draft& draft) {
  draft.attribute("direction", draft.pick<std::string>("direction", {"LEFT", "RIGHT"}));
  draft.suggest_wrong_value("direction", std::string("left"));
  const auto [x_shape, y_shape] = broadcast_pair(draft);
  draft.input(any_bits(draft, "X", x_shape));
  draft.setting(uniform(draft, "Y", draft.type(), y_shape, 0, bits_of(draft.type())));
}

// Bit patterns near the top of the range, where infinities and NaNs of every payload lie.
Tensor near_the_top(Draft& draft, const Shape& shape) {
  const int bits = bits_of(draft.type());
  const int fraction_bits = float_format(draft.type()).fraction_bits();
  const uint64_t sign = uint64_t{1} << (bits - 1);
  const uint64_t top_exponent = sign - (uint64_t{1} << fraction_bits);
  Tensor tensor = draft.filled("X", draft.type(), shape, Fill::special);
  Random random = draft.random("patterns");
  for (int64_t i = 0; i < tensor.size(); ++i) {
    const uint64_t kind = random.below(4);
    if (kind >= 2) continue;
    const uint64_t payload = kind == 0 ? 0 : uint64_t{1} << random.below(fraction_bits);
    tensor.set_bits(i, random.below(2) * sign | top_exponent | payload);
  }
  return tensor;
}

void classification(Draft& draft) {
  draft.optional_flag("detect_negative");
  draft.optional_flag("detect_positive");
  if (draft.is(Theme::special) && bits_of(draft.type()) == 8) {
    draft.input(draft.filled("X", draft.type(), {256}, Fill::every_pattern));
    return;
  }
  const Shape shape = draft.shape(0, 4);
  draft.input(draft.is(Theme::sweep) ? draft.numbers("X", shape) : near_the_top(draft, shape));
}

void where(Draft& draft) {
  const Shape full = draft.shape(0, 4);
  const Shape condition_shape = shape_broadcastable_to(draft, full);
  draft.input(draft.filled("condition", ElementType::boolean, condition_shape, Fill::ordinary));
  for (const std::string_view label : {"X", "Y"}) {
    const Shape shape = shape_broadcastable_to(draft, full);
    draft.input(any_bits(draft, label, shape));
  }
}

Generator logic(std::string_view name, void (*generate)(Draft&), int weight,
                std::initializer_list<Theme> extra) {
  Generator generator{.name = name,
                      .themes = {Theme::empty, Theme::tails, Theme::large},
                      .weight = weight,
                      .generate = generate};
  generator.themes.insert(generator.themes.end(), extra);
  return generator;
}

const DefineGenerators kLogicGenerators({
    logic("Equal", comparison, 2, {Theme::special}),
    logic("Less", comparison, 2, {Theme::special}),
    logic("Greater", comparison, 2, {Theme::special}),
    logic("GreaterOrEqual", comparison, 2, {Theme::special}),
    logic("LessOrEqual", comparison, 2, {Theme::special}),
    logic("And", two_bit_patterns, 2, {}),
    logic("Or", two_bit_patterns, 2, {}),
    logic("Xor", two_bit_patterns, 2, {}),
    logic("Not", one_bit_pattern, 1, {}),
    logic("BitwiseAnd", two_bit_patterns, 1, {Theme::special}),
    logic("BitwiseOr", two_bit_patterns, 1, {Theme::special}),
    logic("BitwiseXor", two_bit_patterns, 1, {Theme::special}),
    logic("BitwiseNot", one_bit_pattern, 1, {Theme::special}),
    logic("BitShift", bit_shift, 2, {Theme::special}),
    logic("IsNaN", classification, 1, {Theme::special, Theme::sweep}),
    logic("IsInf", classification, 2, {Theme::special, Theme::sweep}),
    logic("Where", where, 2, {Theme::special}),
});

}  // namespace
}  // namespace opcert
