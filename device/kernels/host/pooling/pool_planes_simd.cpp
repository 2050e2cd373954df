// Maxima and sums are separable. The rows under a row of windows are combined into one padded line, and the
// windows then slide along that line with no border to look out for.
#include <algorithm>
#include <limits>

#include "device/kernels/host/pooling/pool_planes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/kernels/host/pooling/pool_planes_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;

// So many floats of lines are made before they are read: they stay in the first cache, and their stores have
// landed by the time that loads straddle them.
constexpr int64_t kBandSize = 2048;

template <bool kMax>
class PlanePooler {
 public:
  explicit PlanePooler(const PoolArguments& args)
      : down_(args.geometry.axes.size() == 2 ? args.geometry.axes[0] : WindowAxis{}),
        across_(args.geometry.axes.back()),
        input_(elements<float>(args.input)),
        output_(elements<float>(args.output)),
        pitch_(std::max(across_.pad_begin + across_.length, across_.span()) + lanes() * across_.stride),
        band_(divide_up(kBandSize, pitch_)),
        lines_(band_ * pitch_, kNeutral),
        line_divisors_(band_),
        column_divisors_(kMax ? 0 : across_.windows + lanes(), 1) {
    for (int64_t y = 0; y < down_.windows; ++y)
      rows_.push_back({down_.taps_inside(y), static_cast<float>(counted_taps(args.pooling, down_, y))});
    for (int64_t x = 0; !kMax && x < across_.windows; ++x)
      column_divisors_[x] = static_cast<float>(counted_taps(args.pooling, across_, x));
  }

  // Rows count through all images and channels.
  void pool_rows(int64_t begin, int64_t end) {
    const int64_t pixels = down_.length * across_.length;
    const float* plane = input_ + begin / down_.windows * pixels;
    int64_t y = begin % down_.windows;
    for (int64_t row = begin; row < end; row += band_) {
      const int64_t count = std::min(band_, end - row);
      for (int64_t i = 0; i < count; ++i) {
        make_line(plane, y, lines_.data() + i * pitch_ + across_.pad_begin);
        line_divisors_[i] = rows_[y].divisor;
        if (++y == down_.windows) {
          y = 0;
          plane += pixels;
        }
      }
      slide_at_stride(count, output_ + row * across_.windows, output_ + end * across_.windows);
    }
  }

 private:
  static constexpr float kNeutral = kMax ? -std::numeric_limits<float>::infinity() : 0;
  static constexpr Floats d{};

  struct Row {
    WindowRange taps;
    float divisor;
  };

  static HWY_INLINE int64_t lanes() { return static_cast<int64_t>(hn::Lanes(d)); }
  static HWY_INLINE Vector combine(Vector a, Vector b) { return kMax ? hn::Max(a, b) : hn::Add(a, b); }

  HWY_INLINE void make_line(const float* plane, int64_t y, float* line) const {
    const int64_t width = across_.length;
    const int64_t taps = rows_[y].taps.size();
    const int64_t first = taps > 0 ? down_.position(y, rows_[y].taps.begin) * width : 0;
    const int64_t step = taps > 1 ? down_.dilation * width : 0;
    const Vector neutral = hn::Set(d, kNeutral);
    int64_t x = 0;
    for (; x + lanes() <= width; x += lanes()) {
      Vector pooled = neutral;
      for (int64_t tap = 0; tap < taps; ++tap)
        pooled = combine(pooled, hn::LoadU(d, plane + first + tap * step + x));
      hn::StoreU(pooled, d, line + x);
    }
    if (x == width) return;
    Vector pooled = neutral;
    for (int64_t tap = 0; tap < taps; ++tap)
      pooled = combine(pooled, hn::LoadNOr(neutral, d, plane + first + tap * step + x, width - x));
    hn::StoreU(pooled, d, line + x);
  }

  HWY_INLINE void slide_at_stride(int64_t count, float* out, const float* limit) const {
    if (across_.stride == 1) {
      slide(count, out, limit, [](const float* at) HWY_ATTR { return hn::LoadU(d, at); });
    } else if (across_.stride == 2) {
      slide(count, out, limit, [](const float* at) HWY_ATTR {
        return hn::ConcatEven(d, hn::LoadU(d, at + lanes()), hn::LoadU(d, at));
      });
    } else {
      const hn::RebindToSigned<Floats> di;
      const auto offsets = hn::Mul(hn::Iota(di, 0), hn::Set(di, static_cast<int32_t>(across_.stride)));
      slide(count, out, limit, [&](const float* at) HWY_ATTR { return hn::GatherIndex(d, at, offsets); });
    }
  }

  // A row's last vector spills into the rows that are written next, but never past `limit`.
  template <class LoadTaps>
  HWY_INLINE void slide(int64_t count, float* out, const float* limit, const LoadTaps& load_taps) const {
    const WindowAxis axis = across_;
    for (int64_t i = 0; i < count; ++i, out += axis.windows) {
      const float* line = lines_.data() + i * pitch_;
      for (int64_t x = 0; x < axis.windows; x += lanes()) {
        const float* first = line + x * axis.stride;
        Vector pooled = load_taps(first);
        for (int64_t tap = 1; tap < axis.kernel; ++tap)
          pooled = combine(pooled, load_taps(first + tap * axis.dilation));
        if constexpr (!kMax)
          pooled =
              hn::Div(pooled, hn::Mul(hn::Set(d, line_divisors_[i]), hn::LoadU(d, &column_divisors_[x])));
        const int64_t room = limit - (out + x);
        room >= lanes() ? hn::StoreU(pooled, d, out + x) : hn::StoreN(pooled, d, out + x, room);
      }
    }
  }

  WindowAxis down_;
  WindowAxis across_;
  const float* input_;
  float* output_;
  int64_t pitch_;
  int64_t band_;
  std::vector<float> lines_;
  std::vector<float> line_divisors_;
  std::vector<float> column_divisors_;
  std::vector<Row> rows_;
};

void pool_plane_rows(const PoolArguments& args, int64_t begin, int64_t end) {
  args.pooling == Pooling::max ? PlanePooler<true>(args).pool_rows(begin, end)
                               : PlanePooler<false>(args).pool_rows(begin, end);
}

}  // namespace
}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace npu {

HWY_EXPORT(pool_plane_rows);

bool can_pool_planes(const PoolArguments& args) {
  constexpr int64_t kLongestStride = 64;
  constexpr int64_t kMostPadding = 64;
  const WindowAxis& across = args.geometry.axes.back();
  return args.input.type == OPCERT_FLOAT && args.geometry.axes.size() <= 2 && args.input.size() > 0 &&
         across.stride <= kLongestStride && across.pad_begin + across.pad_end <= kMostPadding;
}

void pool_planes(const PoolArguments& args, Threads& threads) {
  const int64_t rows = args.output.size() / args.output.dim(-1);
  threads.for_ranges(rows, (args.input.size() + args.output.size()) / rows, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(pool_plane_rows)(args, begin, end);
  });
}

}  // namespace npu
#endif
