#include <cmath>

#include "conformance/cases/common/reduction_operands.h"

// MatMul, Gemm, MatMulInteger and QLinearMatMul.
namespace opcert::linear_algebra {
namespace {

using enum ElementType;
using reduction::addends;

struct Sizes {
  int64_t rows;
  int64_t depth;
  int64_t columns;
};

Sizes matrix_sizes(Draft& draft) {
  if (draft.is(Theme::large)) {
    // Kernels cut each of the three into blocks.
    return draft.pick<Sizes>("sizes", {{67, 70, 75}, {9, 1100, 21}, {131, 10, 150}, {1, 300, 270}});
  }
  if (draft.is(Theme::typical))
    return {draft.pick("rows", {1, 4, 8}), draft.pick("depth", {16, 8, 32}),
            draft.pick("columns", {8, 16, 4})};
  Sizes sizes{draft.between("rows", 1, 4), contraction_length(draft), draft.between("columns", 1, 5)};
  if (sizes.depth > 100) sizes = {(sizes.rows + 1) / 2, sizes.depth, (sizes.columns + 1) / 2};
  int64_t& outer = draft.one_in("rows are special", 2) ? sizes.rows : sizes.columns;
  if (draft.is(Theme::tails) && sizes.depth <= 6) outer = draft.tail_length();
  if (draft.is(Theme::empty) && sizes.depth > 0) outer = 0;
  return sizes;
}

struct Shapes {
  Shape a;
  Shape b;
  int64_t depth;
};

Shapes matmul_shapes(Draft& draft) {
  Sizes sizes = matrix_sizes(draft);
  const int64_t work = sizes.rows * sizes.depth * sizes.columns;
  Shape batches(work > 2000 ? 0 : draft.between("batch axes", 0, work > 200 ? 1 : 3));
  for (int64_t& dim : batches) dim = draft.between("batch", 1, batches.size() > 2 ? 2 : 3);
  if (draft.is(Theme::empty) && !batches.empty() && draft.one_in("empty batch", 3)) {
    batches.back() = 0;
    sizes = {sizes.rows + 1, sizes.depth + 1, sizes.columns + 1};
  }
  Shapes shapes{shape_broadcastable_to(draft, batches), shape_broadcastable_to(draft, batches), sizes.depth};
  shapes.a.insert(shapes.a.end(), {sizes.rows, sizes.depth});
  shapes.b.insert(shapes.b.end(), {sizes.depth, sizes.columns});
  if (draft.is(Theme::large)) return shapes;
  if (draft.one_in("A is a vector", 6)) shapes.a = {sizes.depth};
  if (draft.one_in("B is a vector", 6)) shapes.b = {sizes.depth};
  return shapes;
}

void matmul(Draft& draft) {
  const Shapes shapes = matmul_shapes(draft);
  draft.input(addends(draft, "A", shapes.a, {shapes.depth, 2}));
  draft.input(addends(draft, "B", shapes.b, {shapes.depth, 2}));
}

Shape maybe_transposed(Draft& draft, const std::string& attribute, int64_t rows, int64_t columns) {
  // Any value but 0 transposes.
  const bool transposed = draft.optional_attribute<int64_t>(attribute, {1, 0, 1, 1, 2}) != 0;
  return transposed ? Shape{columns, rows} : Shape{rows, columns};
}

void gemm(Draft& draft) {
  const auto [rows, depth, columns] = matrix_sizes(draft);
  // The extra terms leave room for the multipliers and for C.
  reduction::Terms terms{depth + 2, 2};
  std::vector<float> multipliers{1, 2, 0.5F, -1, 0.35F, -1.7F};
  if (!is_float(draft.type())) {
    terms.count *= 4;
    multipliers = {1, 2, 3, is_signed_integer(draft.type()) ? -1.0F : 1.0F};
  } else if (draft.is(Theme::exact) || !reduction::is_short_sum(draft.type(), terms.count + 2)) {
    terms.count += 8;
    multipliers = {1, 2, 0.5F, -1};
  }
  if (draft.one_in("zero multipliers", 4)) multipliers.push_back(0);
  draft.optional_attribute("alpha", multipliers);
  draft.optional_attribute("beta", multipliers);
  draft.input(addends(draft, "A", maybe_transposed(draft, "transA", rows, depth), terms));
  draft.input(addends(draft, "B", maybe_transposed(draft, "transB", depth, columns), terms));
  if (draft.version() < 11 || gives_input(draft, "C")) {
    const Shape shape =
        draft.pick<Shape>("C", {{columns}, {rows, columns}, {rows, 1}, {1, columns}, {}, {1}, {1, 1}});
    draft.input(addends(draft, "C", shape, terms));
  }
  trim_omitted_inputs(draft);
}

// The cell fixes one constraint. The others are mostly the types that every quantizing port has.
ElementType quantized_type(Draft& draft, const std::string& constraint) {
  if (draft.schema().cell_constraint()->name == constraint) return draft.type();
  return draft.one_in(constraint + " is any type", 5) ? draft.type_for(constraint)
                                                      : draft.pick(constraint + " integer", {uint8, int8});
}

// Every value of an integer type; under Theme::special mostly its ends, where 16-bit partial sums saturate.
Tensor quantized_data(Draft& draft, std::string_view label, ElementType type, const Shape& shape) {
  if (is_float(type)) return uniform(draft, label, type, shape, -128, 128);
  if (draft.is(Theme::exact)) return draft.filled(label, type, shape, Fill::small_whole);
  Tensor tensor = uniform(draft, label, type, shape, lowest_of(type), highest_of(type) + 1);
  Random random = draft.random(std::string(label) + " ends");
  for (int64_t i = 0; i < tensor.size() && draft.is(Theme::special); ++i) {
    if (random.below(4) != 0)
      tensor.set_integer(i, random.below(2) == 0 ? lowest_of(type) : highest_of(type));
  }
  return tensor;
}

Tensor zero_points(Draft& draft, std::string_view label, ElementType type, const Shape& shape) {
  if (is_float(type) || draft.one_in(std::string(label) + " is zero", 5)) return {type, shape};
  return quantized_data(draft, label, type, shape);
}

// Per tensor, or one for each index of the operand but those along the contracted axis.
Shape parameter_shape(Draft& draft, std::string_view label, Shape operand, int64_t contracted_from_back) {
  if (operand.size() == 1 || !draft.one_in(label, contracted_from_back == 1 ? 5 : 2))
    return draft.one_in(std::string(label) + " has rank 1", 4) ? Shape{1} : Shape{};
  operand[operand.size() - contracted_from_back] = 1;
  return operand.size() == 2 ? Shape{element_count(operand)} : operand;
}

void matmul_integer(Draft& draft) {
  const Shapes shapes = matmul_shapes(draft);
  const ElementType b_type = quantized_type(draft, "T2");
  draft.input(quantized_data(draft, "A", draft.type(), shapes.a));
  draft.input(quantized_data(draft, "B", b_type, shapes.b));
  if (gives_input(draft, "a_zero_point"))
    draft.setting(
        zero_points(draft, "a_zero_point", draft.type(), parameter_shape(draft, "per row", shapes.a, 1)));
  if (gives_input(draft, "b_zero_point"))
    draft.setting(
        zero_points(draft, "b_zero_point", b_type, parameter_shape(draft, "per column", shapes.b, 2)));
  trim_omitted_inputs(draft);
}

// Within a factor of two of `usual`. Under Theme::exact they are powers of two, which makes ties.
Tensor scales(Draft& draft, std::string_view label, ElementType type, const Shape& shape, Real usual) {
  Tensor tensor = uniform(draft, label, type, shape, usual / 2, usual * 2);
  for (int64_t i = 0; i < tensor.size() && draft.is(Theme::exact); ++i)
    tensor.set_real(i, power_of_two(std::ilogb(tensor.real(i))));
  return tensor;
}

void quantized_operand(Draft& draft, const std::string& name, ElementType type, const Shape& shape,
                       const Shape& parameters, ElementType scale_type) {
  draft.input(quantized_data(draft, name, type, shape));
  draft.setting(scales(draft, name + "_scale", scale_type, parameters, 0.125L));
  draft.setting(zero_points(draft, name + "_zero_point", type, parameters));
}

void qlinear_matmul(Draft& draft) {
  const Shapes shapes = matmul_shapes(draft);
  ElementType scale_type = float32;
  if (draft.version() >= 21)
    scale_type = draft.schema().cell_constraint()->name == "TS" ? draft.type() : draft.type_for("TS");
  const ElementType a_type = quantized_type(draft, "T1");
  const ElementType b_type = quantized_type(draft, "T2");
  const ElementType y_type = draft.one_in("y has its own type", 2) ? quantized_type(draft, "T3") : a_type;
  quantized_operand(draft, "a", a_type, shapes.a, parameter_shape(draft, "per row", shapes.a, 1), scale_type);
  quantized_operand(draft, "b", b_type, shapes.b, parameter_shape(draft, "per column", shapes.b, 2),
                    scale_type);
  // So that most results lie inside the output's range, and some beyond it.
  const Real usual = draft.is(Theme::exact) ? 1 / 16.0L : 2 + shapes.depth / 3.0L;
  const Shape single = draft.one_in("y_scale has rank 1", 4) ? Shape{1} : Shape{};
  draft.setting(scales(draft, "y_scale", scale_type, single, usual));
  draft.setting(zero_points(draft, "y_zero_point", y_type, single));
}

const DefineGenerators kProductGenerators({
    {.name = "MatMul", .themes = kFullThemes, .weight = 4, .generate = matmul},
    {.name = "Gemm", .themes = kFullThemes, .weight = 4, .generate = gemm},
    {.name = "MatMulInteger", .themes = kFullThemes, .weight = 4, .generate = matmul_integer},
    {.name = "QLinearMatMul", .themes = kFullThemes, .weight = 4, .generate = qlinear_matmul},
});

}  // namespace
}  // namespace opcert::linear_algebra
