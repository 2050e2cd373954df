#include "device/kernels/image/resize_geometry.h"

#include <hwy/base.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace npu {
namespace {

int64_t to_length(double length) {
  check(length < 0x1p55, "an output length of {} is too large", length);
  return static_cast<int64_t>(length);
}

void plan_sizes(ResizeGeometry::Aspect aspect, const Dims& sizes, const std::vector<AxisPlan*>& selected) {
  for (size_t i = 0; i < sizes.size(); ++i) {
    AxisPlan& axis = *selected[i];
    check(sizes[i] == 0 || (sizes[i] > 0 && axis.input > 0), "input 'sizes' asks for {} from {}", sizes[i],
          axis.input);
    axis.output = sizes[i];
    if (axis.input > 0) axis.scale = static_cast<double>(axis.output) / static_cast<double>(axis.input);
  }
  if (aspect == ResizeGeometry::Aspect::stretch) return;
  const auto [smallest, largest] = std::ranges::minmax(selected, {}, &AxisPlan::scale);
  const double scale = (aspect == ResizeGeometry::Aspect::not_larger ? smallest : largest)->scale;
  for (AxisPlan* axis : selected) {
    axis->scale = scale;
    axis->output = to_length(std::round(scale * static_cast<double>(axis->input)));
  }
}

template <class T>
FillValue bytes_of(T value) {
  FillValue fill{};
  std::memcpy(fill.data(), &value, sizeof(value));
  return fill;
}

}  // namespace

Dims output_dims(const std::vector<AxisPlan>& plan) {
  Dims dims;
  for (const AxisPlan& axis : plan) dims.push_back(axis.output);
  return dims;
}

std::string ResizeGeometry::describe() const {
  constexpr std::array kMappings{"half_pixel", "pytorch_half_pixel", "align_corners",    "asymmetric",
                                 "crop",       "symmetric",          "half_pixel_for_nn"};
  constexpr std::array kAspects{"stretch", "not_larger", "not_smaller"};
  return fmt::format("mapping={}, aspect={}, axes={}", kMappings.at(static_cast<size_t>(mapping)),
                     kAspects.at(static_cast<size_t>(aspect)), axes.empty() ? "all" : dims_text(axes));
}

std::vector<AxisPlan> ResizeGeometry::plan_axes(Executor& executor, const Operands& in) const {
  enum Operand : size_t { kData, kRoi, kScales, kSizes };
  std::vector<AxisPlan> plan;
  for (const int64_t length : in[kData].dims()) plan.push_back({.input = length, .output = length});
  std::vector<AxisPlan*> selected;
  const int64_t rank = std::ssize(plan);
  for (const int64_t axis : axes.empty() ? axis_range(0, rank) : resolve_axes("axes", axes, rank)) {
    plan[axis].selected = true;
    selected.push_back(&plan[axis]);
  }
  const auto given = [&](Operand operand) { return in.has(operand) && in[operand].size() > 0; };
  check(given(kScales) != given(kSizes), "it needs either 'scales' or 'sizes', and not both");

  if (mapping == Mapping::crop && given(kRoi)) {
    in[kRoi].expect_dims("roi", {2 * std::ssize(selected)});
    const std::vector<double> roi = executor.read_reals(in[kRoi]);
    for (size_t i = 0; i < selected.size(); ++i) {
      selected[i]->crop_from = roi[i];
      selected[i]->crop_to = roi[selected.size() + i];
    }
  }
  if (given(kSizes)) {
    in[kSizes].expect_dims("sizes", {std::ssize(selected)});
    plan_sizes(aspect, executor.read_integers(in[kSizes]), selected);
    return plan;
  }
  in[kScales].expect_dims("scales", {std::ssize(selected)});
  const std::vector<double> scales = executor.read_reals(in[kScales]);
  for (size_t i = 0; i < scales.size(); ++i) {
    check(only_enlarges ? scales[i] >= 1 : scales[i] > 0, "'scales' has the entry {}, which is too small",
          scales[i]);
    selected[i]->scale = scales[i];
    selected[i]->output = to_length(scales[i] * static_cast<double>(selected[i]->input));
  }
  return plan;
}

double ResizeGeometry::source_position(const AxisPlan& axis, int64_t output_position) const {
  const auto x = static_cast<double>(output_position);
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

bool ResizeGeometry::extrapolates(const AxisPlan& axis, double position) const {
  return mapping == Mapping::crop && !(position >= 0 && position <= static_cast<double>(axis.input - 1));
}

FillValue ResizeGeometry::extrapolated_element(DataType type) const {
  const float value = extrapolation_value;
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

}  // namespace npu
