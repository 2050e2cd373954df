#include "device/kernels/normalization/normalize.h"

#include <algorithm>

#include "device/kernels/movement/strided_copy.h"

namespace npu {
namespace {

// The first axis of `x` along which the parameter does not repeat, or else the rank.
int64_t first_varying_axis(std::string_view name, const Tensor& parameter, const Tensor& x) {
  parameter.expect_broadcasts_to(name, x.dims());
  const auto varying = std::ranges::find_if(parameter.dims(), [](int64_t dim) { return dim != 1; });
  return x.rank() - (parameter.dims().end() - varying);
}

}  // namespace

std::string LayerNorm::describe() const {
  return fmt::format("LayerNorm[axis={}, epsilon={}, centers={}, gives_statistics={}]", axis, epsilon,
                     centers, gives_statistics);
}

Values LayerNorm::launch(Executor& executor, const Operands& in) const {
  const Tensor& x = in[0];
  const int64_t first = resolve_axis("axis", axis, x.rank());
  int64_t varying = std::min(first, first_varying_axis(centers ? "Scale" : "scale", in[1], x));
  if (in.has(2)) varying = std::min(varying, first_varying_axis("B", in[2], x));

  NormalizeArguments args{
      .epsilon = epsilon, .centers = centers, .output = executor.allocate(result_type, {x.dims()})};
  Values outputs{args.output};
  if (gives_statistics) {
    Dims dims = x.dims();
    std::fill(dims.begin() + first, dims.end(), 1);
    args.statistics = {executor.allocate(in[1].type, {dims}), executor.allocate(in[1].type, {dims})};
    outputs.insert(outputs.end(), {args.statistics->mean, args.statistics->inverse_deviation});
  }
  if ((args.statistics ? args.statistics->mean : x).size() == 0) return outputs;

  args.input = x.reshaped(
      {volume(x.dims(), 0, varying), volume(x.dims(), varying, first), volume(x.dims(), first, x.rank()), 1});
  Dims parameter_dims = x.dims();
  std::fill_n(parameter_dims.begin(), varying, 1);
  args.scale = launch_expand(executor, in[1], parameter_dims);
  if (in.has(2)) args.bias = launch_expand(executor, in[2], parameter_dims);
  executor.queue(std::move(args));
  return outputs;
}

std::string GroupNorm::describe() const {
  return fmt::format("GroupNorm[groups={}, epsilon={}]", groups ? std::to_string(*groups) : "C", epsilon);
}

Tensor GroupNorm::launch(Executor& executor, const Operands& in) const {
  const Tensor& x = in[0];
  x.expect_channel_axis(groups ? "X" : "input");
  const int64_t channels = x.dim(1);
  in[1].expect_dims("scale", {channels});
  in[2].expect_dims(groups ? "bias" : "B", {channels});
  const int64_t count = groups.value_or(std::max<int64_t>(channels, 1));
  check(channels % count == 0, "attribute 'num_groups' is {}, which does not divide {} channels", count,
        channels);

  const Tensor output = executor.allocate(x.type, {x.dims()});
  if (output.size() == 0) return output;
  const Tensor grouped = x.reshaped({x.dim(0), count, channels / count, volume(x.dims(), 2, x.rank())});
  executor.queue(NormalizeArguments{epsilon, true, grouped, in[1], in[2], output});
  return output;
}

}  // namespace npu
