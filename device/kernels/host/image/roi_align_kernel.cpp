// A batch of boxes on one image is pooled one block of channels at a time. Only that block is laid out as
// NC1HWC0, so it is still in the cache when the boxes read it.
#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <cstring>

#include "device/kernels/conversion/cast.h"
#include "device/kernels/host/conversion/row_converter.h"
#include "device/kernels/host/host_kernel.h"
#include "device/kernels/host/image/roi_bins.h"
#include "device/kernels/host/movement/copy_tile.h"
#include "device/kernels/host/streaming.h"

namespace npu {
namespace {

// So many pixels or bins of a block are transposed at once, within the first-level cache.
constexpr int64_t kBlockTile = 128;

// Elements that lie in lines, which are `step` elements apart.
template <class Byte>
struct Lines {
  Byte* data;
  int64_t step;
};

// The first `length` elements of `count` lines of the source become columns of the target.
void transpose_lines(DataType type, Lines<const void> from, Lines<void> to, int64_t count, int64_t length) {
  with_element_word(type, [&]<class Word>(Word) {
    constexpr int64_t kBytes = sizeof(Word);
    const CopyTile tile{static_cast<const std::byte*>(from.data),
                        static_cast<std::byte*>(to.data),
                        kBytes,
                        {length, kBytes, to.step * kBytes},
                        {count, from.step * kBytes, kBytes}};
    if (copy_tile_with_vectors(tile)) return;
    for (int64_t line = 0; line < count; ++line) {
      for (int64_t i = 0; i < length; ++i)
        std::memcpy(tile.target + (i * to.step + line) * kBytes,
                    tile.source + (line * from.step + i) * kBytes, kBytes);
    }
  });
}

struct PlacedBox {
  int64_t image;
  // Boxes that follow each other in this order share pixels.
  int64_t band;
  int64_t along_band;
  int64_t index;

  auto operator<=>(const PlacedBox&) const = default;
};

// Those whose image does not exist come first, with the image -1.
template <class Work>
std::vector<PlacedBox> boxes_in_order(const RoiAlignArguments& args) {
  constexpr int64_t kBandHeight = 32;
  const auto centre = [&](Work from, Work to) {
    const Work cell = (from + to) / 2 * args.op.spatial_scale;
    return cell > 0 ? static_cast<int64_t>(std::min<Work>(cell, 0x1p62)) : 0;
  };
  std::vector<PlacedBox> boxes(args.rois.dim(0));
  for (int64_t k = 0; k < std::ssize(boxes); ++k) {
    const Work* box = elements<Work>(args.rois) + 5 * k;
    const bool exists = box[0] > -1 && box[0] < static_cast<Work>(args.features.dim(0));
    boxes[k] = {exists ? static_cast<int64_t>(box[0]) : -1, centre(box[2], box[4]) / kBandHeight,
                centre(box[1], box[3]), k};
  }
  std::ranges::sort(boxes);
  return boxes;
}

template <class Work>
class BoxBatch {
 public:
  // Takes boxes of one image from the front, until their tables are half as large as a block.
  BoxBatch(const RoiAlignArguments& args, std::span<const PlacedBox> boxes)
      : args_(args),
        area_(args.features.dim(2) * args.features.dim(3)),
        bins_(args.op.pooled_height * args.op.pooled_width),
        y_(args.op.pooled_height, args.features.dim(2), args.features.dim(3)),
        x_(args.op.pooled_width, args.features.dim(3), 1) {
    constexpr size_t kSmallTables = size_t{1} << 18;
    const size_t most_bytes = std::max(area_ * sizeof(Work) * kBlockChannels / 2, kSmallTables);
    int64_t count = 0;
    for (const PlacedBox& placed : boxes) {
      if (placed.image != boxes[0].image || y_.bytes() + x_.bytes() > most_bytes) break;
      const Work* box = elements<Work>(args.rois) + 5 * placed.index;
      y_.add_box(args.op, box[2], box[4]);
      x_.add_box(args.op, box[1], box[3]);
      // An empty bin costs as much as a sample.
      samples_ += std::max(y_.of_box(count).sample_count() * x_.of_box(count).sample_count(), bins_);
      ++count;
    }
    boxes_ = boxes.first(count);
    find_rows();
    // For few samples or few channels, laying a block out costs more than it saves.
    const int64_t saved = 2 * samples_ * (std::min(args.features.dim(1), kBlockChannels) - 2);
    width_ = is_stored_in_blocks() || saved > end_pixel_ - first_pixel_ ? kBlockChannels : 1;
    // If a box is one tile, a block of its channels is one run of the output.
    const auto run_bytes = static_cast<int64_t>(width_ * bins_ * element_bytes(args.output.type));
    streams_ = bins_ <= kBlockTile && run_bytes >= StreamWriter::kShortestRun &&
               outgrows_cache(args.features.stored_bytes() + args.output.stored_bytes());
  }

  size_t size() const { return boxes_.size(); }

  void pool(Threads& threads) const {
    const int64_t channels = args_.features.dim(1);
    const int64_t blocks = divide_up(channels, width_);
    if (element_bytes(args_.features.type) == sizeof(Work) && (width_ == 1 || is_stored_in_blocks())) {
      return threads.for_ranges(blocks, samples_ * kSampleCost, [&](int64_t begin, int64_t end) {
        for (int64_t channel = begin * width_; channel < end * width_; channel += width_)
          pool_block(threads, elements<Work>(args_.features) + offset_of(channel), channel);
      });
    }
    const auto scratch = hwy::AllocateAligned<Work>(area_ * width_);
    if (!scratch) throw std::bad_alloc();
    // Lanes without a channel are pooled too, and never stored.
    if (channels < width_)
      std::fill(&scratch[first_pixel_ * width_], scratch.get() + end_pixel_ * width_, Work{0});
    for (int64_t channel = 0; channel < channels; channel += width_) {
      threads.for_ranges(end_pixel_ - first_pixel_, width_, [&](int64_t begin, int64_t end) {
        lay_out(channel, first_pixel_ + begin, first_pixel_ + end, scratch.get());
      });
      pool_block(threads, scratch.get(), channel);
    }
  }

