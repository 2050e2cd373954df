#include <algorithm>
#include <array>
#include <utility>

#include "device/kernels/host/matrix/gemm_block.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/kernels/host/matrix/gemm_block_simd.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// For the lambdas that pass sums around, which must stay in registers.
#define NPU_INLINED HWY_ATTR __attribute__((always_inline))

// A tile is up to six rows of the result by one panel of two vectors. Its twelve sums and their operands fill
// the sixteen registers of AVX2, and hide the latency of two multipliers.
HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

constexpr int64_t kTileRows = 6;
constexpr int64_t kLineBytes = 64;

template <class T>
using Lanes = hn::CappedTag<T, 64 / sizeof(T)>;

template <class T>
HWY_INLINE int64_t lane_count() {
  return static_cast<int64_t>(hn::Lanes(Lanes<T>()));
}

template <class T>
void pack(const MatrixView& right, int64_t depth, int64_t columns, Cursor panels, int64_t panel_depth) {
  const Lanes<T> d;
  const int64_t lanes = lane_count<T>();
  const int64_t width = 2 * lanes;
  const int64_t by_vectors = right.column_step == 1 ? columns / width * width : 0;
  for (int64_t k = 0; k < depth; ++k) {
    const T* from = right.first.as<T>() + k * right.row_step;
    T* to = panels.as<T>() + k * width;
    for (int64_t column = 0; column < by_vectors; column += width) {
      hn::Store(hn::LoadU(d, from + column), d, to + column * panel_depth);
      hn::Store(hn::LoadU(d, from + column + lanes), d, to + column * panel_depth + lanes);
    }
  }
  for (int64_t column = by_vectors; column < columns; column += width) {
    const Cursor panel = panels + column * panel_depth;
    if (columns - column < width) std::fill_n(panel.as<T>(), depth * width, T{});
    copy_matrix(right.from(0, column), {panel, width}, depth, std::min(width, columns - column));
  }
}

// Weights come from main memory, so the fetches of the next block are spread over all the tiles of this one.
class Prefetcher {
 public:
  Prefetcher(std::span<const std::byte> upcoming, int64_t depth, int64_t tiles) : next_(upcoming.data()) {
    const int64_t per_tile = std::max<int64_t>(depth / kTermsPerRun, 1);
    const int64_t bytes = std::ssize(upcoming);
    step_ = std::min({kLineBytes, bytes / per_tile, divide_up(bytes, per_tile * tiles)});
    tile_bytes_ = per_tile * step_;
    last_ = next_ + (bytes - tile_bytes_);
  }

  int64_t step() const { return step_; }
  const std::byte* start_tile() { return std::exchange(next_, std::min(next_ + tile_bytes_, last_)); }

 private:
  const std::byte* next_;
  const std::byte* last_;
  int64_t step_;
  int64_t tile_bytes_;
};

// The rows of a tile, in the left factor and in the target.
template <class T>
struct Strip {
  explicit Strip(const GemmBlock& of)
      : block(of),
        to_step(of.target.matrix.row_step),
        start_step(of.continues ? to_step : 0),
        addend_step(of.target.addend.row_step) {}

  HWY_INLINE void move_to(int64_t first_row, int64_t row_count) {
    rows = row_count;
#pragma GCC unroll 6
    for (int64_t row = 0; row < kTileRows; ++row)
      left[row] = block.left.as<T>() + block.rows[first_row + std::min(row, rows - 1)];
    to = block.target.matrix.from(first_row, 0).first.as<T>();
    start = block.continues ? to : block.target.bias.as<T>();
    addend = block.target.addend.from(first_row, 0).first.as<T>();
  }

  const GemmBlock& block;
  int64_t to_step;
  int64_t start_step;
  int64_t addend_step;
  int64_t rows = 0;
  // The last one is repeated, if there are fewer.
  std::array<const T*, kTileRows> left{};
  T* to = nullptr;
  // What the sums are added to, and what is added to them. Either may be null.
  const T* start = nullptr;
  const T* addend = nullptr;
};

