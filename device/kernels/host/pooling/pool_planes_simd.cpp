// Maxima and sums are separable. The rows under a row of windows are combined into one padded line, and the
// windows then slide along that line with no border to look out for.
#include <algorithm>
#include <limits>
#include <type_traits>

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

  // Of `tap(0)` to `tap(count - 1)`, where `count` is at least 1.
  template <class Count, class Tap>
  static HWY_INLINE Vector combine_taps(Count count, const Tap& tap) {
    Vector pooled = tap(0);
    if constexpr (std::is_integral_v<Count>) {
      for (int64_t i = 1; i < count; ++i) pooled = combine(pooled, tap(i));
    } else {
      HWY_UNROLL(4)
      for (int64_t i = 1; i < Count::value; ++i) pooled = combine(pooled, tap(i));
    }
    return pooled;
  }

  // Most windows have two or three taps along an axis, and a loop over so few costs more than they do.
  template <class Action>
  static HWY_INLINE void with_tap_count(int64_t count, const Action& action) {
    if (count == 2) return action(std::integral_constant<int64_t, 2>());
    if (count == 3) return action(std::integral_constant<int64_t, 3>());
    action(count);
  }

  HWY_INLINE void make_line(const float* plane, int64_t y, float* line) const {
    const int64_t width = across_.length;
    const WindowRange taps = rows_[y].taps;
    if (taps.size() == 0) return static_cast<void>(std::fill_n(line, width, kNeutral));
    const float* first = plane + down_.position(y, taps.begin) * width;
    const int64_t step = taps.size() > 1 ? down_.dilation * width : 0;
    if (width < lanes()) {
      const auto tap = [&](int64_t i)
                           HWY_ATTR { return hn::LoadNOr(hn::Set(d, kNeutral), d, first + i * step, width); };
      return hn::StoreU(combine_taps(taps.size(), tap), d, line);
    }
    with_tap_count(taps.size(), [=](auto count) HWY_ATTR {
      const auto make = [=](int64_t x) HWY_ATTR {
        const auto tap = [=](int64_t i) HWY_ATTR { return hn::LoadU(d, first + i * step + x); };
        hn::StoreU(combine_taps(count, tap), d, line + x);
      };
      // The last vector overlaps the one before it.
      for (int64_t x = 0; x < width - lanes(); x += lanes()) make(x);
      make(width - lanes());
    });
  }

  HWY_INLINE void slide_at_stride(int64_t count, float* out, const float* limit) const {
    const int64_t dilation = across_.dilation;
    if (across_.stride > 2) {
      const hn::RebindToSigned<Floats> di;
      const auto offsets = hn::Mul(hn::Iota(di, 0), hn::Set(di, static_cast<int32_t>(across_.stride)));
      return slide(count, out, limit, [&](const float* at) HWY_ATTR {
        return combine_taps(across_.kernel, [&](int64_t i) HWY_ATTR {
          return hn::GatherIndex(d, at + i * dilation, offsets);
        });
      });
    }
    with_tap_count(across_.kernel, [&](auto taps) HWY_ATTR {
      const auto adjoining = [=](const float* at) HWY_ATTR {
        return combine_taps(taps, [=](int64_t i) HWY_ATTR { return hn::LoadU(d, at + i * dilation); });
      };
      if (across_.stride == 1) return slide(count, out, limit, adjoining);
      slide(count, out, limit, [=](const float* at) HWY_ATTR {
        return hn::ConcatEven(d, adjoining(at + lanes()), adjoining(at));
      });
    });
  }

  // A row's last vector spills into the rows that are written next, but never past `limit`.
  template <class PoolWindows>
  HWY_INLINE void slide(int64_t count, float* out, const float* limit,
                        const PoolWindows& pool_windows) const {
    const WindowAxis axis = across_;
    for (int64_t i = 0; i < count; ++i, out += axis.windows) {
      const float* line = lines_.data() + i * pitch_;
      for (int64_t x = 0; x < axis.windows; x += lanes()) {
        Vector pooled = pool_windows(line + x * axis.stride);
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
