#include <algorithm>
#include <cmath>

#include "device/kernels/host/conversion/row_converter.h"
#include "device/kernels/host/host_kernel.h"
#include "device/kernels/image/resample.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/kernels/host/image/resample_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

template <class T>
void add_row(const T* row, T weight, bool is_first, T* sums, int64_t count) {
  const hn::ScalableTag<T> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  int64_t x = 0;
  for (; x + lanes <= count; x += lanes) {
    const auto before = is_first ? hn::Zero(d) : hn::LoadU(d, sums + x);
    hn::StoreU(hn::MulAdd(hn::LoadU(d, row + x), hn::Set(d, weight), before), d, sums + x);
  }
  for (; x < count; ++x) sums[x] = row[x] * weight + (is_first ? 0 : sums[x]);
}

// Does the whole vectors at the start of the output row, and says how many elements that was.
int64_t blend_column_vectors(const TapTable& table, const float* row, int64_t length, float* out) {
  const hn::ScalableTag<float> d;
  const hn::RebindToSigned<decltype(d)> di;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  const int64_t count = table.starts.dim(0);
  const int64_t width = table.weights.dim(0);
  const int64_t step = table.step;
  const int32_t* all_starts = elements<int32_t>(table.starts);
  const float* all_weights = elements<float>(table.weights);
  const int64_t last_window = length - lanes - (width - 1) * step;
  int64_t x = 0;
  for (; x + lanes <= count; x += lanes) {
    const auto starts = hn::LoadU(di, all_starts + x);
    const auto blend = [&](const auto& pixels_from) HWY_ATTR {
      auto sum = hn::Zero(d);
      for (int64_t tap = 0; tap < width; ++tap) {
        const auto weights = hn::LoadU(d, all_weights + tap * count + x);
        sum = hn::MulAdd(hn::IfThenZeroElse(hn::Eq(weights, hn::Zero(d)), pixels_from(row + tap * step)),
                         weights, sum);
      }
      hn::StoreU(sum, d, out + x);
    };
    // In an enlargement, one load holds a tap of every lane, and a shuffle is far cheaper than a gather.
    const int32_t window = all_starts[x];
    const auto offsets = hn::Sub(starts, hn::Set(di, window));
    const bool fits = hn::AllTrue(di, hn::Eq(offsets, hn::And(offsets, hn::Set(di, lanes - 1))));
    if (fits && window <= last_window) {
      const auto shuffle = hn::IndicesFromVec(d, offsets);
      blend([&](const float* from)
                HWY_ATTR { return hn::TableLookupLanes(hn::LoadU(d, from + window), shuffle); });
    } else {
      blend([&](const float* from) HWY_ATTR { return hn::GatherIndex(d, from, starts); });
    }
  }
  return x;
}

template <class T>
void round_row(T* row, int64_t count) {
  const hn::ScalableTag<T> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  int64_t x = 0;
  for (; x + lanes <= count; x += lanes) hn::StoreU(hn::Round(hn::LoadU(d, row + x)), d, row + x);
  for (; x < count; ++x) row[x] = std::nearbyint(row[x]);
}

}  // namespace
}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace npu {
namespace {

HWY_EXPORT(blend_column_vectors);

// Makes rows of the output, one at a time, through at most three rows of scratch.
template <class T>
class RowResampler {
 public:
  explicit RowResampler(const ResampleArguments& args)
      : args_(args),
        in_length_(args.input.dim(2)),
        out_length_(args.output.dim(2)),
        widen_(row_converter(args.input.type, args.sum_type)),
        narrow_(row_converter(args.sum_type, args.output.type)),
        widened_(args.input.type != args.sum_type ? in_length_ : 0),
        blended_(args.rows && args.columns ? in_length_ : 0),
        sums_(args.output.type != args.sum_type ? out_length_ : 0) {}

  void make_row(int64_t row) {
    T* sums = sums_.empty() ? elements<T>(args_.output) + row * out_length_ : sums_.data();
    if (args_.rows) blend_rows(*args_.rows, row, args_.columns ? blended_.data() : sums);
    if (args_.columns) blend_columns(*args_.columns, args_.rows ? blended_.data() : input_row(row), sums);
    if (sums_.empty()) return;
    if (kIntegers.has(args_.output.type)) {
      // The conversion saturates, but would truncate.
      HWY_EXPORT_T(RoundRow, round_row<T>);
      HWY_DYNAMIC_DISPATCH_T(RoundRow)(sums, out_length_);
    }
    narrow_(sums, elements<char>(args_.output) + row * out_length_ * element_bytes(args_.output.type),
            out_length_);
  }

 private:
  const T* input_row(int64_t row) {
    if (widened_.empty()) return elements<T>(args_.input) + row * in_length_;
    widen_(elements<char>(args_.input) + row * in_length_ * element_bytes(args_.input.type), widened_.data(),
           in_length_);
    return widened_.data();
  }

  void blend_rows(const TapTable& table, int64_t row, T* sums) {
    HWY_EXPORT_T(AddRow, add_row<T>);
    const int64_t height = args_.output.dim(1);
    const int64_t y = row % height;
    const int64_t first = row / height * args_.input.dim(1) + elements<int32_t>(table.starts)[y];
    bool is_first = true;
    for (int64_t tap = 0; tap < table.weights.dim(0); ++tap) {
      const T weight = elements<T>(table.weights)[tap * height + y];
      if (weight == 0) continue;
      HWY_DYNAMIC_DISPATCH_T(AddRow)(input_row(first + tap), weight, is_first, sums, in_length_);
      is_first = false;
    }
    if (is_first) std::fill_n(sums, in_length_, T{0});
  }

  void blend_columns(const TapTable& table, const T* row, T* sums) const {
    int64_t x = 0;
    if constexpr (std::is_same_v<T, float>)
      x = HWY_DYNAMIC_DISPATCH(blend_column_vectors)(table, row, in_length_, sums);
    const int64_t width = table.weights.dim(0);
    for (; x < out_length_; ++x) {
      const T* pixels = row + elements<int32_t>(table.starts)[x];
      T sum = 0;
      for (int64_t tap = 0; tap < width; ++tap) {
        const T weight = elements<T>(table.weights)[tap * out_length_ + x];
        if (weight != 0) sum += weight * pixels[tap * table.step];
      }
      sums[x] = sum;
    }
  }

  const ResampleArguments& args_;
  int64_t in_length_;
  int64_t out_length_;
  RowConverter widen_;
  RowConverter narrow_;
  // Each is empty where it is not needed.
  std::vector<T> widened_;
  std::vector<T> blended_;
  std::vector<T> sums_;
};

void resample(const ResampleArguments& args, Threads& threads) {
  const int64_t row_cost = args.input.dim(2) * (args.rows ? args.rows->weights.dim(0) : 1) +
                           (args.columns ? args.columns->weights.size() : 0);
  threads.for_ranges(args.output.dim(0) * args.output.dim(1), row_cost, [&](int64_t begin, int64_t end) {
    with_real_type(args.sum_type, [&]<class T>(T) {
      RowResampler<T> resampler(args);
      for (int64_t row = begin; row < end; ++row) resampler.make_row(row);
    });
  });
}

const RegisterHostKernel<resample> kRegistration;

}  // namespace
}  // namespace npu
#endif
