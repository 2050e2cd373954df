#include <algorithm>

#include "device/kernels/host/matrix/convolution_by_gemm.h"
#include "device/kernels/host/matrix/matmul_kernel.h"
#include "device/kernels/host/matrix/onednn_call.h"

namespace npu {
namespace {

// oneDNN unrolls its code over the kernel and the padding, so it gets only the sizes that models use.
bool is_usual_axis(const WindowAxis& axis) {
  constexpr int64_t kLongest = 256;
  return axis.extent() <= kLongest && axis.stride <= kLongest && axis.dilation <= kLongest &&
         axis.pad_begin < axis.extent() && axis.pad_end < axis.extent();
}

bool is_for_onednn(const ConvArguments& args) {
  return args.geometry.axes.size() <= 3 && std::ranges::all_of(args.geometry.axes, is_usual_axis) &&
         suits_onednn(args.output, args.terms(), {&args.image, &args.weights});
}

void add_to_rows(const Tensor& bias, const Tensor& matrices, Threads& threads) {
  const int64_t rows = matrices.dim(1);
  const int64_t columns = matrices.dim(2);
  threads.for_ranges(matrices.dim(0) * rows, columns, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      const float addend = elements<float>(bias)[row % rows];
      for (float& sum : std::span(elements<float>(matrices) + row * columns, columns)) sum += addend;
    }
  });
}

// On a large image, changing the layout twice takes longer than a pointwise convolution itself. As a product
// of the filters and the image, it needs no change.
bool convolve_as_product(const ConvArguments& args, Threads& threads, bool run) {
  constexpr int64_t kMinPixels = 128;
  const auto is_pointwise = [](const WindowAxis& axis) {
    return axis.kernel == 1 && axis.stride == 1 && axis.windows == axis.length;
  };
  const int64_t pixels = volume(args.output.dims(), 2, args.output.rank());
  if (args.groups > 1 || pixels < kMinPixels || !std::ranges::all_of(args.geometry.axes, is_pointwise))
    return false;
  const int64_t batch = args.image.dim(0);
  const int64_t filters = args.weights.dim(0);
  const MatMulArguments product{args.weights.reshaped({1, filters, args.terms()}),
                                args.image.reshaped({batch, args.terms(), pixels}),
                                args.output.reshaped({batch, filters, pixels})};
  if (!multiply_with_onednn(product, threads, run)) return false;
  // oneDNN's fast products take a bias only for their columns.
  if (run && args.bias) add_to_rows(*args.bias, product.output, threads);
  return true;
}

Dims grouped_weight_dims(const ConvArguments& args) {
  Dims dims = args.weights.dims();
  dims[0] /= args.groups;
  if (args.groups > 1) dims.insert(dims.begin(), args.groups);
  return dims;
}

// oneDNN chooses the layouts, since its fast kernels want neighbouring channels side by side.
dnnl::convolution_forward::primitive_desc plan_convolution(const ConvArguments& args) {
  const WindowGeometry& geometry = args.geometry;
  // It counts the gaps between taps.
  Dims gaps = geometry.each(&WindowAxis::dilation);
  for (int64_t& gap : gaps) --gap;
  return {OneDnnCall::engine(),
          dnnl::prop_kind::forward_inference,
          dnnl::algorithm::convolution_direct,
          floats_in_any_layout(args.image.dims()),
          floats_in_any_layout(grouped_weight_dims(args)),
          args.bias ? plain_floats(args.bias->dims()) : dnnl::memory::desc(),
          floats_in_any_layout(args.output.dims()),
          geometry.each(&WindowAxis::stride),
          gaps,
          geometry.each(&WindowAxis::pad_begin),
          geometry.each(&WindowAxis::pad_end),
          OneDnnCall::attributes(),
          /*allow_empty=*/true};
}

// Without `run`, it only compiles and packs. False if oneDNN does not take the convolution.
bool convolve_with_onednn(const ConvArguments& args, Threads& threads, bool run) {
  if (!is_for_onednn(args)) return false;
  if (convolve_as_product(args, threads, run)) return true;
  OneDnnCall call(threads, args.output, args.terms());
  const auto plan = plan_convolution(args);
  if (!OneDnnCall::is_fast(plan)) return false;
  const dnnl::convolution_forward primitive(plan);
  if (!run && args.weights.packed == nullptr) return true;
  const dnnl::memory weights =
      call.packed(args.weights, OneDnnCall::wrap(args.weights, plain_floats(grouped_weight_dims(args))),
                  plan.weights_desc());
  if (!run) return true;

  const dnnl::memory image = OneDnnCall::wrap(args.image, plain_floats(args.image.dims()));
  const dnnl::memory output = OneDnnCall::wrap(args.output, plain_floats(args.output.dims()));
  const bool is_direct = plan.dst_desc() == output.get_desc();
  const dnnl::memory result =
      is_direct ? output : OneDnnCall::temporary(OneDnnCall::Buffer::result, plan.dst_desc());
  OneDnnCall::Arguments arguments{
      {DNNL_ARG_SRC, call.arranged(image, plan.src_desc(), OneDnnCall::Buffer::source)},
      {DNNL_ARG_WEIGHTS, weights},
      {DNNL_ARG_DST, result}};
  if (args.bias) arguments[DNNL_ARG_BIAS] = OneDnnCall::wrap(*args.bias, plan.bias_desc());
  call.execute(primitive, plan, std::move(arguments));
  if (!is_direct) call.reorder(result, output);
  return true;
}

void run_conv(const ConvArguments& args, Threads& threads) {
  if (!convolve_with_onednn(args, threads, /*run=*/true)) convolve_by_gemm(args, threads);
}

void rehearse_conv(const ConvArguments& args, Threads& threads) {
  convolve_with_onednn(args, threads, /*run=*/false);
}

const RegisterHostKernel<run_conv, rehearse_conv> kConvKernel;

}  // namespace
}  // namespace npu
