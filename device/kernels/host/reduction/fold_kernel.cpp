#include <array>
#include <limits>

#include "device/kernels/host/reduction/fold_loops.h"
#include "device/kernels/host/reduction/tiles.h"

namespace npu {
namespace {

// What a fold of no elements of `type` gives.
template <class T>
T fold_identity(Fold fold, DataType type) {
  if (fold != Fold::max && fold != Fold::min) return fold == Fold::product ? 1 : 0;
  if constexpr (std::is_floating_point_v<T>) {
    return fold == Fold::max ? -std::numeric_limits<T>::infinity() : std::numeric_limits<T>::infinity();
  } else {
    return with_integer_type(type, [&]<class Stored>(Stored) {
      return static_cast<T>(fold == Fold::max ? std::numeric_limits<Stored>::min()
                                              : std::numeric_limits<Stored>::max());
    });
  }
}

// One thread's share of a launch.
template <class T>
class Folder {
 public:
  explicit Folder(const FoldArguments& args)
      : split_(args.split),
        divisor_(args.divisor),
        identity_(fold_identity<T>(args.fold, args.input.type)),
        loops_(fold_loops<T>(args.fold)),
        joining_loops_(fold_loops<T>(joining_fold(args.fold))),
        input_(args.input),
        output_(args.output) {}

  // Where the last axis has length 1.
  void fold_rows(int64_t begin, int64_t end) {
    for (int64_t first = begin; first < end; first += kAxisTileLength) {
      const int64_t count = std::min(end - first, kAxisTileLength);
      T* totals = output_.tile(first);
      for (int64_t i = 0; i < count; ++i) totals[i] = fold_row((first + i) * split_.length);
      finish(first, count);
    }
  }

  void fold_strip(const ColumnStrips::Strip& strip) {
    T* totals = output_.tile(strip.reduced_offset);
    std::fill_n(totals, strip.width, identity_);
    if (split_.inner < kNarrowWidth && split_.length * split_.inner > kAxisTileLength) {
      fold_narrow_slab(strip.offset, totals);
    } else {
      for (int64_t row = 0; row < split_.length; ++row)
        loops_.across(totals, input_.read(strip.offset + row * split_.inner, strip.width), strip.width);
    }
    finish(strip.reduced_offset, strip.width);
  }

 private:
  static constexpr int64_t kNarrowWidth = 32;

  T fold_row(int64_t offset) {
    T total = identity_;
    for (int64_t done = 0; done < split_.length; done += kAxisTileLength) {
      const int64_t count = std::min(split_.length - done, kAxisTileLength);
      total = loops_.along(total, input_.read(offset + done, count), count);
    }
    return total;
  }

  // Rows that fill few vectors or none, such as the pixels of an RGB image, are taken several at a time.
  void fold_narrow_slab(int64_t offset, T* totals) {
    const int64_t size = split_.length * split_.inner;
    const int64_t width = split_.inner * (kAxisTileLength / kNarrowWidth);
    std::array<T, kAxisTileLength> partial;
    std::fill_n(partial.data(), width, identity_);
    for (int64_t done = 0; done < size; done += width) {
      const int64_t count = std::min(size - done, width);
      loops_.across(partial.data(), input_.read(offset + done, count), count);
    }
    for (int64_t at = 0; at < width; at += split_.inner)
      joining_loops_.across(totals, &partial[at], split_.inner);
  }

  void finish(int64_t first, int64_t count) {
    if (divisor_ != 1) {
      T* totals = output_.tile(first);
      const auto divisor = static_cast<T>(divisor_);
      for (int64_t i = 0; i < count; ++i) totals[i] /= divisor;
    }
    output_.commit(first, count);
  }

  AxisSplit split_;
  int64_t divisor_;
  T identity_;
  FoldLoops<T> loops_;
  FoldLoops<T> joining_loops_;
  AxisTileReader<T> input_;
  AxisTileWriter<T> output_;
};

void run_fold(const FoldArguments& args, Threads& threads) {
  const ColumnStrips strips(args.split);
  with_accumulator_type(accumulator_type(args.input.type), [&]<class T>(T) {
    threads.for_ranges(strips.count(), strips.elements_in_each(), [&](int64_t begin, int64_t end) {
      Folder<T> folder(args);
      if (args.split.inner == 1) return folder.fold_rows(begin, end);
      for (int64_t i = begin; i < end; ++i) folder.fold_strip(strips[i]);
    });
  });
}

const RegisterHostKernel<run_fold> kFoldKernel;

}  // namespace
}  // namespace npu
