#include <algorithm>
#include <cmath>

#include "conformance/cases/image/pixels.h"

namespace opcert {
namespace {

struct AxisChange {
  int64_t axis;
  float scale;
  int64_t size;
};

// An input shape, and what becomes of the axes that are resized.
struct Geometry {
  Shape shape;
  std::vector<AxisChange> changes;
};

// How the input is read.
struct Method {
  std::string mode;
  bool antialias = false;
  bool by_corners = false;
  bool only_enlarges = false;
  bool has_rule_for_length_one = false;

  bool interpolates() const { return mode != "nearest"; }
};

// Three cases in five are nearest.
std::string choose_mode(Draft& draft, bool has_cubic) {
  const std::vector<std::string> modes{"nearest", "nearest", "nearest", "linear",
                                       has_cubic ? "cubic" : "linear"};
  std::string mode = can_be_interpolated(draft.type()) ? draft.pick("mode", modes) : "nearest";
  draft.attribute_or_default("mode", mode);
  return mode;
}

std::vector<int64_t> axes_to_resize(Draft& draft, int64_t rank) {
  enum Pattern { after_channels, before_channels, any };
  const Pattern pattern = draft.pick("layout", {after_channels, after_channels, before_channels, any});
  std::vector<int64_t> axes;
  for (int64_t axis = 0; axis < rank; ++axis) {
    const bool spatial = pattern == after_channels ? axis >= 2 : axis > 0 && axis < rank - 1;
    if (pattern == any ? draft.one_in("resized axis", 2) : spatial) axes.push_back(axis);
  }
  if (axes.empty()) axes.push_back(rank - 1);
  return axes;
}

// Powers of two, so that coordinates are exact and ties must go the stated way.
AxisChange exact_change(Draft& draft, int64_t axis, int64_t& length, bool by_corners, bool only_enlarges) {
  const float scale =
      only_enlarges ? draft.pick("scale", {2.0F, 4.0F}) : draft.pick("scale", {2.0F, 0.5F, 4.0F, 0.25F});
  const auto steps = static_cast<float>(draft.between("steps", 1, 3));
  length = static_cast<int64_t>(steps / std::min(scale, 1.0F)) + (by_corners ? 1 : 0);
  return {axis, scale, static_cast<int64_t>(steps * std::max(scale, 1.0F)) + (by_corners ? 1 : 0)};
}

AxisChange free_change(Draft& draft, int64_t axis, int64_t length, const Method& method) {
  if (method.has_rule_for_length_one && length > 1 && !draft.is(Theme::large) &&
      draft.one_in("down to one", 3)) {
    return {axis, 1.4F / static_cast<float>(length), 1};
  }
  std::vector<float> scales{2, 1, 3, 1.5F, 1.1F, 1.7F, 2.5F};
  if (draft.is(Theme::large)) scales = {1.25F, 1.1F};
  for (const float scale : {0.5F, 0.6F, 0.75F, 1.0F / 3, 0.8F}) {
    // Down to nothing is for the empty cases.
    const bool leaves_something = scale * static_cast<float>(length) >= 1 || draft.is(Theme::empty);
    if (!method.only_enlarges && leaves_something && (scale > 0.7F || !draft.is(Theme::large)))
      scales.push_back(scale);
  }
  const float scale = draft.pick("scale", scales);
  if (length == 0) return {axis, scale, 0};
  if (draft.is(Theme::large))
    return {axis, scale, static_cast<int64_t>(scale * static_cast<float>(length)) + 1};
  if (draft.is(Theme::tails) && length > 3 && draft.one_in("tail size", 2))
    return {axis, scale, draft.tail_length()};
  return {axis, scale, draft.between("size", 1, 2 * length + 2)};
}

// Height and width by the same round factor.
Geometry typical_geometry(Draft& draft, const Method& method) {
  Geometry result{draft.shape(4, 4)};
  const float scale =
      method.antialias && method.interpolates()
          ? 0.5F
          : draft.pick("factor", {2.0F, 2.0F, 2.0F, 1.0F, 4.0F, method.only_enlarges ? 3.0F : 0.5F});
  const int64_t height = draft.one_in("channels last", 4) ? 1 : 2;
  for (const int64_t axis : {height, height + 1}) {
    result.changes.push_back(
        {axis, scale, static_cast<int64_t>(scale * static_cast<float>(result.shape[axis]))});
  }
  return result;
}

// An interpolation costs more for each element, and needs a few of them to have an interior.
void fit_to_interpolation(Draft& draft, Shape& shape, std::vector<int64_t>& axes) {
  if (draft.is(Theme::large)) {
    while (element_count(shape) > 30'000) (*std::ranges::max_element(shape) *= 3) /= 4;
  } else if (draft.is(Theme::basic) && draft.one_in("longer axis", 2)) {
    shape[axes[draft.between("longer axis at", 0, std::ssize(axes) - 1)]] += draft.between("longer by", 3, 7);
  }
  // Over more axes, the bound of a 16-bit sum is too loose to judge.
  const int64_t most = draft.type() == ElementType::bfloat16  ? 2
                       : draft.type() == ElementType::float16 ? 3
                                                              : 5;
  if (std::ssize(axes) > most) axes.erase(axes.begin(), axes.end() - most);
}

Geometry geometry(Draft& draft, const Method& method) {
  if (draft.is(Theme::typical)) return typical_geometry(draft, method);
  // Most ports have a path of their own for images.
  Geometry result{draft.one_in("image", 2) ? draft.shape(4, 4) : draft.shape(1, 5)};
  auto axes = axes_to_resize(draft, std::ssize(result.shape));
  if (method.interpolates()) fit_to_interpolation(draft, result.shape, axes);
  for (const int64_t axis : axes) {
    int64_t& length = result.shape[axis];
    if (axes.size() > 3 && axis != axes.back())
      length = draft.is(Theme::large) ? length : std::min<int64_t>(length, 2);
    if (draft.is(Theme::special) && axis == axes.back()) length = draft.between("long axis", 6, 48);
    const bool exact = draft.is(Theme::exact);
    if (exact && axes.size() > 2 && axis < axes[axes.size() - 2]) continue;
    result.changes.push_back(exact
                                 ? exact_change(draft, axis, length, method.by_corners, method.only_enlarges)
                                 : free_change(draft, axis, length, method));
  }
  return result;
}

// An entry for every axis, with those that are not resized left as they are.
std::vector<AxisChange> for_every_axis(const Geometry& geometry) {
  std::vector<AxisChange> all;
  for (const int64_t length : geometry.shape) all.push_back({std::ssize(all), 1, length});
  for (const AxisChange& change : geometry.changes) all[change.axis] = change;
  return all;
}

std::vector<float> scales_of(const std::vector<AxisChange>& changes) {
  std::vector<float> scales(changes.size());
  std::ranges::transform(changes, scales.begin(), &AxisChange::scale);
  return scales;
}

Tensor float_list(ElementType type, const std::vector<float>& values) {
  return Tensor::of(type, {std::ssize(values)}, {values.begin(), values.end()});
}

Tensor input_for(Draft& draft, const Method& method, const Geometry& plan) {
  if (!method.interpolates()) return draft.distinct(plan.shape);
  const int64_t per_axis = int64_t{method.mode == "cubic" ? 4 : 2} * (method.antialias ? 2 : 1);
  int64_t taps = 1;
  for (size_t i = 0; i < plan.changes.size(); ++i) taps *= per_axis;
  return pixels_to_interpolate(draft, plan.shape, taps);
}

// Upsample and Resize-10.
void scale_every_axis(Draft& draft, bool only_enlarges) {
  const Method method{.mode = choose_mode(draft, false), .only_enlarges = only_enlarges};
  const Geometry plan = geometry(draft, method);
  draft.suggest_wrong_value("mode", std::string("cubic"));
  draft.input(input_for(draft, method, plan));
  const std::vector<float> scales = scales_of(for_every_axis(plan));
  if (draft.knows("scales")) {
    draft.attribute("scales", scales);
  } else {
    draft.setting(float_list(ElementType::float32, scales));
  }
}

std::string choose_transform(Draft& draft) {
  const std::string attribute = "coordinate_transformation_mode";
  std::vector<std::string> modes{"half_pixel", "asymmetric", "align_corners", "pytorch_half_pixel",
                                 "tf_crop_and_resize"};
  for (const auto& [mode, exists] : {std::pair("tf_half_pixel_for_nn", draft.version() == 11),
                                     std::pair("half_pixel_symmetric", draft.version() >= 19)}) {
    if (exists) {
      modes.emplace_back(mode);
    } else {
      draft.suggest_wrong_value(attribute, std::string(mode));
    }
  }
  return draft.optional_attribute(attribute, modes);
}

std::vector<float> region(Draft& draft, const Geometry& plan, const std::vector<AxisChange>& listed) {
  std::vector<float> roi(2 * listed.size(), 0);
  for (size_t i = 0; i < listed.size(); ++i) {
    float& start = roi[i];
    float& end = roi[listed.size() + i] = 1;
    if (std::ranges::count(plan.changes, listed[i].axis, &AxisChange::axis) == 0) continue;
    start = draft.pick("roi start", {0.0F, 0.25F, 0.5F, -0.25F, 1.0F});
    end = draft.pick("roi end", {1.0F, 0.75F, 1.25F, 0.5F});
    if (draft.is(Theme::exact) || draft.one_in("round roi", 3)) continue;
    start += static_cast<float>(draft.fraction("roi start offset") / 4);
    end -= static_cast<float>(draft.fraction("roi end offset") / 4);
  }
  return roi;
}

// An attribute that the mode does not use comes less often, and must change nothing.
Method choose_method(Draft& draft) {
  Method method{.mode = choose_mode(draft, true)};
  const bool idle = draft.one_in("idle attributes", 4);
  if (idle || !method.interpolates()) {
    draft.optional_attribute<std::string>("nearest_mode",
                                          {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"});
  }
  if (idle || method.interpolates()) {
    draft.optional_flag("exclude_outside");
    method.antialias = draft.knows("antialias") && draft.one_in("antialias", 2);
    if (draft.knows("antialias")) draft.attribute_or_default("antialias", int64_t{method.antialias ? 1 : 0});
  }
  if (idle || method.mode == "cubic")
    draft.optional_attribute<float>("cubic_coeff_a", {-0.75F, -0.5F, -0.5F, -0.6F});
  return method;
}

void choose_extrapolation(Draft& draft, bool crops) {
  const float unusual = is_float(draft.type()) ? -2.5F : is_signed_integer(draft.type()) ? -3 : 1;
  if (crops || draft.one_in("idle extrapolation_value", 6)) {
    draft.optional_attribute<float>("extrapolation_value", {0, 10, unusual});
  }
}

std::vector<AxisChange> choose_axes(Draft& draft, const Geometry& plan) {
  if (!draft.knows("axes") || !draft.one_in("axes", 2)) return for_every_axis(plan);
  std::vector<AxisChange> listed = plan.changes;
  std::ranges::rotate(listed, listed.begin() + draft.between("axes order", 0, std::ssize(listed) - 1));
  std::vector<int64_t> axes;
  axes.reserve(listed.size());
  for (const AxisChange& change : listed)
    axes.push_back(draft.spelled_axis(change.axis, std::ssize(plan.shape)));
  draft.attribute("axes", axes);
  return listed;
}

// A region, or a scale that adds less than an element, moves the coordinates all the same.
void keep_the_shape(Geometry& plan) {
  for (AxisChange& change : plan.changes) {
    change.size = plan.shape[change.axis];
    change.scale = 1 + 0.9F / static_cast<float>(change.size);
  }
}

void resize(Draft& draft) {
  if (draft.version() == 10) return scale_every_axis(draft, false);
  Method method = choose_method(draft);
  const std::string transform = choose_transform(draft);
  const bool crops = transform == "tf_crop_and_resize";
  method.by_corners = crops || transform == "align_corners";
  method.has_rule_for_length_one = transform == "pytorch_half_pixel";
  choose_extrapolation(draft, crops);
  Geometry plan = geometry(draft, method);
  if (draft.is(Theme::basic) && draft.one_in("same shape", 6)) keep_the_shape(plan);
  const std::vector<AxisChange> listed = choose_axes(draft, plan);
  // With scales, the length of a cropped output is disputed.
  const bool by_sizes = crops || (method.by_corners && draft.is(Theme::exact)) || draft.one_in("sizes", 2);
  // One scale for all axes, batch and channels too, would make a large case enormous.
  const bool few_axes = listed.size() <= 3 && !draft.is(Theme::large) && !draft.is(Theme::tails);
  if (draft.knows("keep_aspect_ratio_policy") && few_axes) {
    // Beside scales, ONNX's checker allows only the default.
    std::vector<std::string> policies{"stretch", "not_larger", "not_smaller"};
    policies.resize(by_sizes ? 3 : 1);
    draft.optional_attribute("keep_aspect_ratio_policy", policies);
  }

  // Version 11 needs an empty tensor where later ones omit the input.
  const auto leave_out = [&](ElementType type) {
    draft.version() == 11 ? draft.setting(Tensor(type, {0})) : draft.omit_input();
  };
  draft.input(input_for(draft, method, plan));
  const ElementType roi_type = draft.type_for("T2");
  if (crops || draft.one_in("idle roi", 6)) {
    draft.setting(float_list(roi_type, region(draft, plan, listed)));
  } else {
    leave_out(roi_type);
  }
  if (!by_sizes) return draft.setting(float_list(ElementType::float32, scales_of(listed)));
  leave_out(ElementType::float32);
  std::vector<int64_t> sizes(listed.size());
  std::ranges::transform(listed, sizes.begin(), &AxisChange::size);
  draft.setting(Tensor::list(ElementType::int64, sizes));
}

const DefineGenerator kUpsample({
    .name = "Upsample",
    .version = 2,
    .themes = kFullThemes,
    .weight = 2,
    .generate = [](Draft& draft) { scale_every_axis(draft, true); },
});

const DefineGenerator kResize({
    .name = "Resize",
    .version = 3,
    .themes = kFullThemes,
    // Three operators in one: 6 for nearest, and 2 each for linear and cubic.
    .weight = 10,
    .generate = resize,
});

}  // namespace
}  // namespace opcert