// `for_each_sum` calls an action with the row, the column and the value of each vector of sums.
template <class T, class ForEach, class Load, class Store>
HWY_INLINE void finish_sums(const Strip<T>& strip, const ForEach& for_each_sum, const Load& load,
                            const Store& store) {
  const auto add = [&](const T* first, int64_t step) NPU_INLINED {
    for_each_sum([&](int64_t row, int64_t column, auto& sum)
                     NPU_INLINED { sum = hn::Add(sum, load(first + row * step + column)); });
  };
  if (strip.start != nullptr) add(strip.start, strip.start_step);
  if (strip.addend != nullptr) add(strip.addend, strip.addend_step);
  if (hwy::IsFloat<T>() && strip.block.target.rectifies) {
    for_each_sum([&](int64_t, int64_t, auto& sum)
                     NPU_INLINED { sum = hn::IfThenZeroElse(hn::Lt(sum, hn::Zero(Lanes<T>())), sum); });
  }
  for_each_sum([&, to = strip.to, step = strip.to_step](int64_t row, int64_t column, auto& sum)
                   NPU_INLINED { store(sum, to + row * step + column); });
}

// For a tile that the target cuts short. `sums` is laid out as a panel.
template <class T>
HWY_NOINLINE void finish_edge(const Strip<T>& strip, int64_t first_column, const T* sums) {
  const Lanes<T> d;
  const int64_t lanes = lane_count<T>();
  const int64_t columns = std::min(2 * lanes, strip.block.columns - first_column);
  for (int64_t column = 0; column < columns; column += lanes) {
    const int64_t count = columns - column;
    for (int64_t row = 0; row < strip.rows; ++row) {
      auto sum = hn::Load(d, sums + 2 * row * lanes + column);
      finish_sums(
          strip, [&](const auto& action) NPU_INLINED { action(row, first_column + column, sum); },
          [&](const T* from) NPU_INLINED { return hn::LoadN(d, from, count); },
          [&](auto value, T* to) NPU_INLINED { hn::StoreN(value, d, to, count); });
    }
  }
}

// With MulAdd, GCC moves the sums from register to register until some spill, which costs AVX2 a tenth of its
// speed.
template <class V>
HWY_INLINE void add_in_place(V& sum, V a, V b) {
#if HWY_TARGET == HWY_AVX2
  if constexpr (hwy::IsSame<hn::TFromV<V>, float>()) {
    asm volatile("vfmadd231ps %2, %1, %0" : "+x"(sum.raw) : "x"(a.raw), "x"(b.raw));
    return;
  }
#endif
  sum = hn::MulAdd(a, b, sum);
}

template <bool kDepthwise, class T, class ForEach>
HWY_INLINE void add_products(const Strip<T>& strip, int64_t first_column, Prefetcher& prefetcher,
                             const ForEach& for_each_sum) {
  const Lanes<T> d;
  const int64_t* term = strip.block.terms.data();
  const int64_t depth = std::ssize(strip.block.terms);
  const int64_t* end = term + depth;
  const T* right = strip.block.panels.template as<T>() + first_column * depth;
  const auto add_term = [&](int64_t offset) NPU_INLINED {
    for_each_sum([&](int64_t row, int64_t column, auto& sum) NPU_INLINED {
      const T* left = strip.left[row] + offset;
      add_in_place(sum, kDepthwise ? hn::LoadU(d, left + column) : hn::Set(d, *left),
                   hn::Load(d, right + (column - first_column)));
    });
    right += 2 * lane_count<T>();
  };
  const auto add_runs = [&](const auto& offset_in_run) NPU_INLINED {
    const int64_t* runs_end = end - strip.block.terms.size() % kTermsPerRun;
    const int64_t fetch_step = prefetcher.step();
    for (const std::byte* upcoming = prefetcher.start_tile(); term != runs_end; term += kTermsPerRun) {
      hwy::Prefetch(upcoming);
      upcoming += fetch_step;
#pragma GCC unroll 4
      for (int64_t i = 0; i < kTermsPerRun; ++i) add_term(offset_in_run(i));
    }
  };
  if constexpr (hwy::IsFloat<T>() && !kDepthwise) {
    // The loads of the offsets compete with those of the operands.
    if (strip.block.has_dense_runs) {
      add_runs([&](int64_t i) { return *term + i; });
    } else {
      add_runs([&](int64_t i) { return term[i]; });
    }
  }
  while (term != end) add_term(*term++);
}

template <int64_t kRows, class T>
HWY_INLINE void prefetch_target(const Strip<T>& strip, int64_t column) {
#pragma GCC unroll 6
  for (int64_t row = 0; row < kRows; ++row) hwy::Prefetch(strip.to + row * strip.to_step + column);
  if (strip.addend == nullptr) return;
#pragma GCC unroll 6
  for (int64_t row = 0; row < kRows; ++row) hwy::Prefetch(strip.addend + row * strip.addend_step + column);
}

