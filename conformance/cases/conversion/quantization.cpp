#include <algorithm>
#include <cmath>

#include "conformance/cases/common/strategies.h"
#include "conformance/cases/conversion/ties.h"

// QuantizeLinear, DequantizeLinear and DynamicQuantizeLinear.
namespace opcert {
namespace {

using enum ElementType;

// The shapes of the data and of its parameters, and how the two are laid over each other.
struct Layout {
  Shape data;
  Shape parameters;
  int64_t axis = 0;
  int64_t block = 0;

  int64_t parameter_at(Index index) const {
    if (parameters.empty()) return 0;
    if (block == 0) return index[axis];
    index[axis] /= block;
    return offset_of(index, parameters);
  }
};

Layout choose_layout(Draft& draft) {
  enum Granularity { per_tensor, per_axis, blocked };
  const int64_t finest = draft.knows("block_size") ? blocked : draft.knows("axis") ? per_axis : per_tensor;
  const int64_t granularity = draft.between("granularity", per_tensor, finest);
  Layout layout{.data = draft.shape(granularity == per_tensor ? 0 : 1, 4)};
  if (granularity != blocked && draft.knows("block_size"))
    draft.attribute_or_default("block_size", int64_t{0});
  if (granularity == per_tensor) {
    if (finest != per_tensor && !layout.data.empty() && draft.one_in("unused axis", 3))
      draft.attribute("axis", any_axis(draft, std::ssize(layout.data)).spelled);
    return layout;
  }
  layout.axis = axis_attribute(draft, std::ssize(layout.data));
  int64_t& length = layout.data[layout.axis];
  layout.parameters = {length};
  if (granularity == per_axis) return layout;
  if (draft.is(Theme::typical)) length *= 8;
  if (length > 0 && length <= 5) length += draft.between("longer", 0, 6);
  layout.block = length > 12 ? draft.pick<int64_t>("long block", {16, 32, 7})
                             : draft.pick<int64_t>("block", {2, 3, 1, 4, 5, 8});
  draft.attribute("block_size", layout.block);
  layout.parameters = layout.data;
  layout.parameters[layout.axis] = (length + layout.block - 1) / layout.block;
  return layout;
}

Tensor scales_for(Draft& draft, ElementType type, const Shape& shape) {
  const bool negatives = draft.is(Theme::special) && draft.one_in("negative scales", 4);
  Random random = draft.random("scales");
  Tensor scales(type, shape);
  for (int64_t i = 0; i < scales.size(); ++i) {
    Real scale = power_of_two(static_cast<int>(random.between(type == int32 ? 0 : -6, 2)));
    if (!draft.is(Theme::exact)) scale *= 1 + random.unit();
    scales.set_real(i, negatives && random.below(2) == 0 ? -scale : scale);
  }
  return scales;
}

Tensor zero_points_for(Draft& draft, ElementType type, const Shape& shape) {
  // That of a float is "usually not used", and that of int32 is "supposed to be 0".
  if (type == int32 || (is_float(type) && !draft.one_in("float zero point", 6))) return {type, shape};
  return draft.filled("zero point", type, shape,
                      is_float(type)
                          ? Fill::small_whole
                          : draft.pick("zero points", {Fill::small_whole, Fill::wide, Fill::special}));
}

// A quotient that is mostly within the range of the type, and under `exact` mostly a tie.
Real quotient_for(ElementType type, Real zero_point, bool aims_at_ties, Random& random) {
  if (is_float(type)) {
    const Real value = float_or_tie(type, kInfinity, random);
    return aims_at_ties ? value : value * (0.75 + random.unit() * 0.75);
  }
  const Real lowest = static_cast<Real>(lowest_of(type)) - zero_point;
  const Real span = static_cast<Real>(highest_of(type) - lowest_of(type));
  // Small quotients keep their fractions in a 16-bit float too.
  const Real quotient = span > 16 && random.below(2) == 0 ? 24 * random.unit() - 12
                                                          : lowest + span * (1.25 * random.unit() - 0.125);
  return aims_at_ties ? std::floor(quotient * 2) / 2 : quotient;
}

Tensor values_to_quantize(Draft& draft, const Layout& layout, const Tensor& scales, const Tensor& zero_points,
                          ElementType precision) {
  if (draft.is(Theme::special) || draft.is(Theme::sweep)) return draft.numbers("x", layout.data);
  Tensor x(draft.type(), layout.data);
  Random random = draft.random("x");
  // Rounding x leaves a quotient beside its tie, by less than a division in float can tell.
  const bool aims_at_ties = draft.is(Theme::exact) || precision == float64;
  for_each_index(layout.data, [&](const Index& index, int64_t offset) {
    const int64_t j = layout.parameter_at(index);
    x.set_real(offset,
               quotient_for(zero_points.type(), zero_points.real(j), aims_at_ties, random) * scales.real(j));
  });
  return x;
}

void quantize_linear(Draft& draft) {
  const bool mixes_types = draft.version() >= 23;
  const ElementType type = draft.type_for(mixes_types ? "T3" : "T2");
  const Layout layout = choose_layout(draft);
  const ElementType scale_type = draft.version() < 19                                 ? float32
                                 : mixes_types && draft.one_in("other scale type", 2) ? draft.type_for("T2")
                                                                                      : draft.type();
  const bool implied = type == uint8 || draft.knows("output_dtype");
  const bool has_zero_point = !implied || !draft.one_in("no zero point", 3);
  const Tensor scales = scales_for(draft, scale_type, layout.parameters);
  const Tensor zero_points =
      has_zero_point ? zero_points_for(draft, type, layout.parameters) : Tensor(type, layout.parameters);

  if (is_float(type) || draft.one_in("unused saturate", 8)) draft.optional_flag("saturate");
  if (draft.knows("output_dtype") && ((!has_zero_point && type != uint8) || draft.one_in("output_dtype", 3)))
    draft.attribute("output_dtype", static_cast<int64_t>(type));
  ElementType precision = undefined;
  if (draft.knows("precision") && draft.one_in("precision", 2)) {
    precision =
        draft.pick("precision type", {float32, float32, float64, float64, float16, bfloat16, undefined});
    draft.attribute("precision", static_cast<int64_t>(precision));
  }
  draft.input(values_to_quantize(draft, layout, scales, zero_points, precision));
  draft.setting(scales);
  has_zero_point ? draft.setting(zero_points) : draft.omit_input();
  trim_omitted_inputs(draft);
}

void dequantize_linear(Draft& draft) {
  const Layout layout = choose_layout(draft);
  const ElementType scale_type = draft.version() < 19 ? float32 : draft.type_for("T2");
  ElementType output_type = scale_type;
  if (draft.knows("output_dtype") && (scale_type == float8e8m0 || draft.one_in("output_dtype", 3))) {
    output_type = draft.type_for("T3");
    draft.attribute("output_dtype", static_cast<int64_t>(output_type));
  }
  // Most of int32 overflows float16 before it is scaled, and could not be judged.
  const bool overflows = draft.type() == int32 && output_type == float16;
  const Fill fill = overflows                  ? Fill::ordinary
                    : draft.is(Theme::sweep)   ? Fill::every_pattern
                    : draft.is(Theme::special) ? Fill::special
                                               : Fill::wide;
  draft.input(draft.filled("x", draft.type(), layout.data, fill));
  draft.setting(scales_for(draft, scale_type, layout.parameters));
  draft.one_in("no zero point", 3) ? draft.omit_input()
                                   : draft.setting(zero_points_for(draft, draft.type(), layout.parameters));
  trim_omitted_inputs(draft);
}

// A range of 255 steps of a power of two, filled with half steps: the scale is exact, and the rest are ties.
Tensor half_steps(Draft& draft, const Shape& shape) {
  const Real step = power_of_two(static_cast<int>(draft.between("step", 0, 6)) - 4);
  const int64_t lowest = -draft.between("half steps below zero", 0, 510);
  Random random = draft.random("x");
  Tensor x(float32, shape);
  for (int64_t i = 0; i < x.size(); ++i)
    x.set_real(i, step / 2 * (lowest + (i == 0 ? 0 : i == x.size() - 1 ? 510 : random.between(0, 510))));
  return x;
}

void dynamic_quantize_linear(Draft& draft) {
  const Shape shape = draft.shape(0, 4);
  if (draft.is(Theme::exact)) {
    draft.input(half_steps(draft, shape));
  } else if (draft.is(Theme::special)) {
    draft.input(draft.filled("x", float32, shape, Fill::wide));
  } else {
    const Real size = draft.pick<Real>("size", {1, 1e-3L, 300});
    const auto [lowest, highest] =
        draft.pick<std::pair<Real, Real>>("range", {{-1, 1}, {1, 3}, {-3, -1}, {-1, 6}});
    draft.input(uniform(draft, "x", float32, shape, lowest * size, highest * size));
  }
  draft.output();
  draft.output();
}

const DefineGenerators kQuantization({
    {.name = "QuantizeLinear",
     .version = 2,
     .themes = {Theme::empty, Theme::tails, Theme::special, Theme::exact, Theme::typical, Theme::large,
                Theme::sweep},
     .weight = 4,
     .generate = quantize_linear},
    {.name = "DequantizeLinear",
     .themes = {Theme::empty, Theme::tails, Theme::special, Theme::exact, Theme::typical, Theme::large,
                Theme::sweep},
     .weight = 2,
     .generate = dequantize_linear},
    {.name = "DynamicQuantizeLinear",
     .themes = {Theme::tails, Theme::special, Theme::exact, Theme::large},
     .weight = 3,
     .generate = dynamic_quantize_linear},
});

}  // namespace
}  // namespace opcert
