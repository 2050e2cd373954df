#include "device/kernels/quantization/quantize.h"

namespace npu {
namespace {

using SpreadAxes = std::vector<Spread::Axis>;

// `repeats` has an entry for each of `dims`, none of which is 0.
SpreadAxes merged_axes(const Dims& dims, const Dims& repeats) {
  SpreadAxes axes{{1, 1}};
  for (size_t i = 0; i < dims.size(); ++i) {
    Spread::Axis& outer = axes.back();
    if (repeats[i] >= dims[i]) {
      outer = {outer.length * dims[i], outer.repeat * dims[i]};
    } else if (outer.length == 1 || (outer.repeat == 1 && dims[i] % repeats[i] == 0)) {
      outer = {outer.length * dims[i], repeats[i]};
    } else {
      axes.push_back({dims[i], repeats[i]});
    }
  }
  return axes;
}

Dims broadcast_repeats(const Dims& from, const Dims& to) {
  Dims repeats = broadcast_steps(from, to);
  for (size_t axis = 0; axis < to.size(); ++axis) repeats[axis] = repeats[axis] == 0 ? to[axis] : 1;
  return repeats;
}

// Checks the scale's shape, and gives the positions along each axis of x that share a value.
Dims scale_repeats(const Granularity& granularity, std::string_view name, const Tensor& x,
                   const Tensor& scale) {
  if (is_per_tensor(scale)) return x.dims();
  check(!granularity.per_tensor_only, "input '{}' is {}, but must be a scalar", name,
        dims_text(scale.dims()));
  const int64_t axis = resolve_axis("axis", granularity.axis, x.rank());
  if (granularity.block_size == 0 || (scale.rank() == 1 && x.rank() > 1)) {
    scale.expect_dims(name, {x.dim(axis)});
    Dims repeats = x.dims();
    repeats[axis] = 1;
    return repeats;
  }
  Dims blocks = x.dims();
  blocks[axis] = divide_up(x.dim(axis), granularity.block_size);
  check(scale.dims() == blocks, "input '{}' is {}, but with a 'block_size' of {} must be {}", name,
        dims_text(scale.dims()), granularity.block_size, dims_text(blocks));
  Dims repeats(x.rank(), 1);
  repeats[axis] = granularity.block_size;
  return repeats;
}

void expect_shape_of_scale(std::string_view name, const Tensor& zero_point, const Tensor& scale) {
  if (!is_per_tensor(zero_point) || !is_per_tensor(scale)) zero_point.expect_dims(name, scale.dims());
}

Spread spread_over(Executor& executor, const Tensor& x, const Tensor& values, const Dims& repeats,
                   DataType working) {
  return {launch_cast(executor, values, working), merged_axes(x.dims(), repeats)};
}

Spread spread_constant(Executor& executor, const Tensor& x, double value, DataType working) {
  return spread_over(executor, x, launch_scalar(executor, working, value), x.dims(), working);
}

DataType division_type(const Tensor& scale) { return computing_type({scale.type}); }

// Float, unless it would round a difference, or a product that is then rounded again.
DataType product_type(const Operands& in, DataType to) {
  const bool long_difference = in[0].type == OPCERT_INT32 && in.has(2);
  const bool long_product = element_bytes(in[0].type) > 1 || in[1].type == OPCERT_FLOAT;
  return long_difference || (long_product && kHalfFloats.has(to)) ? OPCERT_DOUBLE : OPCERT_FLOAT;
}

std::string granularity_text(const Granularity& granularity) {
  if (granularity.per_tensor_only) return "per tensor";
  return fmt::format("axis={}, block_size={}", granularity.axis, granularity.block_size);
}

}  // namespace

std::string Quantize::describe() const {
  return fmt::format("Quantize[to={}, {}{}]", type_name(to), granularity_text(granularity),
                     rules.saturate ? "" : ", saturate=false");
}

Tensor Quantize::launch(Executor& executor, const Operands& in) const {
  const Tensor& x = in[0];
  const Dims repeats = scale_repeats(granularity, "y_scale", x, in[1]);
  if (in.has(2)) expect_shape_of_scale("y_zero_point", in[2], in[1]);
  Tensor output = executor.allocate(to, {x.dims()});
  if (output.size() == 0) return output;
  const DataType working = division_type(in[1]);
  // Adding -0 changes nothing, not even the sign of a zero.
  const Spread zero_point = in.has(2) ? spread_over(executor, x, in[2], repeats, working)
                                      : spread_constant(executor, x, -0.0, working);
  executor.queue(
      QuantizeArguments{x, spread_over(executor, x, in[1], repeats, working), zero_point, output, rules});
  return output;
}

std::string Dequantize::describe() const {
  return fmt::format("Dequantize[to={}, {}]", type_name(to), granularity_text(granularity));
}

Tensor Dequantize::launch(Executor& executor, const Operands& in) const {
  const Tensor& x = in[0];
  const Dims repeats = scale_repeats(granularity, "x_scale", x, in[1]);
  if (in.has(2)) expect_shape_of_scale("x_zero_point", in[2], in[1]);
  Tensor output = executor.allocate(to, {x.dims()});
  if (output.size() == 0) return output;
  const DataType working = product_type(in, to);
  const Spread zero_point = in.has(2) ? spread_over(executor, x, in[2], repeats, working)
                                      : spread_constant(executor, x, 0, working);
  executor.queue(
      DequantizeArguments{x, spread_over(executor, x, in[1], repeats, working), zero_point, output});
  return output;
}

Tensor launch_quantize(Executor& executor, const Tensor& x, const Tensor& scale, const Tensor& zero_point) {
  Tensor output = executor.allocate(zero_point.type, {x.dims()});
  if (output.size() == 0) return output;
  const auto broadcast = [&](const Tensor& values) {
    return spread_over(executor, x, values, broadcast_repeats(values.dims(), x.dims()), division_type(scale));
  };
  executor.queue(QuantizeArguments{x, broadcast(scale), broadcast(zero_point), output});
  return output;
}

}  // namespace npu