// A narrow tile leaves out the second vector. The sums are named because scalable vectors cannot form arrays.
template <class T, int64_t kRows, bool kNarrow, bool kDepthwise>
void multiply_tile(const Strip<T>& strip, int64_t first_column, Prefetcher& prefetcher) {
  const Lanes<T> d;
  const int64_t lanes = lane_count<T>();
  auto low0 = hn::Zero(d), low1 = low0, low2 = low0, low3 = low0, low4 = low0, low5 = low0;
  auto high0 = low0, high1 = low0, high2 = low0, high3 = low0, high4 = low0, high5 = low0;
  const auto for_each_sum = [&](const auto& action) NPU_INLINED {
    const auto in_row = [&](int64_t row, auto& low, auto& high) NPU_INLINED {
      if (row < kRows) action(row, first_column, low);
      if (row < kRows && !kNarrow) action(row, first_column + lanes, high);
    };
    in_row(0, low0, high0);
    in_row(1, low1, high1);
    in_row(2, low2, high2);
    in_row(3, low3, high3);
    in_row(4, low4, high4);
    in_row(5, low5, high5);
  };
  const bool is_whole =
      strip.rows == kRows && first_column + (kNarrow ? 1 : 2) * lanes <= strip.block.columns;
  if (is_whole) prefetch_target<kRows>(strip, first_column);
  add_products<kDepthwise>(strip, first_column, prefetcher, for_each_sum);
  if (is_whole) {
    return finish_sums(
        strip, for_each_sum, [&](const T* from) NPU_INLINED { return hn::LoadU(d, from); },
        [&](auto value, T* to) NPU_INLINED { hn::StoreU(value, d, to); });
  }
  HWY_ALIGN T sums[kTileRows * 2 * hn::MaxLanes(d)];
  for_each_sum([&](int64_t row, int64_t column, auto& sum)
                   NPU_INLINED { hn::Store(sum, d, sums + 2 * row * lanes + (column - first_column)); });
  finish_edge(strip, first_column, sums);
}

// Only float, which models mostly use, is worth the code of the rarer shapes.
template <class T>
auto tile_function(int64_t rows, bool is_narrow, bool is_depthwise) {
  if constexpr (hwy::IsSame<T, float>()) {
    if (is_narrow)
      return is_depthwise ? multiply_tile<T, kTileRows, true, true>
                          : multiply_tile<T, kTileRows, true, false>;
    if (!is_depthwise && rows < kTileRows)
      return rows == 5 ? multiply_tile<T, 5, false, false> : multiply_tile<T, 4, false, false>;
  }
  return is_depthwise ? multiply_tile<T, kTileRows, false, true> : multiply_tile<T, kTileRows, false, false>;
}

template <class T>
void multiply(const GemmBlock& block) {
  const int64_t lanes = lane_count<T>();
  const int64_t rows = std::ssize(block.rows);
  const int64_t strips = divide_up(rows, kTileRows);
  // Two strips of five rows are faster than one of six and one of four.
  const int64_t height = rows / strips;
  const int64_t taller = rows % strips;
  Prefetcher prefetcher(block.upcoming, std::ssize(block.terms),
                        strips * divide_up(block.columns, 2 * lanes));
  Strip<T> strip(block);
  for (int64_t i = 0, first_row = 0; i < strips; ++i, first_row += strip.rows) {
    strip.move_to(first_row, i < taller ? height + 1 : height);
    const auto wide = tile_function<T>(strip.rows, false, block.is_depthwise);
    int64_t column = 0;
    for (; column + lanes < block.columns; column += 2 * lanes) wide(strip, column, prefetcher);
    if (column < block.columns)
      tile_function<T>(strip.rows, true, block.is_depthwise)(strip, column, prefetcher);
  }
}

GemmKernels choose_gemm_kernels(DataType type) {
  return with_product_type(
      type, []<class T>(T) HWY_ATTR { return GemmKernels{2 * lane_count<T>(), pack<T>, multiply<T>}; });
}

}  // namespace
}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace npu {

HWY_EXPORT(choose_gemm_kernels);

GemmKernels gemm_kernels_for(DataType type) { return HWY_DYNAMIC_DISPATCH(choose_gemm_kernels)(type); }

}  // namespace npu
#endif
