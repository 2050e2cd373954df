#include "device/kernels/host/host_kernel.h"
#include "device/kernels/host/matrix/gemm.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/kernels/host/matrix/gemm_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

// A panel is a slice of b, two vectors wide, that stays in the first-level cache while the rows of a pass.
constexpr int64_t kPanelDepth = 256;
constexpr int64_t kTileRows = 4;

template <class T>
using Lanes = hn::CappedTag<T, 64 / sizeof(T)>;

template <class T>
struct Panel {
  HWY_ALIGN T values[kPanelDepth * 2 * hn::MaxLanes(Lanes<T>())];
  int64_t depth;
  int64_t columns;
};

template <class T>
void pack(const T* from, const MatrixView& b, Panel<T>& panel) {
  const Lanes<T> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  const bool is_dense = b.column_step == 1 && panel.columns == 2 * lanes;
  for (int64_t k = 0; k < panel.depth; ++k) {
    const T* row = from + k * b.row_step;
    T* to = panel.values + k * 2 * lanes;
    hn::Store(is_dense ? hn::LoadU(d, row) : hn::Zero(d), d, to);
    hn::Store(is_dense ? hn::LoadU(d, row + lanes) : hn::Zero(d), d, to + lanes);
    if (is_dense) continue;
    for (int64_t column = 0; column < panel.columns; ++column) to[column] = row[column * b.column_step];
  }
}

template <class T>
HWY_INLINE void add_row(hn::Vec<Lanes<T>> left, hn::Vec<Lanes<T>> right, int64_t columns, T* c) {
  const Lanes<T> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  if (columns == 2 * lanes) {
    hn::StoreU(hn::Add(hn::LoadU(d, c), left), d, c);
    hn::StoreU(hn::Add(hn::LoadU(d, c + lanes), right), d, c + lanes);
    return;
  }
  HWY_ALIGN T sums[2 * hn::MaxLanes(d)];
  hn::Store(left, d, sums);
  hn::Store(right, d, sums + lanes);
  for (int64_t column = 0; column < columns; ++column) c[column] += sums[column];
}

// For kTileRows rows or one. The sums are named because scalable vectors cannot form arrays.
template <int64_t kRows, class T>
void add_tile(const T* a, const GemmBlock& block, const Panel<T>& panel, T* c) {
  const Lanes<T> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  const int64_t row_step = block.a.row_step;
  const int64_t column_step = block.a.column_step;
  auto left0 = hn::Zero(d), left1 = left0, left2 = left0, left3 = left0;
  auto right0 = left0, right1 = left0, right2 = left0, right3 = left0;
  for (int64_t k = 0; k < panel.depth; ++k) {
    const auto b_left = hn::Load(d, panel.values + k * 2 * lanes);
    const auto b_right = hn::Load(d, panel.values + k * 2 * lanes + lanes);
    const auto accumulate = [&](int64_t row, auto& left, auto& right) HWY_ATTR {
      const auto factor = hn::Set(d, a[row * row_step + k * column_step]);
      left = hn::MulAdd(factor, b_left, left);
      right = hn::MulAdd(factor, b_right, right);
    };
    accumulate(0, left0, right0);
    if constexpr (kRows == kTileRows) {
      accumulate(1, left1, right1);
      accumulate(2, left2, right2);
      accumulate(3, left3, right3);
    }
  }
  add_row(left0, right0, panel.columns, c);
  if constexpr (kRows == kTileRows) {
    add_row(left1, right1, panel.columns, c + block.c_row_step);
    add_row(left2, right2, panel.columns, c + 2 * block.c_row_step);
    add_row(left3, right3, panel.columns, c + 3 * block.c_row_step);
  }
}

template <class T>
void add_product(const GemmBlock& block) {
  const auto width = static_cast<int64_t>(2 * hn::Lanes(Lanes<T>()));
  Panel<T> panel;
  for (int64_t k = 0; k < block.depth; k += kPanelDepth) {
    panel.depth = std::min(kPanelDepth, block.depth - k);
    const T* a = static_cast<const T*>(block.a.first) + k * block.a.column_step;
    const T* b = static_cast<const T*>(block.b.first) + k * block.b.row_step;
    for (int64_t column = 0; column < block.columns; column += width) {
      panel.columns = std::min(width, block.columns - column);
      pack(b + column * block.b.column_step, block.b, panel);
      T* c = static_cast<T*>(block.c) + column;
      int64_t row = 0;
      for (; row + kTileRows <= block.rows; row += kTileRows)
        add_tile<kTileRows>(a + row * block.a.row_step, block, panel, c + row * block.c_row_step);
      for (; row < block.rows; ++row)
        add_tile<1>(a + row * block.a.row_step, block, panel, c + row * block.c_row_step);
    }
  }
}

GemmFunction choose_gemm(DataType type) {
  if (type == OPCERT_FLOAT) return add_product<float>;
  if (type == OPCERT_DOUBLE) return add_product<double>;
  if (!kWideIntegers.has(type)) refuse_type(type);
  // Wrapping arithmetic gives the same bits for either sign.
  return element_bytes(type) == 4 ? add_product<uint32_t> : add_product<uint64_t>;
}

}  // namespace
}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace npu {

HWY_EXPORT(choose_gemm);

GemmFunction gemm_for(DataType type) { return HWY_DYNAMIC_DISPATCH(choose_gemm)(type); }

}  // namespace npu
#endif
