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
        piece_(args.input.type == kAccumulatorType<T> ? kPieceInPlace : kConvertedPiece),
        input_(args.input, std::min(piece_, args.input.size())),
        output_(args.output) {}

  // Where the last axis has length 1.
  void fold_rows(int64_t begin, int64_t end) {
    for (int64_t first = begin; first < end; first += kAxisTileLength) {
      const int64_t count = std::min(end - first, kAxisTileLength);
      T* totals = output_.tile(first);
      if (split_.length * kFoldStreams <= piece_) {
        fold_short_rows(totals, first, count);
      } else {
        for (int64_t i = 0; i < count; ++i) totals[i] = fold_long_row((first + i) * split_.length);
      }
      finish(first, count);
    }
  }

  void fold_strip(const ColumnStrips::Strip& strip) {
    T* totals = output_.tile(strip.reduced_offset);
    std::fill_n(totals, strip.width, identity_);
    if (split_.inner < kNarrowWidth && split_.length * split_.inner > kAxisTileLength) {
      fold_narrow_slab(strip.offset, totals);
    } else {
      fold_columns(totals, strip.offset, split_.length, strip.width, split_.inner);
    }
    finish(strip.reduced_offset, strip.width);
  }

 private:
  static constexpr int64_t kNarrowWidth = 32;
  // The most elements that are folded along rows at once. Converted ones stay in the first cache.
  static constexpr int64_t kPieceInPlace = int64_t{1} << 18;
  static constexpr int64_t kConvertedPiece = kFoldStreams * kAxisTileLength;

  void fold_short_rows(T* totals, int64_t first, int64_t count) {
    const int64_t length = split_.length;
    const int64_t at_once = piece_ / kFoldStreams / std::max<int64_t>(length, 1) * kFoldStreams;
    for (int64_t done = 0; done < count; done += at_once) {
      const int64_t rows = std::min(count - done, at_once);
      loops_.along(totals + done, input_.read((first + done) * length, rows * length), rows, length,
                   identity_);
    }
  }

  // The quarters of each piece are folded as rows.
  T fold_long_row(int64_t offset) {
    T total = identity_;
    for (int64_t done = 0; done < split_.length; done += piece_) {
      const int64_t count = std::min(split_.length - done, piece_);
      const int64_t rest = count % kFoldStreams;
      const T* terms = input_.read(offset + done, count);
      std::array<T, kFoldStreams> quarters;
      loops_.along(quarters.data(), terms, kFoldStreams, count / kFoldStreams, identity_);
      joining_loops_.across(&total, quarters.data(), kFoldStreams, 1, 1);
      loops_.across(&total, terms + count - rest, rest, 1, 1);
    }
    return total;
  }

  void fold_columns(T* totals, int64_t offset, int64_t rows, int64_t width, int64_t step) {
    // What lies between the rows is not to be converted.
    const int64_t at_once = !input_.converts() ? rows : width == step ? piece_ / step : 1;
    for (int64_t done = 0; done < rows; done += at_once) {
      const int64_t count = std::min(rows - done, at_once);
      loops_.across(totals, input_.read(offset + done * step, count * width), count, width, step);
    }
  }

  // Rows that fill few vectors or none, such as the pixels of an RGB image, are taken several at a time.
  void fold_narrow_slab(int64_t offset, T* totals) {
    const int64_t size = split_.length * split_.inner;
    const int64_t width = split_.inner * (kAxisTileLength / kNarrowWidth);
    std::array<T, kAxisTileLength> partial;
    std::fill_n(partial.data(), width, identity_);
    const int64_t rest = size % width;
    fold_columns(partial.data(), offset, size / width, width, width);
    loops_.across(partial.data(), input_.read(offset + size - rest, rest), 1, rest, rest);
    joining_loops_.across(totals, partial.data(), width / split_.inner, split_.inner, split_.inner);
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
  int64_t piece_;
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
