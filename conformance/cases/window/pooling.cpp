#include <algorithm>
#include <array>

#include "conformance/cases/common/strategies.h"
#include "conformance/cases/common/summands.h"
#include "conformance/cases/window/windows.h"

// The poolings, and Col2Im and MaxUnpool, which go the other way.
namespace opcert {
namespace {

struct Pooled {
  DrawnWindows windows;
  // The batch and the channels.
  Shape planes;

  Shape image_shape() const { return windows.each(&WindowAxis::length, planes); }
};

Pooled model_pooling(Draft& draft, bool transposed) {
  // The kernel, the stride and the padding.
  using Form = std::array<int64_t, 3>;
  const bool large = draft.is(Theme::large);
  const auto [kernel, stride, pad] =
      large ? draft.pick<Form>("form", {{2, 2, 0}, {3, 2, 1}})
            : draft.pick<Form>("form", {{2, 2, 0}, {3, 2, 1}, {3, 1, 1}, {3, 2, 0}});
  Pooled pooled{model_windows(draft, kernel, stride, pad, transposed), {draft.between("batch", 1, 2)}};
  pooled.planes.push_back(large ? 16 / pooled.planes[0] : draft.pick("channels", {3, 8, 16}));
  return pooled;
}

Pooled any_pooling(Draft& draft, WindowStyle style) {
  if ((draft.is(Theme::typical) || draft.is(Theme::large)) && !style.disjoint)
    return model_pooling(draft, style.transposed);
  style.short_axes = draft.is(Theme::tails) && draft.one_in("tail in the channels", 3);
  Pooled pooled{any_windows(draft, style), {draft.is(Theme::tails) ? 1 : draft.between("batch", 1, 2)}};
  pooled.planes.push_back(style.short_axes
                              ? draft.tail_length()
                              : draft.between("channels", 1, pooled.windows.axes.size() == 1 ? 3 : 2));
  if (draft.is(Theme::empty)) pooled.planes[draft.pick("empty axis", {0, 0, 1})] = 0;
  return pooled;
}

// Whether ceil_mode leads to lengths on which the text and the shape inference, or two versions, disagree.
bool has_disputed_length(const DrawnWindows& windows) {
  return windows.auto_pad != "NOTSET" || std::ranges::any_of(windows.axes, [](const WindowAxis& axis) {
           return axis.position(axis.windows, 0) >= axis.length;
         });
}

// Makes the window that ceil_mode adds start in the image and reach two cells beyond it.
void overhang(Draft& draft, WindowAxis& axis) {
  axis.kernel = std::max<int64_t>(axis.kernel, 3);
  axis.stride = 3;
  axis.pad_begin = std::min(axis.pad_begin, axis.kernel - 1);
  axis.pad_end = 0;
  axis.windows = draft.between("whole windows", 1, 2);
  axis.length = axis.span() - axis.pad_begin + 1;
}

Pooled sliding(Draft& draft) {
  Pooled pooled = any_pooling(draft, {.pads_below_kernel = !draft.one_in("any pads", 4)});
  if (draft.knows("ceil_mode")) {
    const bool explicit_pads = pooled.windows.auto_pad == "NOTSET";
    const bool rounds_up = draft.one_in("rounds up", explicit_pads ? 2 : 5);
    const bool is_model = draft.is(Theme::typical) || draft.is(Theme::large);
    if (rounds_up && explicit_pads && !is_model && draft.one_in("overhangs", 3))
      overhang(draft, pooled.windows.axes[0]);
    draft.attribute_or_default("ceil_mode", int64_t{rounds_up});
    if (rounds_up && has_disputed_length(pooled.windows)) draft.leave_output_lengths_open();
  }
  write_windows(draft, pooled.windows);
  draft.attribute("kernel_shape", pooled.windows.each(&WindowAxis::kernel));
  return pooled;
}

Pooled global(Draft& draft) {
  Shape shape = draft.shape(3, 5);
  if (draft.is(Theme::typical)) shape = {draft.between("batch", 1, 2), 16, 7, 7};
  if (draft.is(Theme::large)) shape = {2, draft.between("channels", 32, 40), 18, 18};
  const auto empty_axis = std::ranges::find(shape, 0);
  if (empty_axis != shape.end() && empty_axis - shape.begin() >= 2) std::swap(*empty_axis, shape[0]);
  Pooled pooled{.planes = {shape[0], shape[1]}};
  for (size_t axis = 2; axis < shape.size(); ++axis)
    pooled.windows.axes.push_back({.length = shape[axis], .kernel = shape[axis]});
  return pooled;
}

// Zeros cost a sum no accuracy, and a sum of one sign does not vanish beside its bound.
Tensor pooled_summands(Draft& draft, const Pooled& pooled, bool positive = false) {
  const Shape shape = pooled.image_shape();
  const Tensor x = draft.is(Theme::special) ? draft.filled("X", draft.type(), shape, Fill::few_special)
                   : positive               ? uniform(draft, "X", draft.type(), shape, 0, 4)
                                            : draft.numbers("X", shape);
  return thinned_out(draft, x, affordable_terms(draft.type()), pooled.windows.kernel_size());
}

void average(Draft& draft, const Pooled& pooled) {
  if (draft.knows("count_include_pad"))
    draft.attribute_or_default("count_include_pad", draft.between("counts pads", 0, 1));
  const bool positive =
      bits_of(draft.type()) == 16 && !draft.is(Theme::exact) && !draft.one_in("both signs", 3);
  draft.input(pooled_summands(draft, pooled, positive));
}

void lp_norm(Draft& draft, const Pooled& pooled) {
  draft.optional_attribute<int64_t>("p", {1, 2, 3, 4});
  draft.suggest_wrong_value("p", int64_t{0});
  draft.input(pooled_summands(draft, pooled));
}

// Windows of negative numbers show padding that takes part, and windows of the lowest ones a wrong starting
// value.
Tensor contenders(Draft& draft, const Shape& shape) {
  const ElementType type = draft.type();
  if (!draft.is(Theme::special)) {
    if (is_signed_integer(type) || is_float(type)) {
      if (draft.one_in("negative", 3))
        return uniform(draft, "X", type, shape, is_float(type) ? -4 : -128, -1);
    }
    return draft.filled("X", type, shape, draft.pick("X", {Fill::ordinary, Fill::wide, Fill::small_whole}));
  }
  Tensor x =
      draft.filled("X", type, shape, draft.pick("X", {Fill::few_special, Fill::few_special, Fill::tiny}));
  if (!draft.one_in("mostly lowest", 3)) return x;
  const Real lowest =
      is_float(type) ? draft.pick("lowest", {-kInfinity, -float_format(type).largest()}) : lowest_of(type);
  Random random = draft.random("lowest");
  for (int64_t i = 0; i < x.size(); ++i) {
    if (random.below(16) != 0) x.set_real(i, lowest);
  }
  return x;
}

void largest(Draft& draft, const Pooled& pooled) {
  draft.input(contenders(draft, pooled.image_shape()));
  draft.optional_flag("storage_order");
  if (draft.knows("storage_order") && draft.one_in("Indices", 2)) draft.output();
}

// As MaxPool would give them: each index lies in its own window, and overlapping windows agree on a pixel's
// value.
void max_unpool(Draft& draft) {
  Pooled pooled = any_pooling(draft, {.pads_below_kernel = true, .transposed = true});
  write_windows(draft, pooled.windows);
  draft.attribute("kernel_shape", pooled.windows.each(&WindowAxis::kernel));
  const bool shaped = draft.one_in("names the shape", 2);
  for (WindowAxis& axis : pooled.windows.axes)
    axis.length += shaped ? draft.between("left over", 0, axis.stride - 1) : 0;

  const Tensor image = draft.distinct(pooled.image_shape());
  const int64_t image_size = element_count(pooled.windows.each(&WindowAxis::length));
  Tensor x(draft.type(), pooled.windows.each(&WindowAxis::windows, pooled.planes));
  Tensor indices(ElementType::int64, x.shape());
  Random random = draft.random("I");
  for_each_window(pooled.windows, x.shape(), false, [&](const WindowSite& site) {
    const int64_t index = (site.batch * x.dim(1) + site.channel) * image_size +
                          site.taps[random.below(site.taps.size())].source;
    indices.set_integer(site.offset, index);
    x.set_raw(site.offset, image.raw(index));
  });
  draft.input(x);
  draft.input(indices);
  if (shaped) draft.setting(Tensor::list(ElementType::int64, image.shape()));
}

Tensor columns(Draft& draft, const Shape& shape, int64_t overlap) {
  const ElementType type = draft.type();
  if (is_complex(type)) return draft.filled("input", type, shape, Fill::small_whole);
  if (is_float(type)) {
    const Fill inexact = draft.is(Theme::special) ? Fill::few_special : Fill::ordinary;
    return draft.filled(
        "input", type, shape,
        draft.is(Theme::exact) || overlap > 2 * affordable_terms(type) ? Fill::small_whole : inexact);
  }
  Tensor input = draft.distinct(shape);
  for (int64_t i = 0; is_integer(type) && i < input.size(); ++i)
    input.set_integer(i, input.integer(i) / overlap);
  return input;
}

void col2im(Draft& draft) {
  const bool has_no_sum = draft.type() == ElementType::string || draft.type() == ElementType::boolean;
  const Pooled pooled = any_pooling(draft, {.lowest_rank = 2, .disjoint = has_no_sum});
  write_windows(draft, pooled.windows);
  const int64_t block_size = pooled.windows.kernel_size();
  const Shape shape{pooled.planes[0], pooled.planes[1] * block_size,
                    element_count(pooled.windows.each(&WindowAxis::windows))};
  draft.input(columns(draft, shape, has_no_sum ? 1 : block_size));
  draft.setting(Tensor::list(ElementType::int64, pooled.windows.each(&WindowAxis::length)));
  draft.setting(Tensor::list(ElementType::int64, pooled.windows.each(&WindowAxis::kernel)));
}

Generator pool(std::string_view name, Pooled (*place)(Draft&), void (*reduce)(Draft&, const Pooled&),
               int weight) {
  std::vector<Theme> themes{Theme::empty, Theme::tails, Theme::special, Theme::typical, Theme::large};
  if (reduce == average) themes.push_back(Theme::exact);
  return {.name = name, .themes = themes, .weight = weight, .generate = [=](Draft& draft) {
            reduce(draft, place(draft));
          }};
}

const DefineGenerators kPoolings({
    pool("AveragePool", sliding, average, 3),
    pool("LpPool", sliding, lp_norm, 2),
    pool("MaxPool", sliding, largest, 3),
    pool("GlobalAveragePool", global, average, 1),
    pool("GlobalLpPool", global, lp_norm, 1),
    pool("GlobalMaxPool", global, largest, 1),
    {.name = "MaxUnpool",
     .themes = {Theme::empty, Theme::tails, Theme::special, Theme::typical},
     .weight = 2,
     .generate = max_unpool},
    {.name = "Col2Im",
     .themes = {Theme::empty, Theme::tails, Theme::special, Theme::exact},
     .weight = 2,
     .generate = col2im},
});

}  // namespace
}  // namespace opcert
