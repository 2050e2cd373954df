#include "device/kernels/host/matrix/convolution_by_gemm.h"

#include <algorithm>

#include "device/kernels/host/matrix/gemm.h"

namespace npu {
namespace {

constexpr int64_t kTermsPerBlock = 256;

// One thread's share of a convolution. `Word` has the size of an element, since only the GEMM computes.
template <class Word>
class WindowColumns {
 public:
  explicit WindowColumns(const ConvArguments& args)
      : args_(args),
        axes_(args.geometry.axes),
        gemm_(gemm_for(args.output.type)),
        terms_(args.terms()),
        filters_(args.weights.dim(0) / args.groups),
        pixels_(volume(args.image.dims(), 2, args.image.rank())),
        windows_(volume(args.output.dims(), 2, args.output.rank())),
        columns_(std::min(terms_, kTermsPerBlock) * std::min(windows_, kGemmBlockColumns)),
        taps_(axes_.size()) {}

  // `slab` counts the groups of all the images.
  void convolve_block(int64_t slab, int64_t first_window) {
    width_ = std::min(kGemmBlockColumns, windows_ - first_window);
    const int64_t first_filter = slab % args_.groups * filters_;
    Word* output = elements<Word>(args_.output) + slab * filters_ * windows_ + first_window;
    for (int64_t filter = 0; filter < filters_; ++filter) {
      std::fill_n(output + filter * windows_, width_,
                  args_.bias ? elements<Word>(*args_.bias)[first_filter + filter] : Word{});
    }
    find_runs(first_window);
    const Word* channels = elements<Word>(args_.image) + slab * args_.weights.dim(1) * pixels_;
    for (int64_t first_term = 0; first_term < terms_; first_term += kTermsPerBlock) {
      const int64_t depth = std::min(kTermsPerBlock, terms_ - first_term);
      std::fill_n(columns_.begin(), depth * width_, Word{});
      for (int64_t k = 0; k < depth; ++k) gather_term(channels, first_term + k, &columns_[k * width_]);
      for (int64_t filter = 0; filter < filters_; filter += kGemmBlockRows) {
        const Word* weights = elements<Word>(args_.weights) + (first_filter + filter) * terms_ + first_term;
        gemm_({{weights, terms_},
               {columns_.data(), width_},
               output + filter * windows_,
               windows_,
               std::min(kGemmBlockRows, filters_ - filter),
               depth,
               width_});
      }
    }
  }

 private:
  void find_runs(int64_t window) {
    runs_.clear();
    run_starts_.clear();
    const int64_t per_row = axes_.back().windows;
    for (const int64_t end = window + width_; window < end; window += runs_.back().size()) {
      runs_.push_back({window % per_row, std::min(per_row, window % per_row + end - window)});
      int64_t rest = window / per_row;
      for (size_t axis = axes_.size() - 1; axis-- > 0; rest /= axes_[axis].windows)
        run_starts_.push_back(rest % axes_[axis].windows);
    }
  }

  // Where the row that a run reads with the present taps starts in a channel. Negative if it is padding.
  int64_t row_offset(size_t run) const {
    const int64_t* start = run_starts_.data() + run * (axes_.size() - 1);
    int64_t offset = 0;
    int64_t step = axes_.back().length;
    for (size_t axis = axes_.size() - 1; axis-- > 0; step *= axes_[axis].length) {
      const int64_t position = axes_[axis].position(*start++, taps_[axis]);
      if (position < 0 || position >= axes_[axis].length) return -1;
      offset += position * step;
    }
    return offset;
  }

  // Copies what one weight meets in each window of the block, and leaves the padding as it is.
  void gather_term(const Word* channels, int64_t term, Word* to) {
    for (size_t axis = axes_.size(); axis-- > 0; term /= axes_[axis].kernel)
      taps_[axis] = term % axes_[axis].kernel;
    const Word* channel = channels + term * pixels_;
    const WindowAxis& last = axes_.back();
    const int64_t stride = last.stride;
    const WindowRange inside = last.windows_inside(taps_.back());
    for (size_t run = 0; run < runs_.size(); to += runs_[run++].size()) {
      const int64_t begin = std::max(runs_[run].begin, inside.begin);
      const int64_t count = std::min(runs_[run].end, inside.end) - begin;
      const int64_t row = row_offset(run);
      if (row < 0 || count <= 0) continue;
      const Word* from = channel + row + last.position(begin, taps_.back());
      Word* first = to + (begin - runs_[run].begin);
      if (stride == 1) {
        std::copy_n(from, count, first);
      } else {
        for (int64_t i = 0; i < count; ++i) first[i] = from[i * stride];
      }
    }
  }

  const ConvArguments& args_;
  const std::vector<WindowAxis>& axes_;
  GemmFunction gemm_;
  int64_t terms_;
  // Of one group.
  int64_t filters_;
  int64_t pixels_;
  int64_t windows_;
  std::vector<Word> columns_;
  Dims taps_;
  // The block's windows, as runs along the last axis, and each run's place on the other axes, innermost
  // first.
  int64_t width_ = 0;
  std::vector<WindowRange> runs_;
  Dims run_starts_;
};

template <class Word>
void convolve_blocks(const ConvArguments& args, int64_t per_slab, int64_t begin, int64_t end) {
  WindowColumns<Word> columns(args);
  for (int64_t i = begin; i < end; ++i)
    columns.convolve_block(i / per_slab, i % per_slab * kGemmBlockColumns);
}

}  // namespace

void convolve_by_gemm(const ConvArguments& args, Threads& threads) {
  const auto convolve =
      element_bytes(args.output.type) == 4 ? convolve_blocks<uint32_t> : convolve_blocks<uint64_t>;
  const int64_t per_slab = divide_up(volume(args.output.dims(), 2, args.output.rank()), kGemmBlockColumns);
  const int64_t blocks = args.output.dim(0) * args.groups * per_slab;
  threads.for_ranges(blocks, args.output.size() / blocks * (args.terms() + 1),
                     [&](int64_t begin, int64_t end) { convolve(args, per_slab, begin, end); });
}

}  // namespace npu