 private:
  static constexpr int64_t kSampleCost = 8;

  bool is_stored_in_blocks() const { return args_.features.storage.format == Format::NC1HWC0; }
  int64_t channels_from(int64_t channel) const { return std::min(width_, args_.features.dim(1) - channel); }

  // Of the first channel of a block, in either format.
  int64_t offset_of(int64_t channel) const {
    const Dims& stored = args_.features.storage.dims;
    return boxes_[0].image * volume(stored, 1, std::ssize(stored)) + channel * area_;
  }

  void find_rows() {
    if (y_.all().empty()) return;
    first_pixel_ = area_;
    for (const auto& sample : y_.all()) {
      first_pixel_ = std::min(first_pixel_, sample.low);
      end_pixel_ = std::max(end_pixel_, sample.high + args_.features.dim(3));
    }
  }

  void lay_out(int64_t channel, int64_t begin, int64_t end, Work* block) const {
    const DataType type = args_.features.type;
    const RowConverter widen = row_converter(type, working_type(type));
    const size_t bytes = element_bytes(type);
    const std::byte* source = elements<std::byte>(args_.features) + offset_of(channel) * bytes;
    if (width_ == 1 || is_stored_in_blocks())
      return widen(source + begin * width_ * bytes, block + begin * width_, (end - begin) * width_);
    // The 16-bit types are transposed before they are widened, which moves half the bytes.
    alignas(64) uint16_t halves[kBlockChannels * kBlockTile] = {};
    for (int64_t pixel = begin; pixel < end; pixel += kBlockTile) {
      const int64_t count = std::min(kBlockTile, end - pixel);
      Work* to = block + pixel * kBlockChannels;
      transpose_lines(type, {source + pixel * bytes, area_},
                      {bytes == sizeof(Work) ? to : static_cast<void*>(halves), kBlockChannels},
                      channels_from(channel), count);
      if (bytes != sizeof(Work)) widen(halves, to, count * kBlockChannels);
    }
  }

  void pool_block(Threads& threads, const Work* pixels, int64_t channel) const {
    const int64_t count = std::ssize(boxes_);
    threads.for_ranges(count, samples_ * kSampleCost / count, [&](int64_t begin, int64_t end) {
      StreamWriter writer;
      for (int64_t box = begin; box < end; ++box) pool_box(box, pixels, channel, writer);
    });
  }

  void pool_box(int64_t box, const Work* pixels, int64_t channel, StreamWriter& writer) const {
    const DataType type = args_.output.type;
    const size_t bytes = element_bytes(type);
    const int64_t used = channels_from(channel);
    std::byte* out = elements<std::byte>(args_.output) +
                     (boxes_[box].index * args_.output.dim(1) + channel) * bins_ * bytes;
    alignas(64) Work tiles[2][kBlockChannels * kBlockTile];
    for (int64_t first = 0; first < bins_; first += kBlockTile) {
      const int64_t count = std::min(kBlockTile, bins_ - first);
      Work* result = tiles[0];
      Work* spare = tiles[1];
      pool_bins({y_.of_box(box), x_.of_box(box), first, count, args_.op.pool_max}, width_, pixels, result);
      if (bytes != sizeof(Work)) {
        row_converter(working_type(type), type)(result, spare, count * width_);
        std::swap(result, spare);
      }
      if (width_ > 1) {
        transpose_lines(type, {result, width_}, {spare, count}, count, width_);
        std::swap(result, spare);
      }
      const auto* lines = reinterpret_cast<const std::byte*>(result);
      if (streams_) return writer.write(out, lines, used * count * bytes, lines);
      for (int64_t c = 0; c < used; ++c)
        std::memcpy(out + (c * bins_ + first) * bytes, lines + c * count * bytes, count * bytes);
    }
  }

  const RoiAlignArguments& args_;
  int64_t area_;
  int64_t bins_;
  std::span<const PlacedBox> boxes_;
  AxisSamples<Work> y_;
  AxisSamples<Work> x_;
  int64_t samples_ = 0;
  // The rows that are sampled.
  int64_t first_pixel_ = 0;
  int64_t end_pixel_ = 0;
  // The channels of a block: kBlockChannels, or 1 to pool the planes as they are.
  int64_t width_;
  bool streams_;
};

void roi_align(const RoiAlignArguments& args, Threads& threads) {
  with_real_type(args.rois.type, [&]<class Work>(Work) {
    const std::vector<PlacedBox> all = boxes_in_order<Work>(args);
    const size_t box_bytes = args.output.stored_bytes() / all.size();
    std::span boxes(all);
    for (; !boxes.empty() && boxes[0].image < 0; boxes = boxes.subspan(1))
      std::memset(elements<std::byte>(args.output) + boxes[0].index * box_bytes, 0, box_bytes);
    while (!boxes.empty()) {
      const BoxBatch<Work> batch(args, boxes);
      batch.pool(threads);
      boxes = boxes.subspan(batch.size());
    }
  });
}

const RegisterHostKernel<roi_align> kRoiAlign;

}  // namespace
}  // namespace npu
