// Every sample reads a block of 2x2 pixels that lies wholly in the image. The padding only decides which
// block, and its weights.
#include <algorithm>
#include <cstring>
#include <limits>

#include "device/kernels/host/host_kernel.h"
#include "device/kernels/host/sampling/bilinear_grid.h"
#include "device/kernels/host/sampling/sample_taps.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/kernels/host/sampling/bilinear_grid_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int64_t kTile = SampleTaps::kTile;
constexpr hn::CappedTag<float, kTile> kFloatLanes;
using Vector = hn::Vec<decltype(kFloatLanes)>;

struct Blocks {
  // Of the top left pixel.
  HWY_ALIGN int32_t offsets[kTile];
  HWY_ALIGN float left[kTile];
  HWY_ALIGN float right[kTile];
  HWY_ALIGN float top[kTile];
  HWY_ALIGN float bottom[kTile];
};

HWY_INLINE Vector all(float value) { return hn::Set(kFloatLanes, value); }

// In pixels, from -1 to the length with a padding of zeros, and otherwise in the image.
HWY_INLINE Vector padded_coordinate(const Sampler& sampler, Vector given, float length) {
  const float span = sampler.align_corners ? length - 1 : length;
  Vector from_edge = hn::Mul(hn::Add(given, all(1)), all(span / 2));
  if (sampler.padding == SamplePadding::reflection) {
    const Vector period = all(2 * span);
    from_edge = hn::Abs(hn::NegMulAdd(hn::Round(hn::Div(from_edge, period)), period, from_edge));
  }
  const Vector coordinate = hn::Sub(from_edge, all(sampler.align_corners ? 0 : 0.5F));
  const float margin = sampler.padding == SamplePadding::zeros ? 1 : 0;
  // A NaN fails the comparison.
  return hn::IfThenElse(hn::Gt(coordinate, all(-margin)), hn::Min(coordinate, all(length - 1 + margin)),
                        all(-margin));
}

// Stores the weights of two neighbouring pixels, and gives the index of the first.
HWY_INLINE auto place_pair(const Sampler& sampler, Vector given, int64_t pixels, float* low, float* high) {
  const auto length = static_cast<float>(pixels);
  const Vector coordinate = padded_coordinate(sampler, given, length);
  const auto first = hn::ConvertTo(hn::RebindToSigned<decltype(kFloatLanes)>(),
                                   hn::Clamp(coordinate, all(0), all(length - 2)));
  const Vector past = hn::Sub(coordinate, hn::ConvertTo(kFloatLanes, first));
  hn::Store(hn::ZeroIfNegative(hn::Sub(all(1), hn::Abs(past))), kFloatLanes, low);
  hn::Store(hn::ZeroIfNegative(hn::Min(past, hn::Sub(all(2), past))), kFloatLanes, high);
  return first;
}

void place_blocks(const GridSampleArguments& args, const float* grid, int64_t count, Blocks& blocks) {
  const hn::RebindToSigned<decltype(kFloatLanes)> di;
  const int64_t height = args.image.dim(2);
  const int64_t width = args.image.dim(3);
  float locations[2 * kTile] = {};
  std::copy_n(grid, 2 * count, locations);
  for (int64_t i = 0; i < count; i += hn::Lanes(di)) {
    Vector x;
    Vector y;
    hn::LoadInterleaved2(kFloatLanes, locations + 2 * i, x, y);
    const auto column = place_pair(args.sampler, x, width, blocks.left + i, blocks.right + i);
    const auto row = place_pair(args.sampler, y, height, blocks.top + i, blocks.bottom + i);
    hn::Store(hn::Add(hn::Mul(row, hn::Set(di, static_cast<int32_t>(width))), column), di,
              blocks.offsets + i);
  }
}

// A pixel without weight may be out of the filter's reach, so it must not count even if it is infinite.
HWY_INLINE Vector blend(Vector a, const float* a_weights, Vector b, const float* b_weights) {
  const Vector a_weight = hn::Load(kFloatLanes, a_weights);
  const Vector b_weight = hn::Load(kFloatLanes, b_weights);
  return hn::MulAdd(hn::IfThenZeroElse(hn::Eq(a_weight, all(0)), a), a_weight,
                    hn::Mul(hn::IfThenZeroElse(hn::Eq(b_weight, all(0)), b), b_weight));
}

void sample_blocks(const Blocks& blocks, const float* plane, int64_t width, int64_t count, float* samples) {
  const auto lanes = static_cast<int64_t>(hn::Lanes(kFloatLanes));
  // Copying pairs takes half the loads of gathering, and no instruction that some processors are slow at.
  float upper[2 * kTile];
  float lower[2 * kTile];
  for (int64_t i = 0; i < round_up(count, lanes); ++i) {
    std::memcpy(upper + 2 * i, plane + blocks.offsets[i], 2 * sizeof(float));
    std::memcpy(lower + 2 * i, plane + blocks.offsets[i] + width, 2 * sizeof(float));
  }
  for (int64_t i = 0; i < count; i += lanes) {
    const auto along_x = [&](const float* pairs) HWY_ATTR {
      Vector left;
      Vector right;
      hn::LoadInterleaved2(kFloatLanes, pairs + 2 * i, left, right);
      return blend(left, blocks.left + i, right, blocks.right + i);
    };
    const Vector sampled = blend(along_x(upper), blocks.top + i, along_x(lower), blocks.bottom + i);
    i + lanes <= count ? hn::StoreU(sampled, kFloatLanes, samples + i)
                       : hn::StoreN(sampled, kFloatLanes, samples + i, count - i);
  }
}

void sample_tile(const GridSampleArguments& args, const GridTile& tile) {
  const int64_t channels = args.image.dim(1);
  const int64_t width = args.image.dim(3);
  const int64_t pixels = args.image.dim(2) * width;
  const int64_t locations = args.output.dim(2) * args.output.dim(3);
  Blocks blocks;
  place_blocks(args, elements<float>(args.grid) + 2 * (tile.image * locations + tile.first), tile.count,
               blocks);
  for (int64_t plane = tile.image * channels; plane < (tile.image + 1) * channels; ++plane) {
    sample_blocks(blocks, elements<float>(args.image) + plane * pixels, width, tile.count,
                  elements<float>(args.output) + plane * locations + tile.first);
  }
}

}  // namespace
}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace npu {

HWY_EXPORT(sample_tile);

bool is_bilinear_grid(const GridSampleArguments& args) {
  const Tensor& image = args.image;
  // An index must be exact as a float, and an offset must fit 32 bits.
  const auto suits = [](int64_t length) { return length >= 2 && length <= int64_t{1} << 22; };
  return args.sampler.filter == SampleFilter::linear && image.type == OPCERT_FLOAT &&
         args.grid.type == OPCERT_FLOAT && image.rank() == 4 && suits(image.dim(2)) && suits(image.dim(3)) &&
         image.dim(2) * image.dim(3) <= std::numeric_limits<int32_t>::max();
}

void sample_bilinear_tile(const GridSampleArguments& args, const GridTile& tile) {
  HWY_DYNAMIC_DISPATCH(sample_tile)(args, tile);
}

}  // namespace npu
#endif
