#include <algorithm>

#include "device/kernels/host/host_kernel.h"
#include "device/kernels/host/sampling/sample_taps.h"
#include "device/kernels/sampling/deform_conv.h"

namespace npu {
namespace {

// A field is the offsets of one tap, for one offset group of one image.
template <class T>
class FieldSampler {
 public:
  explicit FieldSampler(const DeformIm2ColArguments& args)
      : args_(args),
        channels_(args.image.dim(1) / args.offset_groups),
        pixels_(volume(args.image.dims(), 2, args.image.rank())),
        taps_(args.columns.dim(2)),
        windows_(args.columns.dim(3)),
        location_(args.geometry.axes.size()),
        samples_({SampleFilter::linear, SamplePadding::zeros}, args.geometry.each(&WindowAxis::length)) {}

  void sample(int64_t field, int64_t first, int64_t count) {
    samples_.clear();
    for (int64_t window = first; window < first + count; ++window) add_location(field, window);
    const T* mask = args_.mask ? elements<T>(*args_.mask) + field * windows_ + first : nullptr;
    const int64_t first_plane = field / taps_ * channels_;
    for (int64_t plane = first_plane; plane < first_plane + channels_; ++plane) {
      T* column = elements<T>(args_.columns) + (plane * taps_ + field % taps_) * windows_ + first;
      samples_.interpolate(elements<T>(args_.image) + plane * pixels_, column);
      for (int64_t i = 0; mask != nullptr && i < count; ++i) column[i] *= mask[i];
    }
  }

 private:
  void add_location(int64_t field, int64_t window) {
    const int64_t rank = std::ssize(location_);
    const T* offsets = elements<T>(args_.offsets) + field * rank * windows_ + window;
    int64_t tap = field;
    for (int64_t i = rank; i-- > 0;) {
      const WindowAxis& axis = args_.geometry.axes[i];
      location_[i] = static_cast<double>(axis.position(window % axis.windows, tap % axis.kernel)) +
                     offsets[i * windows_];
      window /= axis.windows;
      tap /= axis.kernel;
    }
    samples_.add(location_);
  }

  const DeformIm2ColArguments& args_;
  // In one offset group.
  int64_t channels_;
  int64_t pixels_;
  int64_t taps_;
  int64_t windows_;
  std::vector<double> location_;
  SampleTaps samples_;
};

void deform_im2col(const DeformIm2ColArguments& args, Threads& threads) {
  constexpr int64_t kTile = SampleTaps::kTile;
  constexpr int64_t kTypicalTaps = 4;
  const int64_t windows = args.columns.dim(3);
  const int64_t tiles = divide_up(windows, kTile);
  const int64_t items = args.columns.dim(0) * args.offset_groups * args.columns.dim(2) * tiles;
  with_real_type(args.image.type, [&]<class T>(T) {
    threads.for_ranges(items, args.columns.size() / items * kTypicalTaps, [&](int64_t begin, int64_t end) {
      FieldSampler<T> sampler(args);
      for (int64_t i = begin; i < end; ++i) {
        const int64_t first = i % tiles * kTile;
        sampler.sample(i / tiles, first, std::min(kTile, windows - first));
      }
    });
  });
}

const RegisterHostKernel<deform_im2col> kDeformIm2Col;

}  // namespace
}  // namespace npu
