#include <algorithm>

#include "device/kernels/host/host_kernel.h"
#include "device/kernels/host/sampling/bilinear_grid.h"
#include "device/kernels/host/sampling/sample_taps.h"

namespace npu {
namespace {

// Samples with any filter, at any rank. Coordinates, weights and sums are double.
class GridSampler {
 public:
  explicit GridSampler(const GridSampleArguments& args)
      : args_(args),
        lengths_(args.image.dims().begin() + 2, args.image.dims().end()),
        pixels_(volume(lengths_)),
        locations_(volume(args.output.dims(), 2, args.output.rank())),
        location_(lengths_.size()),
        taps_(args.sampler, lengths_) {}

  void sample(const GridTile& tile) {
    taps_.clear();
    for (int64_t i = 0; i < tile.count; ++i) add_location(tile.image * locations_ + tile.first + i);
    const int64_t channels = args_.image.dim(1);
    for (int64_t plane = tile.image * channels; plane < (tile.image + 1) * channels; ++plane)
      sample_plane(plane * pixels_, plane * locations_ + tile.first);
  }

 private:
  void add_location(int64_t index) {
    const Tensor& grid = args_.grid;
    int64_t at = (index + 1) * std::ssize(lengths_);
    for (size_t axis = 0; axis < lengths_.size(); ++axis) {
      --at;
      const double given = grid.type == OPCERT_FLOAT ? elements<float>(grid)[at] : elements<double>(grid)[at];
      const auto length = static_cast<double>(lengths_[axis]);
      location_[axis] =
          args_.sampler.align_corners ? (given + 1) / 2 * (length - 1) : ((given + 1) * length - 1) / 2;
    }
    taps_.add(location_);
  }

  void sample_plane(int64_t from, int64_t to) const {
    const DataType type = args_.image.type;
    if (args_.sampler.filter == SampleFilter::nearest) {
      with_element_word(type, [&]<class Word>(Word) { copy_nearest<Word>(from, to); });
    } else if (type == OPCERT_COMPLEX64) {
      interpolate<float, 2>(from, to);
    } else if (type == OPCERT_COMPLEX128) {
      interpolate<double, 2>(from, to);
    } else {
      with_real_type(type, [&]<class T>(T) { interpolate<T, 1>(from, to); });
    }
  }

  template <class Word>
  void copy_nearest(int64_t from, int64_t to) const {
    const Word* pixels = elements<Word>(args_.image) + from;
    Word* samples = elements<Word>(args_.output) + to;
    for (size_t i = 0; i < taps_.size(); ++i)
      samples[i] = taps_.of(i).empty() ? Word{} : pixels[taps_.of(i)[0].offset];
  }

  template <class T, int64_t kParts>
  void interpolate(int64_t from, int64_t to) const {
    taps_.interpolate<T, kParts>(elements<T>(args_.image) + from * kParts,
                                 elements<T>(args_.output) + to * kParts);
  }

  const GridSampleArguments& args_;
  Dims lengths_;
  int64_t pixels_;
  int64_t locations_;
  std::vector<double> location_;
  SampleTaps taps_;
};

void grid_sample(const GridSampleArguments& args, Threads& threads) {
  constexpr int64_t kTile = SampleTaps::kTile;
  constexpr int64_t kTypicalTaps = 4;
  const int64_t locations = volume(args.output.dims(), 2, args.output.rank());
  const int64_t tiles = divide_up(locations, kTile);
  const int64_t cost = std::min(locations, kTile) * args.output.dim(1) * kTypicalTaps;
  const bool is_bilinear = is_bilinear_grid(args);
  threads.for_ranges(args.output.dim(0) * tiles, cost, [&](int64_t begin, int64_t end) {
    GridSampler sampler(args);
    for (int64_t i = begin; i < end; ++i) {
      const int64_t first = i % tiles * kTile;
      const GridTile tile{i / tiles, first, std::min(kTile, locations - first)};
      is_bilinear ? sample_bilinear_tile(args, tile) : sampler.sample(tile);
    }
  });
}

const RegisterHostKernel<grid_sample> kGridSample;

}  // namespace
}  // namespace npu
