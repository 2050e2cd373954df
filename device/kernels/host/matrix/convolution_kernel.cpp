#include <algorithm>

#include "device/kernels/host/matrix/window_patches.h"

// A convolution is a product with a row for each window and a column for each filter, for each group. Its
// result has the channels last, and is transposed block by block if the output does not.
namespace npu {
namespace {

// A block that waits to be transposed stays in the second-level cache. Every panel width divides this.
constexpr int64_t kMostStagedFilters = 64;

// One matrix holds the filters of a whole depthwise convolution.
int64_t matrix_count(const ConvArguments& args) { return args.is_depthwise() ? 1 : args.groups; }

RightFactors filters_of(const ConvArguments& args, Threads& threads) {
  const Tensor& weights = args.weights;
  return {weights,
          {.depth = args.terms(),
           .columns = weights.dim(0) / matrix_count(args),
           .transposed = true,
           .taps = volume(weights.dims(), 2, weights.rank())},
          threads};
}

GemmTarget target_with_channels_last(const ConvArguments& args) {
  const int64_t filters = args.output.dim(1);
  return {{Cursor(args.output), filters},
          args.bias ? Cursor(*args.bias) : Cursor(),
          {args.addend ? Cursor(*args.addend) : Cursor(), filters},
          args.rectifies};
}

void store_as_planes(const MatrixView& block, WindowRange windows, int64_t first_filter, int64_t filters,
                     const Tensor& output) {
  const int64_t area = volume(output.dims(), 2, output.rank());
  const MatrixView planes{Cursor(output), area};
  for (int64_t window = windows.begin; window < windows.end;) {
    const int64_t count = std::min(windows.end - window, area - window % area);
    copy_matrix({block.from(window - windows.begin, 0).first, 1, block.row_step},
                planes.from(window / area * output.dim(1) + first_filter, window % area), filters, count);
    window += count;
  }
}

void run_conv(const ConvArguments& args, Threads& threads) {
  const RightFactors right = filters_of(args, threads);
  const WindowPatches patches(args, threads.thread_count());
  const bool is_staged = !has_channels_last(args.output);
  const int64_t matrices = matrix_count(args);
  const int64_t filters = args.weights.dim(0) / matrices;
  const int64_t widest = right.block_columns(patches.box_count() * matrices, threads);
  const int64_t width = is_staged ? std::min(widest, kMostStagedFilters) : widest;
  const int64_t across = divide_up(filters, width);
  const int64_t block_size = patches.box_size() * width;
  threads.for_ranges(
      patches.box_count() * matrices * across, block_size * (args.terms() / 8 + 1),
      [&](int64_t begin, int64_t end) {
        BlockProduct product(right, width);
        WindowPatches::Patch patch(patches);
        const Memory stage = is_staged ? allocate_scratch(args.output.type, block_size) : nullptr;
        for (int64_t i = begin; i < end; ++i) {
          patch.move_to(i / across / matrices);
          const int64_t matrix = i / across % matrices;
          const int64_t column = i % across * width;
          const int64_t count = std::min(width, filters - column);
          const int64_t filter = matrix * filters + column;
          GemmTarget target = target_with_channels_last(args).from(patch.windows().begin, filter);
          if (is_staged) target.matrix = {{stage.get(), args.output.type}, width};
          product.multiply(patch.from_channel(args.is_depthwise() ? column : matrix * args.weights.dim(1)),
                           matrix, column, count, target);
          if (is_staged) store_as_planes(target.matrix, patch.windows(), filter, count, args.output);
        }
      });
}

void rehearse_conv(const ConvArguments& args, Threads& threads) { filters_of(args, threads); }

const RegisterHostKernel<run_conv, rehearse_conv> kConvKernel;

}  // namespace
}  // namespace npu
