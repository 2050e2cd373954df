#include "device/kernels/matrix/convolution.h"

#include "device/kernels/conversion/cast.h"
#include "device/kernels/elementwise/elementwise.h"
#include "device/kernels/matrix/quantized_operands.h"
#include "device/kernels/movement/strided_copy.h"

namespace npu {
namespace {

// All but the output and what is fused. The weights are input 1, and the bias input 2.
ConvArguments checked_operands(const Conv& op, const Tensor& x, const Operands& in) {
  const Tensor& w = in[1];
  if (x.rank() < 3 || w.rank() != x.rank() || x.dim(1) % op.groups != 0 || x.dim(1) / op.groups != w.dim(1) ||
      w.dim(0) % op.groups != 0) {
    refuse(OPCERT_INVALID, "inputs 'X' {} and 'W' {} do not suit each other where attribute 'group' is {}",
           dims_text(x.dims()), dims_text(w.dims()), op.groups);
  }
  std::optional<Tensor> bias;
  if (in.has(2)) bias.emplace(in[2]).expect_dims("B", {w.dim(0)});
  return {place_windows(op.window, {w.dims().begin() + 2, w.dims().end()}, x.dims()), op.groups, x, w, bias};
}

Dims result_dims(const ConvArguments& args) {
  return args.geometry.each(&WindowAxis::windows, {args.image.dim(0), args.weights.dim(0)});
}

Tensor convolve(Executor& executor, ConvArguments args, bool channels_last = false) {
  const Dims dims = result_dims(args);
  const Tensor output = args.output = channels_last ? allocate_channels_last(executor, args.image.type, dims)
                                                    : executor.allocate(args.image.type, {dims});
  if (output.size() > 0) executor.queue(std::move(args));
  return output;
}

}  // namespace

Tensor along_channels(const Tensor& list, const Tensor& image) {
  Dims dims(image.rank() - 1, 1);
  dims[0] = list.size();
  return list.reshaped(std::move(dims));
}

std::string Conv::describe() const {
  return fmt::format("Conv[{}, groups={}{}]{}{}", window.describe(), groups,
                     channels_last ? ", channels_last" : "", adds ? "+Add" : "", rectifies ? "+Relu" : "");
}

Tensor Conv::launch(Executor& executor, const Operands& in) const {
  ConvArguments args = checked_operands(*this, in[0], in);
  // Shapes are known only now. An Add that broadcasts runs by itself after all.
  if (adds && in[kAddend].dims() != result_dims(args)) {
    const Tensor sums = convolve(executor, std::move(args));
    const Tensor y =
        launch_binary(executor, BinaryFunction::add, sums, launch_to_channels_first(executor, in[kAddend]));
    return rectifies ? launch_unary(executor, {UnaryFunction::relu}, y) : y;
  }
  if (adds) args.addend = launch_to_channels_last(executor, in[kAddend]);
  args.rectifies = rectifies;
  return convolve(executor, std::move(args), channels_last);
}

Tensor QuantizedConv::launch(Executor& executor, const Operands& in) const {
  const Tensor sums = conv.launch(executor, in);
  const Tensor x_scale = aligned_parameter("x_scale", in[3], in[0], ParameterScope::tensor);
  const Tensor w_scale = aligned_parameter("w_scale", in[4], in[1], ParameterScope::filter);
  return launch_scaled_to_output(executor, sums, x_scale, along_channels(w_scale, sums), in[5], in[6]);
}

Values CausalConv::launch(Executor& executor, const Operands& in) const {
  const Tensor& input = in[0];
  const Tensor& weight = in[1];
  input.expect_rank("input", 3);
  weight.expect_rank("weight", 3);
  const int64_t channels = input.dim(1);
  const int64_t kernel = weight.dim(2);
  weight.expect_dims("weight", {channels, 1, std::max<int64_t>(kernel, 1)});
  if (in.has(2)) in[2].expect_dims("bias", {channels});
  const Dims state_dims{input.dim(0), channels, kernel - 1};
  const Tensor past = in.has(3) ? in[3] : launch_zeros(executor, input.type, state_dims);
  past.expect_dims("past_state", state_dims);

  const Tensor signal = launch_concat(executor, {past, input}, 2);
  const Tensor sums =
      input.size() == 0
          ? executor.allocate(OPCERT_FLOAT, {input.dims()})
          : convolve(executor,
                     checked_operands({.groups = channels}, launch_cast(executor, signal, OPCERT_FLOAT), in));
  return {sums, launch_slice(executor, signal, 2, input.dim(2), kernel - 1)};
}

}  // namespace npu
