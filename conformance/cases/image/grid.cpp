#include <algorithm>

#include "conformance/cases/image/pixels.h"

// GridSample, and AffineGrid, which makes its grids.
namespace opcert {
namespace {

struct GridPlan {
  int64_t batch;
  int64_t channels;
  Shape input;
  Shape output;
};

GridPlan choose_grid_plan(Draft& draft, int64_t rank, bool align_corners) {
  GridPlan plan{draft.between("batch", 1, 2), draft.between("channels", 1, 3), Shape(rank), Shape(rank)};
  for (int64_t axis = 0; axis < rank; ++axis) {
    plan.input[axis] = draft.one_in("one pixel", 12) ? 1 : draft.between("input length", 2, rank > 2 ? 4 : 7);
    plan.output[axis] = draft.between("output length", 1, rank > 2 ? 2 : 4);
    // A power of two of steps from -1 to 1, so that the grid can hit every pixel and every tie.
    if (draft.is(Theme::exact))
      plan.input[axis] = draft.pick<int64_t>("steps", {2, 4}) + (align_corners ? 1 : 0);
    if (draft.is(Theme::typical)) plan.input[axis] = plan.output[axis] = rank > 2 ? 3 : 8;
  }
  if (draft.is(Theme::empty))
    *draft.pick("empty axis", {&plan.batch, &plan.channels, &plan.output.back()}) = 0;
  if (draft.is(Theme::tails)) {
    plan = {1, std::min<int64_t>(plan.channels, 2), plan.input, Shape(rank, 1)};
    const int64_t length = draft.tail_length();
    (draft.one_in("tail of channels", 3) ? plan.channels : plan.output.back()) = length;
  }
  if (draft.is(Theme::special)) plan.input.back() = draft.between("long axis", 8, 40);
  if (draft.is(Theme::large)) {
    plan = {2,
            9,
            {draft.between("height", 20, 28), draft.between("width", 20, 28)},
            {33, draft.between("columns", 34, 40)}};
  }
  return plan;
}

Real grid_value(const Draft& draft, Random& random, int64_t steps, bool reflects) {
  const Real sign = random.sign();
  const Real fraction = random.unit();
  // Quarters of a pixel, to two pixels beyond the border.
  if (draft.is(Theme::exact))
    return sign * random.between(0, 2 * steps + (fraction < 0.3L ? 8 : 0)) / (2 * steps);
  const uint64_t kind = random.below(draft.is(Theme::typical) ? 12 : 20);
  if (kind < 12) return sign * fraction;
  if (kind < 16) return sign * (1 + fraction * 0.6L);
  // Beyond what a 32-bit index holds. Reflecting that far would leave no digits.
  if (draft.is(Theme::special) && !reflects) return sign * (fraction < 0.7L ? 3e9L : 1000);
  if (kind < 18) return kind == 16 ? sign : 0;
  return sign * (1 + 8 * fraction);
}

std::string choose_interpolation(Draft& draft) {
  const bool old = draft.version() < 20;
  for (const char* other : {"linear", "cubic"})
    draft.suggest_wrong_value("mode", std::string(old ? "" : "bi") + other);
  std::string mode = can_be_interpolated(draft.type())
                         ? draft.pick<std::string>("mode", {"linear", "nearest", "cubic"})
                         : "nearest";
  draft.attribute_or_default("mode", old && mode != "nearest" ? "bi" + mode : mode);
  return mode;
}

void grid_sample(Draft& draft) {
  const std::string mode = choose_interpolation(draft);
  const std::string padding = draft.pick<std::string>("padding_mode", {"zeros", "border", "reflection"});
  draft.attribute_or_default("padding_mode", padding);
  const bool align_corners = draft.one_in("align_corners", 2);
  draft.attribute_or_default("align_corners", int64_t{align_corners ? 1 : 0});
  int64_t rank = draft.version() < 20 || draft.is(Theme::large)
                     ? 2
                     : draft.pick<int64_t>("spatial axes", {2, 3, 2, 1, 2, 3, 2, 4});
  // The bound of a longer sum is too loose to judge in the narrowest type.
  if (mode != "nearest" && draft.type() == ElementType::bfloat16)
    rank = std::min<int64_t>(rank, mode == "cubic" ? 2 : 3);
  if (mode == "cubic") rank = std::min<int64_t>(rank, 3);
  const GridPlan plan = choose_grid_plan(draft, rank, align_corners);

  Shape image{plan.batch, plan.channels};
  image.insert(image.end(), plan.input.begin(), plan.input.end());
  const int64_t taps = int64_t{1} << (rank * (mode == "cubic" ? 2 : 1));
  draft.input(mode == "nearest" ? draft.distinct(image) : pixels_to_interpolate(draft, image, taps));

  Shape shape = plan.output;
  shape.insert(shape.begin(), plan.batch);
  shape.push_back(rank);
  // Most ports take only a grid of float, or of the image's own type.
  const ElementType usual = is_float(draft.type()) ? draft.type() : ElementType::float32;
  Tensor grid(draft.one_in("other grid type", 4) ? draft.type_for("T2") : usual, shape);
  Random random = draft.random("grid");
  for (int64_t i = 0; i < grid.size(); ++i) {
    const int64_t steps = plan.input[rank - 1 - i % rank] - (align_corners ? 1 : 0);
    const Real largest = float_format(grid.type()).largest();
    grid.set_real(i,
                  std::clamp(grid_value(draft, random, steps, padding == "reflection"), -largest, largest));
  }
  draft.input(std::move(grid));
}

void affine_grid(Draft& draft) {
  const bool align_corners = draft.optional_flag("align_corners");
  const int64_t rank = draft.one_in("volume", 2) ? 3 : 2;
  std::vector<int64_t> size{draft.between("batch", 1, 3), draft.between("channels", 1, 3)};
  for (int64_t axis = 0; axis < rank; ++axis) {
    int64_t length =
        draft.between("length", align_corners ? 2 : 1, rank == 3 || draft.is(Theme::tails) ? 3 : 6);
    if (draft.is(Theme::exact))
      length = align_corners ? draft.pick<int64_t>("steps", {1, 2, 4}) + 1 : draft.between("steps", 1, 2);
    if (draft.is(Theme::large))
      length = rank == 3 ? draft.between("length", 15, 17) : draft.between("length", 70, 80);
    size.push_back(length);
  }
  if (draft.is(Theme::large)) size[0] = 2;
  if (draft.is(Theme::tails)) {
    size[0] = 1;
    size.back() = draft.tail_length();
  }
  if (draft.is(Theme::empty)) size[draft.between("empty axis", 0, rank + 1)] = 0;
  const Shape matrices{size[0], rank, rank + 1};
  draft.input(draft.is(Theme::special)
                  ? draft.filled("theta", draft.type(), matrices,
                                 draft.pick("theta", {Fill::few_special, Fill::wide, Fill::tiny}))
                  : draft.numbers("theta", matrices));
  draft.setting(Tensor::list(ElementType::int64, size));
}

const DefineGenerator kGridSample({
    .name = "GridSample",
    .themes = kFullThemes,
    .weight = 4,
    .generate = grid_sample,
});

const DefineGenerator kAffineGrid({
    .name = "AffineGrid",
    .themes = {Theme::empty, Theme::tails, Theme::special, Theme::exact, Theme::large},
    .weight = 2,
    .generate = affine_grid,
});

}  // namespace
}  // namespace opcert
