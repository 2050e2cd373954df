#include <algorithm>

#include "reference/ops/common/rearrange.h"

namespace opcert {
namespace {

constexpr Dispute kCropsLast{"Pad reflects or wraps the whole axis first, and crops afterwards"};
constexpr Rule kReflectsRepeatedly{
    "By convention, a reflection as wide as the axis or wider goes back and forth, as in numpy.",
    Standing::convention};

enum class Mode { constant, reflect, edge, wrap };

Mode mode_of(const Node& node) {
  std::vector<std::string_view> names{"constant", "reflect", "edge"};
  if (node.version() >= 19) names.emplace_back("wrap");
  return static_cast<Mode>(std::ranges::find(names, node.one_of("mode", names)) - names.begin());
}

// One axis of the output, and the part of the input's axis that fills it.
struct PaddedAxis {
  int64_t length;
  Range source;
  // Where in the output that part begins.
  int64_t offset;
};

PaddedAxis pad_axis(const Node& node, Mode mode, int64_t length, int64_t before, int64_t after) {
  const int64_t padded = as_axis_length(Integer{length} + before + after);
  const Integer kept = Integer{length} + std::min<int64_t>(before, 0) + std::min<int64_t>(after, 0);
  const int64_t added = std::max(before, after);
  if (kept < 0) node.mark_unfair("the pads remove more elements than the axis has");
  if (kept == 0 && added > 0 && mode != Mode::constant) node.mark_unfair("there is no element to pad with");
  if (kept <= 0) return {padded, {0, 0}, 0};

  if (mode == Mode::reflect && added >= kept)
    node.allow_refusal("the reflection is at least as wide as the axis");
  const bool reaches_far_end = mode == Mode::wrap ? added > 0 : mode == Mode::reflect && added >= kept;
  if (kept < length && reaches_far_end && node.takes(kCropsLast)) return {padded, {0, length}, before};
  return {padded, {before < 0 ? -before : 0, static_cast<int64_t>(kept)}, std::max<int64_t>(before, 0)};
}

std::vector<PaddedAxis> pad_axes(const Node& node, const Inputs& in, Mode mode) {
  const Expected& data = in.tensor(0);
  const auto pads = attribute_or_input_list(node, in, "pads", 1).value();
  const auto axes =
      axes_acted_on(node, attribute_or_input_list(node, in, "axes", 3), data.rank(), data.rank());
  require(pads.size() == 2 * axes.size(), "'pads' has {} entries for {} axes", pads.size(), axes.size());
  std::vector<PaddedAxis> padded;
  for (const int64_t length : data.shape()) padded.push_back({length, {0, length}, 0});
  for (size_t i = 0; i < axes.size(); ++i)
    padded[axes[i]] = pad_axis(node, mode, data.dim(axes[i]), pads[i], pads[axes.size() + i]);
  return padded;
}

// What stands at `position`, which may lie outside [0, length). Nothing if it is no element of the axis.
std::optional<int64_t> continued(Mode mode, int64_t position, int64_t length) {
  if (0 <= position && position < length) return position;
  if (mode == Mode::constant || length == 0) return std::nullopt;
  if (mode == Mode::wrap) return wrapped_position(position, length);
  if (mode == Mode::edge || length == 1) return std::clamp<int64_t>(position, 0, length - 1);
  const int64_t period = 2 * (length - 1);
  const int64_t phase = wrapped_position(position, period);
  return std::min(phase, period - phase);
}

Expected constant_of(const Node& node, const Inputs& in, Mode mode) {
  const ElementType type = in.tensor(0).type();
  Expected constant(type, {});
  if (mode != Mode::constant) {
    // It is used only where there is no element to pad with.
    constant.leave_open(0);
    return constant;
  }
  if (in.has(2)) {
    require_lone_element(node, in.tensor(2), "constant_value");
    constant.copy(0, in.tensor(2), 0);
  } else if (node.has("value")) {
    constant.set(0, node.arithmetic(type).convert(Bounded::exactly(node.attr<float>("value"))));
  } else if (type == ElementType::float8e8m0) {
    constant.leave_open(0);  // The default is 0, which this type lacks.
  }
  return constant;
}

Outputs pad(const Node& node, const Inputs& in) {
  const Expected& data = in.tensor(0);
  const Mode mode = mode_of(node);
  const std::vector<PaddedAxis> axes = pad_axes(node, in, mode);
  const Expected constant = constant_of(node, in, mode);
  Shape shape(axes.size());
  std::ranges::transform(axes, shape.begin(), &PaddedAxis::length);

  Expected result(data.type(), shape);
  Index from(axes.size());
  for_each_index(shape, [&](const Index& at, int64_t offset) {
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      const Range source = axes[axis].source;
      const int64_t position = at[axis] - axes[axis].offset;
      const auto found = data.size() > 0 ? continued(mode, position, source.length) : std::nullopt;
      if (!found) {
        result.copy(offset, constant, 0);
        return;
      }
      from[axis] = source.start + *found;
      if (mode == Mode::reflect && (position <= -source.length || position >= 2 * source.length - 1))
        result.set_rule(offset, kReflectsRepeatedly);
    }
    result.copy(offset, data, offset_of(from, data.shape()));
  });
  return {result};
}

const DefineOperator kPad({
    .name = "Pad",
    .versions = {2, 11, 13, 18, 19, 21, 23, 24, 25},
    .evaluate = pad,
    .shape_rule = {"Pad lengthens each axis by its two pads, which are listed as all the beginnings and then "
                   "all the ends; a negative pad removes elements."},
    .value_rule = {"Pad copies the data, and continues it with the constant, its reflection about the "
                   "outermost element, that element, or the other end of the axis."},
});

}  // namespace
}  // namespace opcert
