#include <algorithm>
#include <numeric>

#include "conformance/cases/common/strategies.h"

namespace opcert {
namespace {

// The length of a further part of a Concat or a Split.
int64_t part_length(Draft& draft) {
  return draft.is(Theme::empty) && draft.one_in("empty part", 3) ? 0 : draft.between("part", 1, 3);
}

// More than a kernel with a fixed table of pointers takes.
int64_t part_count(Draft& draft, const Shape& shape) {
  return element_count(shape) <= 12 && draft.one_in("many parts", 4) ? draft.between("parts", 9, 40)
                                                                     : draft.between("parts", 1, 4);
}

void concat(Draft& draft) {
  Shape shape = draft.shape(1, 4);
  const int64_t axis = axis_attribute(draft, std::ssize(shape));
  const int64_t count = part_count(draft, shape);
  const int64_t own = draft.between("part of the theme's length", 0, count - 1);
  const int64_t length = shape[axis];
  std::vector<std::string>& names = draft.node().inputs;
  for (int64_t i = 0; i < count; ++i) {
    shape[axis] = i == own ? length : part_length(draft);
    draft.input(draft.distinct(shape));
  }
  if (!draft.is(Theme::large) && draft.one_in("an input twice", 6)) names.push_back(std::string(names[0]));
}

void split(Draft& draft) {
  Shape shape = draft.shape(1, 4);
  const int64_t axis = axis_attribute(draft, std::ssize(shape));
  const int64_t count = part_count(draft, shape);
  for (int64_t i = 1; i < count; ++i) draft.output();

  if (draft.one_in("split is given", 2)) {
    std::vector<int64_t> lengths(count);
    for (int64_t& length : lengths) length = part_length(draft);
    lengths[draft.between("part of the theme's length", 0, count - 1)] = shape[axis];
    shape[axis] = std::accumulate(lengths.begin(), lengths.end(), int64_t{0});
    draft.input(draft.distinct(shape));
    if (draft.knows("split")) {
      draft.attribute("split", lengths);
    } else {
      draft.setting(Tensor::list(ElementType::int64, lengths));
    }
    return;
  }
  const int64_t part = draft.is(Theme::large) ? shape[axis] / count + 1 : shape[axis];
  shape[axis] = part * count;
  if (draft.knows("num_outputs")) {
    draft.attribute("num_outputs", count);
    // A shortfall of 2 or more tells one short part from several.
    const int64_t most = std::min(count - 1, draft.is(Theme::empty) ? part : part - 1);
    shape[axis] -= draft.one_in("shortest last part", 2) ? most : draft.between("shortfall", 0, most);
  }
  draft.input(draft.distinct(shape));
  if (!draft.knows("split") && draft.one_in("named as omitted", 4)) draft.omit_input();
}

struct Bounds {
  int64_t start;
  int64_t end;
  int64_t step;
};

enum class Clamped { never, from_below, from_above };

// One way to write `position`, which lies in [-1, length]: as it is, from the back, or as what is clamped to
// it.
int64_t spelled_bound(Draft& draft, int64_t position, int64_t length, Clamped clamped, ElementType type) {
  if (clamped != Clamped::never && draft.one_in("beyond the axis", 2)) {
    const auto highest = static_cast<int64_t>(highest_of(type));
    const int64_t far =
        draft.pick<int64_t>("how far", {length + 1, highest, std::min(highest, int64_t{1} << 32)});
    return clamped == Clamped::from_below ? -far - 1 : far;
  }
  return position < 0 || (position < length && draft.one_in("from the back", 2)) ? position - length
                                                                                 : position;
}

// Selects at least one element of an axis that has any.
Bounds selecting_bounds(Draft& draft, int64_t length, int64_t step, ElementType type) {
  if (length == 0) return {0, step > 0 ? 1 : -1, step};
  const int64_t margin =
      draft.is(Theme::tails) || draft.is(Theme::large) ? std::min<int64_t>(length - 1, 2) : length - 1;
  const int64_t first = draft.one_in("cuts the front", 2) ? draft.between("first", 0, margin) : 0;
  const int64_t dropped = draft.one_in("cuts the back", 2)
                              ? draft.between("dropped", 0, std::min(margin, length - 1 - first))
                              : 0;
  const int64_t last = length - 1 - dropped;
  // The end lies one beyond the last element that is wanted.
  const int64_t front = spelled_bound(draft, step > 0 ? first : first - 1, length,
                                      first == 0 ? Clamped::from_below : Clamped::never, type);
  const int64_t back = spelled_bound(draft, step > 0 ? last + 1 : last, length,
                                     dropped == 0 ? Clamped::from_above : Clamped::never, type);
  return step > 0 ? Bounds{front, back, step} : Bounds{back, front, step};
}

Bounds extreme_bounds(Draft& draft, int64_t length, bool has_steps, ElementType type) {
  enum Extreme { any_bounds, huge_step, backward_before_the_front, backward_to_int_max };
  const auto highest = static_cast<int64_t>(highest_of(type));
  const Extreme extreme =
      has_steps
          ? draft.pick("extreme", {any_bounds, huge_step, backward_before_the_front, backward_to_int_max})
          : any_bounds;
  if (extreme == huge_step) {
    const int64_t wraps = std::min(highest, (int64_t{1} << 32) + 1);
    const int64_t step = draft.pick<int64_t>("huge step", {wraps, -wraps, wraps, highest, -highest - 1});
    return step > 0 ? Bounds{0, length, step} : Bounds{-1, -length - 1, step};
  }
  if (extreme == backward_before_the_front) return {-length - 2, -length - 1, -1};
  if (extreme == backward_to_int_max) return {-1, highest, -1};
  const int64_t start = slice_bound(draft, "start", length, type);
  const int64_t end = slice_bound(draft, "end", length, type);
  return {start, end, has_steps ? draft.pick<int64_t>("step", {1, -1, 2, -2}) : 1};
}

std::vector<Axis> sliced_axes(Draft& draft, int64_t rank, bool listed) {
  const int64_t count = rank > 0 && (listed || draft.one_in("fewer starts than axes", 6))
                            ? draft.between("axes", 1, rank)
                            : rank;
  if (listed) return some_axes(draft, rank, count);
  std::vector<Axis> axes(count);
  for (int64_t i = 0; i < count; ++i) axes[i] = {i, i};
  return axes;
}

void strided_slice(Draft& draft) {
  const Shape shape = draft.shape(draft.one_in("may be a scalar", 6) ? 0 : 1, 5);
  const bool in_attributes = draft.knows("starts");
  const ElementType type =
      !in_attributes && draft.one_in("int32 lists", 3) ? ElementType::int32 : ElementType::int64;
  const bool has_axes = draft.one_in("axes are given", 2);
  const bool has_steps = !in_attributes && !draft.one_in("steps are omitted", 4);
  const std::vector<Axis> axes = sliced_axes(draft, std::ssize(shape), has_axes);
  std::vector<int64_t> starts;
  std::vector<int64_t> ends;
  std::vector<int64_t> steps;
  for (const Axis axis : axes) {
    // On one axis only, since such bounds often select nothing.
    const bool extreme = starts.empty() && !draft.is(Theme::large) &&
                         (draft.is(Theme::special) || draft.one_in("extreme bounds", 4));
    const int64_t step = has_steps ? draft.pick<int64_t>("step", {1, -1, 2, 1, -2, 3, -1, -3}) : 1;
    const Bounds bounds = extreme ? extreme_bounds(draft, shape[axis.index], has_steps, type)
                                  : selecting_bounds(draft, shape[axis.index], step, type);
    starts.push_back(bounds.start);
    ends.push_back(bounds.end);
    steps.push_back(bounds.step);
    if (bounds.step < 0 && draft.version() < 13) draft.leave_output_lengths_open();
  }
  draft.input(draft.distinct(shape));
  const auto give = [&](const std::string& name, const std::vector<int64_t>& list, bool given) {
    if (in_attributes && given) draft.attribute(name, list);
    if (!in_attributes && given) draft.setting(Tensor::list(type, list));
    if (!in_attributes && !given) draft.omit_input();
  };
  give("starts", starts, true);
  give("ends", ends, true);
  give("axes", spellings(axes), has_axes);
  give("steps", steps, has_steps);
  trim_omitted_inputs(draft);
}

const DefineGenerators kCutting({
    {.name = "Concat", .themes = kCoreThemes, .generate = concat},
    {.name = "Split", .themes = kCoreThemes, .weight = 2, .generate = split},
    {.name = "Slice", .themes = kCoreThemes, .weight = 3, .generate = strided_slice},
});

}  // namespace
}  // namespace opcert
