#include <algorithm>
#include <cstring>
#include <utility>

#include "device/kernels/host/host_kernel.h"
#include "device/kernels/host/image/row_shuffles.h"
#include "device/kernels/host/streaming.h"

namespace npu {
namespace {

void fill_bytes(const IndexGatherArguments& args, uint8_t* out, size_t bytes) {
  const size_t width = element_bytes(args.output.type);
  for (size_t at = 0; at < bytes; at += width) std::memcpy(out + at, args.fill.data(), width);
}

// kBytes is the block size if that is known at compile time, which turns the copy into a move or two.
template <size_t kBytes>
void copy_blocks(const IndexGatherArguments& args, const uint8_t* in, uint8_t* out) {
  const size_t bytes = kBytes != 0 ? kBytes : args.block_bytes;
  for (const int64_t index : args.indices.back()) {
    if (index == kOutside) {
      fill_bytes(args, out, bytes);
    } else {
      std::memcpy(out, in + index * bytes, bytes);
    }
    out += bytes;
  }
}

auto block_copier(size_t bytes) {
  return bytes == 1    ? copy_blocks<1>
         : bytes == 2  ? copy_blocks<2>
         : bytes == 4  ? copy_blocks<4>
         : bytes == 8  ? copy_blocks<8>
         : bytes == 12 ? copy_blocks<12>
         : bytes == 16 ? copy_blocks<16>
                       : copy_blocks<0>;
}

// Walks the output's rows, over its first `axes` axes, and says which row of the input each comes from.
class SourceRows {
 public:
  SourceRows(const IndexGatherArguments& args, size_t axes, int64_t row) : args_(args), position_(axes) {
    for (size_t axis = axes; axis-- > 0; row /= std::ssize(args.indices[axis]))
      position_[axis] = row % std::ssize(args.indices[axis]);
  }

  // It may be kOutside.
  int64_t next() {
    if (position_.empty()) return 0;
    if (left_.empty()) start_plane();
    const int64_t index = left_.front();
    left_ = left_.subspan(1);
    return index == kOutside || plane_ == kOutside ? kOutside : plane_ + index;
  }

 private:
  void start_plane() {
    const size_t last = position_.size() - 1;
    plane_ = 0;
    for (size_t axis = 0; axis < last && plane_ != kOutside; ++axis) {
      const int64_t index = args_.indices[axis][position_[axis]];
      plane_ = index == kOutside ? kOutside : (plane_ + index) * args_.input.storage.dims[axis + 1];
    }
    left_ = std::span(args_.indices[last]).subspan(std::exchange(position_[last], 0));
    for (size_t axis = last; axis-- > 0 && ++position_[axis] == std::ssize(args_.indices[axis]);)
      position_[axis] = 0;
  }

  const IndexGatherArguments& args_;
  // Where the next plane starts.
  Dims position_;
  // This plane's first row in the input, and the rows of it that are still to come.
  int64_t plane_ = 0;
  std::span<const int64_t> left_;
};

// A row runs along the last axis that has a table. A long block is a row by itself.
class RowGather {
 public:
  explicit RowGather(const IndexGatherArguments& args)
      : args_(args),
        rows_are_blocks_(args.block_bytes >= kLongBlockBytes),
        in_bytes_(args.block_bytes *
                  (rows_are_blocks_ ? 1 : args.input.storage.dims[args.indices.size() - 1])),
        out_bytes_(args.block_bytes * (rows_are_blocks_ ? 1 : args.indices.back().size())) {
    // Planning costs as much as copying a few rows does.
    constexpr int64_t kFewRows = 3;
    if (row_count() > kFewRows)
      shuffles_ = plan_row_shuffles(args.indices.back(), args.block_bytes, in_bytes_);
  }

  int64_t row_count() const { return static_cast<int64_t>(args_.output.stored_bytes() / out_bytes_); }

  void make_rows(int64_t begin, int64_t end) const {
    // A row that is streamed has to be made in the cache first.
    constexpr size_t kLongestStagedRow = size_t{1} << 18;
    const bool streams = (rows_are_blocks_ || out_bytes_ <= kLongestStagedRow) &&
                         outgrows_cache(args_.input.stored_bytes() + args_.output.stored_bytes());
    std::vector<uint8_t> staged(streams && !rows_are_blocks_ ? out_bytes_ : 0);
    StreamWriter writer;
    SourceRows sources(args_, args_.indices.size() - (rows_are_blocks_ ? 0 : 1), begin);
    int64_t previous = kOutside;
    const uint8_t* made = nullptr;
    for (int64_t row = begin; row < end; ++row) {
      uint8_t* out = elements<uint8_t>(args_.output) + row * out_bytes_;
      const int64_t source = sources.next();
      if (source == kOutside) {
        fill_bytes(args_, out, out_bytes_);
        continue;
      }
      if (source != previous) made = make_row(source, staged.empty() ? out : staged.data());
      if (streams) {
        writer.write(out, made, out_bytes_, address_ahead(input_row(source), kPrefetchBytes));
      } else if (made != out) {
        std::memcpy(out, made, out_bytes_);
      }
      previous = source;
    }
  }

 private:
  static constexpr size_t kLongBlockBytes = 256;

  const uint8_t* input_row(int64_t row) const { return elements<uint8_t>(args_.input) + row * in_bytes_; }

  // Says where the row is: at `room`, unless the input holds it.
  const uint8_t* make_row(int64_t source, uint8_t* room) const {
    const uint8_t* in = input_row(source);
    if (rows_are_blocks_) return in;
    shuffles_.empty() ? copy_(args_, in, room) : shuffle_(shuffles_, in, room);
    return room;
  }

  const IndexGatherArguments& args_;
  bool rows_are_blocks_;
  size_t in_bytes_;
  size_t out_bytes_;
  std::vector<RowShuffle> shuffles_;
  RowShuffler shuffle_ = row_shuffler();
  decltype(block_copier(0)) copy_ = block_copier(args_.block_bytes);
};

void index_gather(const IndexGatherArguments& args, Threads& threads) {
  const RowGather gather(args);
  threads.for_ranges(gather.row_count(), args.output.size() / gather.row_count(),
                     [&](int64_t begin, int64_t end) { gather.make_rows(begin, end); });
}

const RegisterHostKernel<index_gather> kIndexGather;

}  // namespace
}  // namespace npu
