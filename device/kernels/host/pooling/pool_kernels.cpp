// Pooling at any rank, one window at a time.
#include <algorithm>
#include <limits>

#include "device/kernels/host/pooling/pool_planes.h"

namespace npu {
namespace {

// The pixels of the windows in one row of the output, which runs along the last axis.
class RowOfWindows {
 public:
  RowOfWindows(const WindowGeometry& geometry, Pooling pooling)
      : geometry_(geometry),
        pooling_(pooling),
        last_(geometry.axes.back()),
        steps_(dense_steps(geometry.each(&WindowAxis::length))),
        pixels_(volume(geometry.each(&WindowAxis::length))) {
    for (int64_t window = 0; window < last_.windows; ++window)
      columns_.push_back(
          {last_.taps_inside(window), static_cast<double>(counted_taps(pooling, last_, window))});
  }

  // Rows count through all images and channels.
  void move_to(int64_t row) {
    lines_.assign(pixels_ > 0 ? 1 : 0, 0);
    divisor_ = 1;
    for (size_t i = geometry_.axes.size() - 1; i-- > 0;) {
      const WindowAxis& axis = geometry_.axes[i];
      const int64_t window = row % axis.windows;
      row /= axis.windows;
      divisor_ *= static_cast<double>(counted_taps(pooling_, axis, window));
      inner_lines_.swap(lines_);
      lines_.clear();
      const WindowRange taps = inner_lines_.empty() ? WindowRange{} : axis.taps_inside(window);
      for (int64_t tap = taps.begin; tap < taps.end; ++tap) {
        for (const int64_t line : inner_lines_)
          lines_.push_back(line + axis.position(window, tap) * steps_[i]);
      }
    }
    for (int64_t& line : lines_) line += row * pixels_;
  }

  // Visits the offsets in the whole input, in ascending order.
  template <class Visit>
  void for_each_pixel(int64_t window, const Visit& visit) const {
    const WindowRange taps = columns_[window].taps;
    for (const int64_t line : lines_) {
      for (int64_t tap = taps.begin; tap < taps.end; ++tap) visit(line + last_.position(window, tap));
    }
  }

  double divisor(int64_t window) const { return divisor_ * columns_[window].divisor; }

  // The offset that a pixel would have if its image were column-major.
  int64_t column_major(int64_t offset) const {
    int64_t rest = offset % pixels_;
    int64_t transposed = 0;
    for (size_t i = geometry_.axes.size(); i-- > 0;) {
      const int64_t length = geometry_.axes[i].length;
      transposed = transposed * length + rest % length;
      rest /= length;
    }
    return offset - offset % pixels_ + transposed;
  }

 private:
  struct Column {
    WindowRange taps;
    double divisor;
  };

  const WindowGeometry& geometry_;
  Pooling pooling_;
  WindowAxis last_;
  Dims steps_;
  int64_t pixels_;
  std::vector<Column> columns_;
  // Where the rows of the input that the windows cross begin.
  Dims lines_;
  Dims inner_lines_;
  double divisor_ = 1;
};

// Calls `pool(row, window, offset in the output)` for each element of the output.
template <class PoolWindow>
void for_each_window(const WindowGeometry& geometry, Pooling pooling, const Tensor& output, Threads& threads,
                     const PoolWindow& pool) {
  constexpr int64_t kTypicalWindow = 16;
  const int64_t width = output.dim(-1);
  threads.for_ranges(output.size() / width, width * kTypicalWindow, [&](int64_t begin, int64_t end) {
    RowOfWindows windows(geometry, pooling);
    for (int64_t row = begin; row < end; ++row) {
      windows.move_to(row);
      for (int64_t window = 0; window < width; ++window) pool(windows, window, row * width + window);
    }
  });
}

template <class T>
struct Maximum {
  T value = -std::numeric_limits<T>::infinity();
  int64_t offset = -1;
};

template <class T>
Maximum<T> find_maximum(const T* x, const RowOfWindows& row, int64_t window) {
  Maximum<T> maximum;
  row.for_each_pixel(window, [&](int64_t offset) {
    if (x[offset] > maximum.value || maximum.offset < 0) maximum = {x[offset], offset};
  });
  return maximum;
}

void pool(const PoolArguments& args, Threads& threads) {
  if (can_pool_planes(args)) return pool_planes(args, threads);
  with_real_type(args.input.type, [&]<class T>(T) {
    const T* x = elements<T>(args.input);
    T* y = elements<T>(args.output);
    for_each_window(args.geometry, args.pooling, args.output, threads,
                    [&](const RowOfWindows& row, int64_t window, int64_t at) {
                      if (args.pooling == Pooling::max) {
                        y[at] = find_maximum(x, row, window).value;
                      } else {
                        T sum = 0;
                        row.for_each_pixel(window, [&](int64_t offset) { sum += x[offset]; });
                        y[at] = static_cast<T>(sum / row.divisor(window));
                      }
                    });
  });
}

void max_pool_with_indices(const MaxPoolWithIndicesArguments& args, Threads& threads) {
  int64_t* indices = elements<int64_t>(args.indices);
  with_real_type(args.input.type, [&]<class T>(T) {
    const T* x = elements<T>(args.input);
    T* y = elements<T>(args.output);
    for_each_window(args.geometry, Pooling::max, args.output, threads,
                    [&](const RowOfWindows& row, int64_t window, int64_t at) {
                      const auto [value, offset] = find_maximum(x, row, window);
                      y[at] = value;
                      indices[at] = args.column_major && offset >= 0 ? row.column_major(offset) : offset;
                    });
  });
}

const RegisterHostKernel<pool> kPool;
const RegisterHostKernel<max_pool_with_indices> kMaxPoolWithIndices;

}  // namespace
}  // namespace npu
