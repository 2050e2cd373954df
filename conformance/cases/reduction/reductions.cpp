#include <algorithm>
#include <bit>
#include <cmath>

#include "conformance/cases/common/reduction_operands.h"

// The Reduce operators, ArgMax, ArgMin, TopK, CumSum and CumProd.
namespace opcert::reduction {
namespace {

using Data = Tensor (*)(Draft&, const Shape&, int64_t count);

Tensor plain_addends(Draft& draft, const Shape& shape, int64_t count) {
  return addends(draft, "data", shape, {count});
}
Tensor squared_addends(Draft& draft, const Shape& shape, int64_t count) {
  return addends(draft, "data", shape, {count, 2});
}
Tensor norm_addends(Draft& draft, const Shape& shape, int64_t count) {
  return few_addends(draft, shape, {count, 2});
}

Tensor mean_addends(Draft& draft, const Shape& shape, int64_t count) {
  const bool divides_exactly = std::has_single_bit(static_cast<uint64_t>(count));
  return divides_exactly ? addends(draft, "data", shape, {count}) : few_addends(draft, shape, {count});
}

Tensor positive_addends(Draft& draft, const Shape& shape, int64_t count) {
  Tensor tensor = addends(draft, "data", shape, {count});
  if (draft.is(Theme::special) && is_float(draft.type()) && draft.one_in("negative sums", 2)) return tensor;
  for (int64_t i = 0; i < tensor.size(); ++i) tensor.set_real(i, std::fabs(tensor.real(i)));
  return tensor;
}

Tensor exponents(Draft& draft, const Shape& shape, int64_t count) {
  const ElementType type = draft.type();
  // The wider ranges overflow the exponential in float16, float and double.
  Real reach = draft.pick<Real>("reach", {4, 30, 200, 2000});
  if (is_float(type) && !is_short_sum(type, count))
    reach = std::max<Real>(reach, count * float_format(type).epsilon() * 64);
  const bool is_signed = is_float(type) || is_signed_integer(type);
  const Real centre = !is_signed ? reach : draft.one_in("all negative", 4) ? -2 * reach : 0;
  Tensor tensor = uniform(draft, "data", type, shape, centre - reach, centre + reach);
  if (!draft.is(Theme::special) || !is_float(type)) return tensor;
  if (draft.one_in("masked", 2)) {
    Random random = draft.random("mask");
    for (int64_t i = 0; i < tensor.size(); ++i) {
      if (random.below(count + 1) != 0) tensor.set_real(i, -kInfinity);
    }
  } else {
    sprinkle_specials(draft, "data", tensor, count);
  }
  return tensor;
}

// Under Theme::exact, one axis is long.
Shape operand_shape(Draft& draft, int64_t lowest_rank) {
  if (!draft.is(Theme::exact))
    return draft.shape(lowest_rank, draft.one_in("high rank", 4) || draft.is(Theme::typical) ? 5 : 3);
  Shape shape(draft.between("rank", 1, 3));
  for (int64_t& dim : shape) dim = draft.between("dim", 1, 2);
  const int64_t length = contraction_length(draft);
  shape[draft.between("long axis", 0, std::ssize(shape) - 1)] = length;
  return shape;
}

// Chooses the axes, writes them if they are an attribute, and returns the number of elements that each result
// is reduced from.
int64_t choose_axes(Draft& draft, const Shape& shape, std::vector<Axis>& axes) {
  const int64_t rank = std::ssize(shape);
  const bool noop = draft.optional_flag("noop_with_empty_axes");
  if (rank > 0 && !draft.one_in("no axes", noop ? 2 : 5))
    axes = some_axes(draft, rank, draft.between("axes", 1, rank));
  // Then the result is empty, and not a reduction over nothing.
  if (draft.is(Theme::empty) && rank > 1 && draft.one_in("keeps the empty axis", 2)) {
    axes = some_axes(draft, rank, draft.between("axes", 2, rank));
    std::erase_if(axes, [&](const Axis& axis) { return shape[axis.index] == 0; });
  }
  if (draft.knows("axes")) {
    if (!axes.empty()) draft.attribute("axes", spellings(axes));
    draft.suggest_wrong_value("axes", std::vector{rank});
    draft.suggest_wrong_value("axes", std::vector{-rank - 1});
  }
  if (axes.empty()) return noop ? 1 : element_count(shape);
  int64_t count = 1;
  for (const Axis& axis : axes) count *= shape[axis.index];
  return count;
}

void reduce(Draft& draft, Data data) {
  const Shape shape = operand_shape(draft, draft.is(Theme::empty) && !draft.one_in("vector", 4) ? 2 : 0);
  draft.optional_flag("keepdims");
  std::vector<Axis> axes;
  const int64_t count = choose_axes(draft, shape, axes);
  draft.input(data(draft, shape, count));
  if (draft.knows("axes")) return;
  if (!axes.empty() || gives_input(draft, "axes"))
    draft.setting(Tensor::list(ElementType::int64, spellings(axes)));
  trim_omitted_inputs(draft);
}

// An axis that is empty has nothing to select, so the emptiness moves to another one.
int64_t nonempty_axis(Draft& draft, Shape& shape) {
  const int64_t axis = axis_attribute(draft, std::ssize(shape));
  if (shape[axis] == 0) std::swap(shape[axis], shape[(axis + 1) % shape.size()]);
  return axis;
}

void arg_extreme(Draft& draft) {
  Shape shape = operand_shape(draft, draft.is(Theme::empty) ? 2 : 1);
  const int64_t axis = nonempty_axis(draft, shape);
  // Version 11 alone forbids an empty input.
  if (draft.version() == 11) std::ranges::replace(shape, 0, 1);
  draft.optional_flag("keepdims");
  draft.optional_flag("select_last_index");
  draft.input(contestants(draft, shape, shape[axis]));
}

void top_k(Draft& draft) {
  Shape shape = operand_shape(draft, draft.is(Theme::empty) || draft.is(Theme::large) ? 2 : 1);
  const int64_t axis = nonempty_axis(draft, shape);
  if (draft.is(Theme::large)) shape[(axis + 1) % shape.size()] = shape[(axis + 1) % shape.size()] / 3 + 1;
  // Kernels choose among a scan, a heap and a sort by k.
  const int64_t some = draft.between("k", 1, shape[axis]);
  const int64_t k =
      draft.pick<int64_t>("kind of k", {some, 1, shape[axis], std::min<int64_t>(some, 3), some});
  draft.optional_flag("largest");
  draft.optional_flag("sorted");
  draft.input(contestants(draft, shape, shape[axis]));
  if (draft.knows("k")) {
    draft.attribute("k", k);
    draft.suggest_wrong_value("k", shape[axis] + 1);
  } else {
    draft.setting(Tensor::list(ElementType::int64, {k}));
  }
  draft.output();
}

void cumulative(Draft& draft, Data data) {
  const Shape shape = operand_shape(draft, 1);
  const Axis axis = any_axis(draft, std::ssize(shape));
  draft.optional_flag("exclusive");
  draft.optional_flag("reverse");
  draft.input(data(draft, shape, shape[axis.index]));
  draft.setting(Tensor::scalar(draft.type_for("T2"), axis.spelled));
}

Generator reduction(std::string_view name, Data data) {
  return {.name = name, .themes = kFullThemes, .weight = 2, .generate = [data](Draft& draft) {
            reduce(draft, data);
          }};
}

const DefineGenerators kReductionGenerators({
    reduction("ReduceSum", plain_addends),
    reduction("ReduceMean", mean_addends),
    reduction("ReduceProd", factors),
    reduction("ReduceMax", contestants),
    reduction("ReduceMin", contestants),
    reduction("ReduceL1", plain_addends),
    reduction("ReduceL2", norm_addends),
    reduction("ReduceSumSquare", squared_addends),
    reduction("ReduceLogSum", positive_addends),
    reduction("ReduceLogSumExp", exponents),
    {.name = "ArgMax", .themes = kFullThemes, .weight = 2, .generate = arg_extreme},
    {.name = "ArgMin", .themes = kFullThemes, .weight = 2, .generate = arg_extreme},
    {.name = "TopK", .themes = kFullThemes, .weight = 3, .generate = top_k},
    {.name = "CumSum",
     .themes = kFullThemes,
     .weight = 2,
     .generate = [](Draft& draft) { cumulative(draft, plain_addends); }},
    {.name = "CumProd",
     .themes = kFullThemes,
     .weight = 2,
     .generate = [](Draft& draft) { cumulative(draft, factors); }},
});

}  // namespace
}  // namespace opcert::reduction
