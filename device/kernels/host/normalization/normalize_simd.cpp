#include <array>
#include <cmath>

#include "device/kernels/host/reduction/tiles.h"
#include "device/kernels/normalization/batch_norm.h"
#include "device/kernels/normalization/normalize.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/kernels/host/normalization/normalize_simd.cpp"
#include <hwy/foreach_target.h>

#include "device/kernels/host/normalization/row_walk-inl.h"
#include "device/kernels/host/normalization/tile_pipeline-inl.h"

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {
namespace {

// `count` adjoining runs of `length` elements, from element `first` on.
struct Runs {
  int64_t first;
  int64_t count;
  int64_t length;
};

// One thread's passes over runs.
template <class T>
class RunPasses {
 public:
  using D = hn::ScalableTag<T>;

  RunPasses(const Tensor& input, const Tensor& output, int64_t capacity)
      : capacity_(capacity), pipeline_(input, output, capacity) {}

  void means(Runs runs, T* means) {
    average(runs, means, [](int64_t) NPU_STEP {
      return [](auto at, const T* x, size_t k) NPU_STEP { return at.load(x, k); };
    });
  }

  // A pass of its own, since the mean of the squares less the square of the mean can lose every digit.
  void variances(Runs runs, const T* means, T* variances) {
    average<true>(runs, variances, [&](int64_t run) NPU_STEP {
      return [mean = hn::Set(D(), means[run])](auto at, const T* x, size_t k) NPU_STEP {
        const auto deviation = hn::Sub(at.load(x, k), mean);
        return hn::Mul(deviation, deviation);
      };
    });
  }

  // `formula_for(run, offset in the run)` gives the formula for the elements from there on. The pipeline's
  // transfers are spread over kPasses passes, of which this is the last.
  template <size_t kPasses, class FormulaFor>
  HWY_INLINE void write(Runs runs, const FormulaFor& formula_for) {
    for_each_piece<true>(runs, [&](Piece piece) NPU_STEP {
      const auto formula = formula_for(piece.run, piece.offset);
      walk_row(D(), piece.count, [&](auto at) NPU_STEP {
        at.store_each(piece.y, [&](size_t k) NPU_STEP { return formula(at, piece.x, k); });
        pipeline_.template advance<kPasses>(at);
      });
    });
  }

 private:
  // What a run has in one tile.
  struct Piece {
    int64_t run;
    int64_t offset;
    int64_t count;
    const T* x;
    T* y;
  };

  template <bool kCommits, class Visit>
  HWY_INLINE void for_each_piece(Runs runs, const Visit& visit) {
    const int64_t end = runs.first + runs.count * runs.length;
    int64_t run = 0;
    int64_t offset = 0;
    for (int64_t first = runs.first; first < end; first += capacity_) {
      const int64_t size = std::min(end - first, capacity_);
      const T* x = pipeline_.read(first, size);
      T* y = pipeline_.tile(first);
      for (int64_t done = 0; done < size;) {
        const int64_t count = std::min(size - done, runs.length - offset);
        visit(Piece{run, offset, count, x + done, y + done});
        done += count;
        offset += count;
        if (offset == runs.length) {
          offset = 0;
          ++run;
        }
      }
      if (kCommits) pipeline_.commit(first, size);
    }
  }

  template <bool kAdvances = false, class TermFor>
  HWY_INLINE void average(Runs runs, T* averages, const TermFor& term_for) {
    std::fill_n(averages, runs.count, T{0});
    for_each_piece<false>(runs, [&](Piece piece) NPU_STEP {
      const auto term = term_for(piece.run);
      auto sums = hn::Zero(D());
      walk_row(D(), piece.count, [&](auto at) NPU_STEP {
        sums = at.add_to(sums, [&](size_t k) NPU_STEP { return term(at, piece.x, k); });
        if (kAdvances) pipeline_.template advance<2>(at);
      });
      averages[piece.run] += hn::ReduceSum(D(), sums);
    });
    for (int64_t run = 0; run < runs.count; ++run) averages[run] /= static_cast<T>(runs.length);
  }

  int64_t capacity_;
  TilePipeline<T> pipeline_;
};

// (x - mean) * factor + bias
template <class T>
HWY_INLINE auto affine(T mean, T factor, T bias) {
  return [=](auto at, const T* x, size_t k) NPU_STEP {
    const hn::ScalableTag<T> d;
    return hn::MulAdd(hn::Sub(at.load(x, k), hn::Set(d, mean)), hn::Set(d, factor), hn::Set(d, bias));
  };
}

// The same, with all three for each element.
template <class T>
HWY_INLINE auto affine_by_element(const T* mean, const T* factor, const T* bias) {
  return [=](auto at, const T* x, size_t k) NPU_STEP {
    return hn::MulAdd(hn::Sub(at.load(x, k), at.load(mean, k)), at.load(factor, k), at.load(bias, k));
  };
}

// (x - mean) * factor * scale + bias, with the last two for each element. The bias may be null.
template <class T>
HWY_INLINE auto standardized(T mean, T factor, const T* scale, const T* bias) {
  return [=](auto at, const T* x, size_t k) NPU_STEP {
    const hn::ScalableTag<T> d;
    const auto standard = hn::Mul(hn::Sub(at.load(x, k), hn::Set(d, mean)), hn::Set(d, factor));
    return bias != nullptr ? hn::MulAdd(standard, at.load(scale, k), at.load(bias, k))
                           : hn::Mul(standard, at.load(scale, k));
  };
}

// Of `rows`, which begin with row `first_row` of the input.
template <class T>
void write_groups(const NormalizeArguments& args, RunPasses<T>& passes, int64_t first_row, Runs rows,
                  const T* means, const T* factors) {
  const int64_t groups = args.input.dim(1);
  const int64_t channels = args.input.dim(2);
  const int64_t inner = args.input.dim(3);
  const T* scale = elements<T>(args.scale);
  const T* bias = args.bias ? elements<T>(*args.bias) : nullptr;
  if (inner == 1) {
    passes.template write<2>(rows, [&](int64_t row, int64_t offset) NPU_STEP {
      const int64_t c = (groups == 1 ? 0 : (first_row + row) % groups * channels) + offset;
      return standardized(means[row], factors[row], scale + c, bias != nullptr ? bias + c : nullptr);
    });
  } else {
    passes.template write<2>({rows.first, rows.count * channels, inner}, [&](int64_t run, int64_t) NPU_STEP {
      const int64_t row = run / channels;
      const int64_t c = (first_row * channels + run) % (groups * channels);
      return affine(means[row], factors[row] * scale[c], bias != nullptr ? bias[c] : 0);
    });
  }
}

template <class T>
void normalize_groups(const NormalizeArguments& args, int64_t begin, int64_t end) {
  constexpr int64_t kLongestTile = 4 * kAxisTileLength;
  const int64_t length = args.input.dim(2) * args.input.dim(3);
  const int64_t at_once = rows_per_tile(length);
  RunPasses<T> passes(args.input, args.output, std::min(at_once * length, kLongestTile));
  std::array<T, kAxisTileLength> means;
  std::array<T, kAxisTileLength> factors;
  for (int64_t row = begin; row < end; row += at_once) {
    const Runs rows{row * length, std::min(end - row, at_once), length};
    if (args.centers) {
      passes.means(rows, means.data());
    } else {
      std::fill_n(means.data(), rows.count, T{0});
    }
    passes.variances(rows, means.data(), factors.data());
    for (int64_t i = 0; i < rows.count; ++i) factors[i] = 1 / std::sqrt(factors[i] + args.epsilon);
    if (args.statistics) {
      std::copy_n(means.data(), rows.count, elements<T>(args.statistics->mean) + row);
      std::copy_n(factors.data(), rows.count, elements<T>(args.statistics->inverse_deviation) + row);
    }
    write_groups(args, passes, row, rows, means.data(), factors.data());
  }
}

// A row is one channel of one sample; or a whole sample, if its channels have one element each.
template <class T>
void affine_rows(const ChannelAffineArguments& args, int64_t begin, int64_t end) {
  const int64_t channels = args.split.length;
  const int64_t inner = args.split.inner;
  const T* mean = elements<T>(args.mean);
  const T* factor = elements<T>(args.factor);
  const T* bias = elements<T>(args.bias);
  RunPasses<T> passes(args.input, args.output, kAxisTileLength);
  if (inner == 1) {
    passes.template write<1>({begin * channels, end - begin, channels}, [&](int64_t, int64_t c) NPU_STEP {
      return affine_by_element(mean + c, factor + c, bias + c);
    });
  } else {
    passes.template write<1>({begin * inner, end - begin, inner}, [&](int64_t run, int64_t) NPU_STEP {
      const int64_t c = (begin + run) % channels;
      return affine(mean[c], factor[c], bias[c]);
    });
  }
}

void normalize_any(const NormalizeArguments& args, int64_t begin, int64_t end) {
  (args.scale.type == OPCERT_DOUBLE ? normalize_groups<double> : normalize_groups<float>)(args, begin, end);
}

void affine_any(const ChannelAffineArguments& args, int64_t begin, int64_t end) {
  (args.factor.type == OPCERT_DOUBLE ? affine_rows<double> : affine_rows<float>)(args, begin, end);
}

}  // namespace
}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace npu {
namespace {

HWY_EXPORT(normalize_any);
HWY_EXPORT(affine_any);

void run_normalize(const NormalizeArguments& args, Threads& threads) {
  constexpr int64_t kPasses = 3;
  const Dims& dims = args.input.dims();
  threads.for_ranges(dims[0] * dims[1], dims[2] * dims[3] * kPasses, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(normalize_any)(args, begin, end);
  });
}

void run_channel_affine(const ChannelAffineArguments& args, Threads& threads) {
  const int64_t row_length = args.split.inner == 1 ? args.split.length : args.split.inner;
  threads.for_ranges(args.output.size() / row_length, row_length,
                     [&](int64_t begin, int64_t end) { HWY_DYNAMIC_DISPATCH(affine_any)(args, begin, end); });
}

const RegisterHostKernel<run_normalize> kNormalizeKernel;
const RegisterHostKernel<run_channel_affine> kChannelAffineKernel;

}  // namespace
}  // namespace npu
#endif
