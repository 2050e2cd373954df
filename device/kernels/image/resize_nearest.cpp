#include "device/kernels/image/resize_nearest.h"

#include <hwy/base.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>

#include "device/kernels/image/index_gather.h"
#include "device/kernels/image/upsample_nearest.h"
#include "device/runtime/refusal.h"

namespace npu {
namespace {

using Mapping = ResizeNearest::Mapping;
using Rounding = ResizeNearest::Rounding;
enum Operand : size_t { kData, kRoi, kScales, kSizes };

struct AxisPlan {
  int64_t input = 0;
  int64_t output = 0;
  bool selected = false;
  double scale = 1;
  double crop_from = 0;
  double crop_to = 1;
};

int64_t to_length(double length) {
  check(length < 0x1p55, "an output length of {} is too large", length);
  return static_cast<int64_t>(length);
}

void check_list(const Tensor& list, std::string_view name, size_t count) {
  check(list.dims() == Dims{static_cast<int64_t>(count)}, "input '{}' is {}, not [{}]", name,
        dims_text(list.dims()), count);
}

void plan_sizes(ResizeNearest::Aspect aspect, const Dims& sizes, const std::vector<AxisPlan*>& selected) {
  for (size_t i = 0; i < sizes.size(); ++i) {
    AxisPlan& axis = *selected[i];
    check(sizes[i] == 0 || (sizes[i] > 0 && axis.input > 0), "input 'sizes' asks for {} from {}", sizes[i],
          axis.input);
    axis.output = sizes[i];
    if (axis.input > 0) axis.scale = static_cast<double>(axis.output) / static_cast<double>(axis.input);
  }
  if (aspect == ResizeNearest::Aspect::stretch) return;
  const auto [smallest, largest] = std::ranges::minmax(selected, {}, &AxisPlan::scale);
  const double scale = (aspect == ResizeNearest::Aspect::not_larger ? smallest : largest)->scale;
  for (AxisPlan* axis : selected) {
    axis->scale = scale;
    axis->output = to_length(std::round(scale * static_cast<double>(axis->input)));
  }
}

std::vector<AxisPlan> plan_axes(const ResizeNearest& op, Executor& executor, const Operands& in) {
  std::vector<AxisPlan> plan;
  for (const int64_t length : in[kData].dims()) plan.push_back({.input = length, .output = length});
  std::vector<AxisPlan*> selected;
  for (const int64_t axis : op.axes.empty() ? identity_indices(std::ssize(plan)) : op.axes) {
    selected.push_back(&plan[resolve_axis("axes", axis, std::ssize(plan))]);
    check(!std::exchange(selected.back()->selected, true), "attribute 'axes' names axis {} twice", axis);
  }
  const auto given = [&](Operand operand) { return in.has(operand) && in[operand].size() > 0; };
  check(given(kScales) != given(kSizes), "it needs either 'scales' or 'sizes', and not both");

  if (op.mapping == Mapping::crop && given(kRoi)) {
    check_list(in[kRoi], "roi", 2 * selected.size());
    const std::vector<double> roi = executor.read_reals(in[kRoi]);
    for (size_t i = 0; i < selected.size(); ++i) {
      selected[i]->crop_from = roi[i];
      selected[i]->crop_to = roi[selected.size() + i];
    }
  }
  if (given(kSizes)) {
    check_list(in[kSizes], "sizes", selected.size());
    plan_sizes(op.aspect, executor.read_integers(in[kSizes]), selected);
    return plan;
  }
  check_list(in[kScales], "scales", selected.size());
  const std::vector<double> scales = executor.read_reals(in[kScales]);
  for (size_t i = 0; i < scales.size(); ++i) {
    check(op.only_enlarges ? scales[i] >= 1 : scales[i] > 0, "'scales' has the entry {}, which is too small",
          scales[i]);
    selected[i]->scale = scales[i];
    selected[i]->output = to_length(scales[i] * static_cast<double>(selected[i]->input));
  }
  return plan;
}

double source_position(Mapping mapping, const AxisPlan& axis, double x) {
  const auto input = static_cast<double>(axis.input);
  const auto output = static_cast<double>(axis.output);
  const double centred = (x + 0.5) / axis.scale;
  switch (mapping) {
    case Mapping::half_pixel:
      return centred - 0.5;
    case Mapping::pytorch_half_pixel:
      return axis.output == 1 ? 0 : centred - 0.5;
    case Mapping::align_corners:
      return axis.output == 1 ? 0 : x * (input - 1) / (output - 1);
    case Mapping::asymmetric:
      return x / axis.scale;
    case Mapping::symmetric:
      return (input - output / axis.scale) / 2 + centred - 0.5;
    case Mapping::half_pixel_for_nn:
      return centred;
    default:
      if (axis.output == 1) return (axis.crop_from + axis.crop_to) / 2 * (input - 1);
      return axis.crop_from * (input - 1) + x * (axis.crop_to - axis.crop_from) * (input - 1) / (output - 1);
  }
}

AxisIndices source_indices(const ResizeNearest& op, const AxisPlan& axis) {
  if (!axis.selected) return identity_indices(axis.input);
  const auto last = static_cast<double>(axis.input - 1);
  AxisIndices indices(axis.output);
  for (int64_t x = 0; x < axis.output; ++x) {
    const double position = source_position(op.mapping, axis, static_cast<double>(x));
    const double below = std::floor(position);
    const double fraction = position - below;
    const bool up = op.rounding == Rounding::ceil      ? fraction > 0
                    : op.rounding == Rounding::half_up ? fraction >= 0.5
                                                       : op.rounding == Rounding::half_down && fraction > 0.5;
    const bool outside = op.mapping == Mapping::crop && !(position >= 0 && position <= last);
    indices[x] = outside ? kOutside : static_cast<int64_t>(std::clamp(below + (up ? 1 : 0), 0.0, last));
  }
  return indices;
}

template <class T>
FillValue bytes_of(T value) {
  FillValue fill{};
  std::memcpy(fill.data(), &value, sizeof(value));
  return fill;
}

FillValue fill_value(DataType type, float value) {
  switch (type) {
    case OPCERT_FLOAT:
    case OPCERT_COMPLEX64:
      return bytes_of(value);
    case OPCERT_DOUBLE:
    case OPCERT_COMPLEX128:
      return bytes_of(static_cast<double>(value));
    case OPCERT_FLOAT16:
      return bytes_of(hwy::F16FromF32(value));
    case OPCERT_BFLOAT16:
      return bytes_of(hwy::BF16FromF32(value));
    case OPCERT_BOOL:
      return bytes_of(value != 0);
    case OPCERT_STRING:
      return bytes_of(opcert_string{"", 0});
    default:
      // An integer of any width is the low bytes of this.
      if (value >= 0 && value < 0x1p64F) return bytes_of(static_cast<uint64_t>(value));
      return bytes_of(value < 0 && value >= -0x1p63F ? static_cast<int64_t>(value) : 0);
  }
}

std::optional<Tensor> try_upsample_nearest(const ResizeNearest& op, Executor& executor, const Tensor& data,
                                           const std::vector<AxisPlan>& plan) {
  const bool exact = (op.mapping == Mapping::half_pixel && op.rounding == Rounding::half_up) ||
                     (op.mapping == Mapping::half_pixel_for_nn && op.rounding == Rounding::floor);
  const bool plain = op.mapping == Mapping::asymmetric && op.rounding == Rounding::floor;
  if (!(exact || plain) || !kUpsampleNearestTypes.has(data.type) || data.rank() < 3 || data.rank() > 4)
    return {};
  // At rank 4 the launcher ignores the scale of an axis that keeps its length.
  const auto resamples_in_place = [](const AxisPlan& axis) {
    return axis.input == axis.output && axis.scale != 1;
  };
  if (plan[0].scale != 1 || std::ranges::any_of(plan, resamples_in_place)) return {};

  const bool channels_first = data.rank() == 4 && plan[1].scale == 1;
  if (!channels_first && plan.back().scale != 1) return {};
  const Format format = channels_first ? Format::NCHW : data.rank() == 4 ? Format::NHWC : Format::NLC;
  const AxisPlan& h = plan[channels_first ? 2 : 1];
  const AxisPlan& w = plan[channels_first ? 3 : 2];
  const Dims output_size = format == Format::NLC ? Dims{h.output} : Dims{h.output, w.output};
  const Tensor output =
      launch_upsample_nearest(executor, data.view({data.dims(), format}), output_size,
                              static_cast<float>(1 / h.scale), static_cast<float>(1 / w.scale), exact);
  return output.view({output.dims()});
}

}  // namespace

std::string ResizeNearest::describe() const {
  constexpr std::array kMappings{"half_pixel", "pytorch_half_pixel", "align_corners",    "asymmetric",
                                 "crop",       "symmetric",          "half_pixel_for_nn"};
  constexpr std::array kRoundings{"half_down", "half_up", "floor", "ceil"};
  constexpr std::array kAspects{"stretch", "not_larger", "not_smaller"};
  return fmt::format("ResizeNearest[mapping={}, rounding={}, aspect={}, axes={}]",
                     kMappings.at(static_cast<size_t>(mapping)), kRoundings.at(static_cast<size_t>(rounding)),
                     kAspects.at(static_cast<size_t>(aspect)), axes.empty() ? "all" : dims_text(axes));
}

Tensor ResizeNearest::launch(Executor& executor, const Operands& in) const {
  const Tensor& data = in[kData];
  const std::vector<AxisPlan> plan = plan_axes(*this, executor, in);
  Dims dims;
  for (const AxisPlan& axis : plan) dims.push_back(axis.output);
  if (volume(dims) == 0) return executor.allocate(data.type, {dims});
  if (auto output = try_upsample_nearest(*this, executor, data, plan)) return *output;

  Tensor output = executor.allocate(data.type, {dims});
  std::vector<AxisIndices> indices;
  indices.reserve(plan.size());
  for (const AxisPlan& axis : plan) indices.push_back(source_indices(*this, axis));
  launch_index_gather(executor, data, output, std::move(indices), fill_value(data.type, extrapolation_value));
  return output;
}

}  // namespace npu
