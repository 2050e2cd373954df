#include <algorithm>

#include "reference/engine/operator.h"
#include "reference/ops/image/nearest.h"

namespace opcert {
namespace {

using enum ElementType;

Real single(Real value) { return float_format(float32).round(value); }

// Input cells per output cell.
Real step_of(int64_t rank, int64_t input_length, int64_t output_length, float argument) {
  if (rank == 4 && input_length == output_length) return 1;
  return argument > 0 ? argument : single(single(input_length) / single(output_length));
}

std::vector<Source> sources_along(int64_t input_length, int64_t output_length, Real step, bool exact_mode) {
  std::vector<Source> sources;
  for (int64_t d = 0; d < output_length; ++d) {
    const Real position = single(single(single(d) + (exact_mode ? 0.5L : 0)) * step);
    sources.push_back(
        Source::exactly(static_cast<int64_t>(std::min<Real>(std::floor(position), input_length - 1))));
  }
  return sources;
}

Outputs upsample_nearest(const Node& node, const Inputs& in) {
  const Expected& data = in.tensor(0);
  require(data.rank() == 3 || data.rank() == 4, "the rank must be 3 or 4, not {}", data.rank());
  const std::string layout = node.has("layout") ? node.one_of("layout", {"NLC", "NCHW", "NHWC"})
                             : data.rank() == 3 ? "NLC"
                                                : "NCHW";
  require(std::ssize(layout) == data.rank(), "layout {} does not fit rank {}", layout, data.rank());
  const auto& sizes = node.attr<std::vector<int64_t>>("output_size");
  require(std::ssize(sizes) == data.rank() - 2, "attribute 'output_size' must have {} entries, not {}",
          data.rank() - 2, sizes.size());
  const std::vector<float> arguments{node.attr<float>("scales_h"), node.attr<float>("scales_w")};
  require(std::isfinite(arguments[0]) && std::isfinite(arguments[1]), "the scales must be finite");
  const bool exact_mode = node.flag("exact_mode");

  const int64_t first_spatial = layout == "NCHW" ? 2 : 1;
  Shape shape = data.shape();
  for (int64_t i = 0; i < std::ssize(sizes); ++i) {
    require(0 < sizes[i] && sizes[i] <= highest_of(int32), "attribute 'output_size' cannot hold {}",
            sizes[i]);
    require(shape[first_spatial + i] > 0, "an empty axis cannot be resized");
    shape[first_spatial + i] = sizes[i];
  }
  check_output_size(shape);

  Sources sources;
  for (int64_t axis = 0; axis < data.rank(); ++axis) {
    const int64_t i = axis - first_spatial;
    const bool spatial = 0 <= i && i < std::ssize(sizes);
    const Real step = spatial ? step_of(data.rank(), data.dim(axis), shape[axis], arguments[i]) : 1;
    sources.push_back(sources_along(data.dim(axis), shape[axis], step, spatial && exact_mode));
  }
  return {gather_nearest(data, sources)};
}

const DefineSchema kSchema({
    .domain = "npu",
    .name = "UpsampleNearest",
    .attributes = {{.name = "exact_mode", .type = AttributeType::integer, .default_value = int64_t{0}},
                   {.name = "layout", .type = AttributeType::string},
                   {.name = "output_size", .type = AttributeType::integers, .required = true},
                   {.name = "scales_h", .type = AttributeType::real, .default_value = 0.0F},
                   {.name = "scales_w", .type = AttributeType::real, .default_value = 0.0F}},
    .inputs = {{"x", "T"}},
    .outputs = {{"y", "T"}},
    .constraints = {tensors_of("T", {float32, float16, bfloat16, uint8})},
});

const DefineOperator kUpsampleNearest({
    .domain = "npu",
    .name = "UpsampleNearest",
    .versions = {1},
    .evaluate = upsample_nearest,
    .shape_rule =
        {"UpsampleNearest keeps the type, and output_size replaces the spatial dimensions of the layout."},
    .value_rule =
        {"UpsampleNearest copies element min(floor((d + 0.5) * r), I - 1) in exact mode and "
         "min(floor(d * r), I - 1) otherwise, worked out in float; r is input cells per output cell."},
});

}  // namespace
}  // namespace opcert
