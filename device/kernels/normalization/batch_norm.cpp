#include "device/kernels/normalization/batch_norm.h"

#include "device/kernels/conversion/cast.h"
#include "device/kernels/elementwise/elementwise.h"
#include "device/kernels/reduction/reduce.h"

namespace npu {
namespace {

// X as [N, C, ...], and the shape of what it has for each channel.
struct BatchView {
  Tensor x;
  Dims channel_dims;

  int64_t first_inner_axis() const { return 1 + std::ssize(channel_dims); }
};

BatchView view_as_batch(const Tensor& input, bool per_activation) {
  check(input.rank() >= 1, "input 'X' has no batch axis");
  const Tensor x = input.rank() == 1 ? input.reshaped({input.dim(0), 1}) : input;
  return {x, per_activation ? Dims(x.dims().begin() + 1, x.dims().end()) : Dims{x.dim(1)}};
}

}  // namespace

std::string BatchMoments::describe() const {
  return fmt::format("BatchMoments[per_activation={}]", per_activation);
}

Values BatchMoments::launch(Executor& executor, const Operands& in) const {
  const BatchView batch = view_as_batch(in[0], per_activation);
  Dims axes = axis_range(batch.first_inner_axis(), batch.x.rank());
  axes.push_back(0);
  const Tensor mean = launch_reduce(executor, Reduction::mean, batch.x, axes);
  const Tensor deviations = launch_binary(executor, BinaryFunction::sub, batch.x, mean);
  const Tensor variance = launch_reduce(executor, Reduction::mean_of_squares, deviations, axes);
  return {mean.reshaped(batch.channel_dims), variance.reshaped(batch.channel_dims)};
}

std::string RunningAverage::describe() const { return fmt::format("RunningAverage[momentum={}]", momentum); }

Tensor RunningAverage::launch(Executor& executor, const Operands& in) const {
  in[0].expect_dims(name, in[1].dims());
  const auto weighted = [&](const Tensor& statistic, double weight) {
    return launch_binary(executor, BinaryFunction::mul, statistic,
                         launch_scalar(executor, statistic.type, weight));
  };
  const Tensor kept = weighted(in[0], momentum);
  return launch_binary(executor, BinaryFunction::add, kept, weighted(in[1], 1.0 - momentum));
}

std::string BatchNormFactor::describe() const { return fmt::format("BatchNormFactor[epsilon={}]", epsilon); }

Tensor BatchNormFactor::launch(Executor& executor, const Operands& in) const {
  const Tensor& scale = in[0];
  const Tensor& variance = in[1];
  check(scale.dims() == variance.dims(), "input 'scale' is {}, but 'var' is {}", dims_text(scale.dims()),
        dims_text(variance.dims()));
  const Tensor padded = launch_unary(executor, {UnaryFunction::affine, 1, epsilon}, variance);
  return launch_binary(executor, BinaryFunction::div, scale,
                       launch_unary(executor, {UnaryFunction::sqrt}, padded));
}

std::string ChannelAffine::describe() const {
  return fmt::format("ChannelAffine[per_activation={}]", per_activation);
}

Tensor ChannelAffine::launch(Executor& executor, const Operands& in) const {
  const BatchView batch = view_as_batch(in[0], per_activation);
  in[1].expect_dims("mean", batch.channel_dims);
  in[2].expect_dims("scale", batch.channel_dims);
  in[3].expect_dims("B", batch.channel_dims);
  const Tensor output = executor.allocate(in[0].type, {in[0].dims()});
  if (output.size() == 0) return output;
  const AxisSplit split = split_at_axes(batch.x.dims(), 1, batch.first_inner_axis());
  executor.queue(ChannelAffineArguments{split, batch.x, in[1], in[2], in[3], output});
  return output;
}

}  // namespace npu
