#include <algorithm>
#include <array>
#include <utility>

#include "device/kernels/host/conversion/row_converter.h"
#include "device/kernels/host/host_kernel.h"
#include "device/kernels/host/image/row_filters.h"
#include "device/kernels/image/resample.h"

namespace npu {
namespace {

// The last few rows that were made from rows of the input, for the next row of the output to use again.
template <class T>
class RecentRows {
 public:
  // The taps of a cubic filter.
  static constexpr int64_t kCount = 4;

  // Calls make(values) unless it has that row, which stays until one that is kCount away is asked for.
  template <class Make>
  const T* get(int64_t row, int64_t length, const Make& make) {
    Kept& kept = kept_[static_cast<size_t>(row) % kCount];
    if (std::exchange(kept.row, row) != row) {
      kept.values.resize(length);
      make(kept.values.data());
    }
    return kept.values.data();
  }

 private:
  struct Kept {
    int64_t row = -1;
    std::vector<T> values;
  };
  std::array<Kept, kCount> kept_;
};

// Makes rows of the output, one at a time, through a few rows of scratch.
template <class T>
class RowResampler {
 public:
  explicit RowResampler(const ResampleArguments& args)
      : args_(args),
        in_length_(args.input.dim(2)),
        out_length_(args.output.dim(2)),
        in_bytes_(in_length_ * element_bytes(args.input.type)),
        height_(args.output.dim(1)),
        row_taps_(args.rows ? args.rows->weights.dim(0) : 1),
        columns_first_(args.rows && args.columns && height_ > args.input.dim(1) &&
                       row_taps_ <= RecentRows<T>::kCount),
        widen_(row_converter(args.input.type, args.sum_type)),
        blended_(args.rows && args.columns && !columns_first_ ? in_length_ : 0) {
    if (!args.columns) return;
    const TapTable& table = *args.columns;
    columns_ = {elements<int32_t>(table.starts),
                elements<T>(table.weights),
                out_length_,
                table.weights.dim(0),
                table.step,
                in_length_};
    columns_.windows = filters_.find_windows(columns_);
  }

  void make_rows(int64_t begin, int64_t end) {
    const DataType type = args_.output.type;
    const RowConverter narrow = row_converter(args_.sum_type, type);
    std::vector<T> sums(type != args_.sum_type ? out_length_ : 0);
    int64_t plane_start = begin / height_ * args_.input.dim(1);
    for (int64_t row = begin, y = begin % height_; row < end; ++row) {
      make_row(plane_start, y, sums.empty() ? elements<T>(args_.output) + row * out_length_ : sums.data());
      if (!sums.empty()) {
        // The conversion saturates, but would truncate.
        if (kIntegers.has(type)) filters_.round(sums.data(), out_length_);
        narrow(sums.data(), elements<char>(args_.output) + row * out_length_ * element_bytes(type),
               out_length_);
      }
      if (++y < height_) continue;
      y = 0;
      plane_start += args_.input.dim(1);
    }
  }

 private:
  int64_t first_tap(int64_t y) const { return args_.rows ? elements<int32_t>(args_.rows->starts)[y] : y; }
  const std::byte* stored_row(int64_t row) const {
    return elements<std::byte>(args_.input) + row * in_bytes_;
  }

  void make_row(int64_t plane_start, int64_t y, T* sums) {
    const int64_t first = plane_start + first_tap(y);
    if (!args_.columns || columns_first_) return blend_rows(first, y, sums);
    if (args_.rows) blend_rows(first, y, blended_.data());
    // What the next row of the output reads, and this one did not.
    const int64_t next = plane_start + first_tap(std::min(y + 1, height_ - 1));
    const std::span upcoming(stored_row(std::clamp(first + row_taps_, next, next + row_taps_)),
                             stored_row(next + row_taps_));
    filters_.blend_columns(columns_, args_.rows ? blended_.data() : widened_row(first), sums, upcoming);
  }

  const T* widened_row(int64_t row) {
    if (args_.input.type == args_.sum_type) return elements<T>(args_.input) + row * in_length_;
    return widened_.get(row, in_length_, [&](T* values) { widen_(stored_row(row), values, in_length_); });
  }

  const T* row_to_blend(int64_t row) {
    if (!columns_first_) return widened_row(row);
    return resized_.get(row, out_length_,
                        [&](T* values) { filters_.blend_columns(columns_, widened_row(row), values, {}); });
  }

  void blend_rows(int64_t first, int64_t y, T* sums) {
    const T* weights = elements<T>(args_.rows->weights) + y;
    const int64_t length = columns_first_ ? out_length_ : in_length_;
    const auto weighted = [&](int64_t tap) {
      const T weight = tap < row_taps_ ? weights[tap * height_] : 0;
      return WeightedRow<T>{weight != 0 ? row_to_blend(first + tap) : nullptr, weight};
    };
    const T* before = nullptr;
    for (int64_t tap = 0; tap < row_taps_; ++tap) {
      const WeightedRow<T> row = weighted(tap);
      if (row.pixels != nullptr)
        filters_.add_rows(row, weighted(++tap), std::exchange(before, sums), sums, length);
    }
    if (before == nullptr) std::fill_n(sums, length, T{0});
  }

  const ResampleArguments& args_;
  RowFilters<T> filters_ = row_filters(T{});
  int64_t in_length_;
  int64_t out_length_;
  size_t in_bytes_;
  int64_t height_;
  int64_t row_taps_;
  // Blending columns is the costlier step, so it is done where there are fewer rows.
  bool columns_first_;
  ColumnTaps<T> columns_;
  RowConverter widen_;
  RecentRows<T> widened_;
  RecentRows<T> resized_;
  std::vector<T> blended_;
};

void resample(const ResampleArguments& args, Threads& threads) {
  const int64_t row_cost = args.input.dim(2) * (args.rows ? args.rows->weights.dim(0) : 1) +
                           (args.columns ? args.columns->weights.size() : 0);
  threads.for_ranges(args.output.dim(0) * args.output.dim(1), row_cost, [&](int64_t begin, int64_t end) {
    with_real_type(args.sum_type, [&]<class T>(T) { RowResampler<T>(args).make_rows(begin, end); });
  });
}

const RegisterHostKernel<resample> kResample;

}  // namespace
}  // namespace npu
