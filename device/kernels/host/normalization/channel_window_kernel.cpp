#include <algorithm>

#include "device/kernels/host/host_kernel.h"
#include "device/kernels/host/reduction/fold_loops.h"
#include "device/kernels/normalization/channel_window.h"

namespace npu {
namespace {

// Each window is summed afresh: a sliding sum would keep the rounding errors of large elements that have left
// it.
template <class T>
void sum_channel_windows(const ChannelWindowArguments& args, int64_t begin, int64_t end) {
  const FoldLoops<T> squares = fold_loops<T>(Fold::sum_of_squares);
  const int64_t inner = args.split.inner;
  for (int64_t plane = begin; plane < end; ++plane) {
    const int64_t channel = plane % args.split.length;
    const int64_t first = plane - std::min(args.back, channel);
    const int64_t last = plane + std::min(args.ahead, args.split.length - 1 - channel);
    T* sums = elements<T>(args.output) + plane * inner;
    std::fill_n(sums, inner, T{0});
    squares.across(sums, elements<T>(args.input) + first * inner, last - first + 1, inner, inner);
  }
}

void run_channel_window(const ChannelWindowArguments& args, Threads& threads) {
  with_real_type(args.input.type, [&]<class T>(T) {
    threads.for_ranges(args.split.outer * args.split.length, args.split.inner * (args.back + args.ahead + 1),
                       [&](int64_t begin, int64_t end) { sum_channel_windows<T>(args, begin, end); });
  });
}

const RegisterHostKernel<run_channel_window> kChannelWindowKernel;

}  // namespace
}  // namespace npu
