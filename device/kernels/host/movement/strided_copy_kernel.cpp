#include <hwy/x86_cpuid.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <optional>

#include "device/kernels/host/host_kernel.h"
#include "device/kernels/host/movement/copy_tile.h"
#include "device/kernels/host/movement/tile_streamer.h"

// A copy is cut into tiles of two of its axes, which are shared among the threads.
namespace npu {
namespace {

// The source and the target of a tile fit the first-level cache together.
constexpr int64_t kTileBytes = int64_t{16} * 1024;
// How many lines of the source a transposing tile reads side by side.
constexpr int64_t kTransposedColumns = 64;
// A loop over fewer units than this is mostly overhead.
constexpr int64_t kShortLoop = 8;

// Whether the source holds the rows interleaved, in pieces of a line or more, as it does the heads of an
// attention layer.
bool interleaves_rows(const CopyTile& tile) {
  return tile.unit_bytes >= kLineBytes && tile.rows.length > 1 &&
         tile.columns.target_step == tile.unit_bytes &&
         std::abs(tile.rows.source_step) < std::abs(tile.columns.source_step);
}

// Zen does best if it streams each such row in turn. Skylake then takes twice as long as if it reads the
// source in order and stores as usual.
bool streams_interleaved_rows() {
#if HWY_ARCH_X86
  static const bool is_amd = hwy::x86::IsAMD();
  return is_amd;
#else
  return false;
#endif
}

// A size that the compiler knows turns memcpy into a move or two. With 0, it is the tile's.
template <size_t kUnitBytes>
void copy_units(const CopyTile& tile) {
  const size_t bytes = kUnitBytes != 0 ? kUnitBytes : tile.unit_bytes;
  const bool by_columns = tile.unit_bytes < kLineBytes
                              ? tile.columns.length < std::min(kShortLoop, tile.rows.length)
                              : interleaves_rows(tile);
  const CopyAxis outer = by_columns ? tile.columns : tile.rows;
  const CopyAxis inner = by_columns ? tile.rows : tile.columns;
  for (int64_t i = 0; i < outer.length; ++i) {
    const std::byte* from = tile.source + i * outer.source_step;
    std::byte* to = tile.target + i * outer.target_step;
    for (int64_t j = 0; j < inner.length; ++j)
      std::memcpy(to + j * inner.target_step, from + j * inner.source_step, bytes);
  }
}

void copy_tile(CopyTile tile) {
  if (tile.columns.source_step == tile.unit_bytes && tile.columns.target_step == tile.unit_bytes) {
    tile.unit_bytes *= std::exchange(tile.columns, {}).length;
  } else if (copy_tile_with_vectors(tile)) {
    return;
  }
  switch (tile.unit_bytes) {
    case 1:
      return copy_units<1>(tile);
    case 2:
      return copy_units<2>(tile);
    case 3:
      return copy_units<3>(tile);
    case 4:
      return copy_units<4>(tile);
    case 6:
      return copy_units<6>(tile);
    case 8:
      return copy_units<8>(tile);
    case 12:
      return copy_units<12>(tile);
    case 16:
      return copy_units<16>(tile);
    default:
      return copy_units<0>(tile);
  }
}

class TiledCopy {
 public:
  explicit TiledCopy(const StridedCopyArguments& args) : outer_(args.axes) {
    const auto bytes = static_cast<int64_t>(element_bytes(args.target.type));
    for (CopyAxis& axis : outer_) axis = {axis.length, axis.source_step * bytes, axis.target_step * bytes};
    plane_ = {elements<std::byte>(args.source) + args.source_offset * bytes,
              elements<std::byte>(args.target) + args.target_offset * bytes, bytes};
    plane_.columns = take_axis(std::ssize(outer_) - 1);
    if (plane_.columns.source_step == bytes && plane_.columns.target_step == bytes &&
        plane_.columns.length * bytes <= kTileBytes) {
      plane_.unit_bytes *= plane_.columns.length;
      plane_.columns = take_axis(std::ssize(outer_) - 1);
    }
    plane_.rows = take_axis(choose_rows());
    // Counted by the whole target, which several launches may fill.
    const bool is_large = outgrows_cache(args.target.stored_bytes() +
                                         std::min(args.source.stored_bytes(), args.target.stored_bytes()));
    const bool streams_transpose = is_large && TileStreamer::takes_transpose(plane_);
    const bool is_interleaved = interleaves_rows(plane_);
    streams_ = streams_transpose || (is_large && TileStreamer::takes_runs(plane_) &&
                                     (!is_interleaved || streams_interleaved_rows()));
    if (streams_transpose) {
      choose_staged_tile();
    } else if (is_interleaved) {
      choose_tile_of_runs();
    } else {
      choose_tile();
    }
    for (const auto& [axis, length] :
         {std::pair{plane_.rows, tile_rows_}, std::pair{plane_.columns, tile_columns_}})
      outer_.push_back(
          {divide_up(axis.length, length), axis.source_step * length, axis.target_step * length});
  }

  int64_t tile_count() const {
    int64_t count = 1;
    for (const CopyAxis& axis : outer_) count *= axis.length;
    return count;
  }
  int64_t tile_bytes() const { return tile_rows_ * tile_columns_ * plane_.unit_bytes; }

  void copy_tiles(int64_t begin, int64_t end) const {
    Dims index(outer_.size());
    CopyTile tile = plane_;
    const auto move = [&](size_t axis, int64_t count) {
      index[axis] += count;
      tile.source += count * outer_[axis].source_step;
      tile.target += count * outer_[axis].target_step;
    };
    int64_t rest = begin;
    for (size_t axis = outer_.size(); axis-- > 0; rest /= outer_[axis].length)
      move(axis, rest % outer_[axis].length);

    std::optional<TileStreamer> streamer;
    if (streams_) streamer.emplace(plane_);
    const size_t last = outer_.size() - 1;
    for (int64_t next = begin + 1;; ++next) {
      tile.rows.length = std::min(tile_rows_, plane_.rows.length - index[last - 1] * tile_rows_);
      tile.columns.length = std::min(tile_columns_, plane_.columns.length - index[last] * tile_columns_);
      if (!streamer || !streamer->copy(tile)) copy_tile(tile);
      if (next == end) return;
      size_t axis = last;
      for (; index[axis] + 1 == outer_[axis].length; --axis) move(axis, -index[axis]);
      move(axis, 1);
    }
  }

 private:
  // Once they have run out, it gives an axis of length 1.
  CopyAxis take_axis(int64_t position) {
    if (position < 0) return {};
    const CopyAxis axis = outer_[position];
    outer_.erase(outer_.begin() + position);
    return axis;
  }

  // Whether a tile should read along this axis while it writes along its columns.
  bool reads_closer_than(const CopyAxis& axis, const CopyAxis& other) const {
    return plane_.unit_bytes < kLineBytes && axis.source_step != 0 &&
           std::abs(axis.source_step) < std::abs(other.source_step);
  }

  // The source's innermost axis, or else the target's next. If that makes a tiny plane, the longest.
  int64_t choose_rows() const {
    int64_t chosen = std::ssize(outer_) - 1;
    if (chosen < 0) return chosen;
    const CopyAxis* closest = &plane_.columns;
    int64_t longest = chosen;
    for (int64_t axis = 0; axis < std::ssize(outer_); ++axis) {
      if (outer_[axis].length > outer_[longest].length) longest = axis;
      if (!reads_closer_than(outer_[axis], *closest)) continue;
      closest = &outer_[axis];
      chosen = axis;
    }
    const bool is_tiny = outer_[chosen].length * plane_.columns.length * plane_.unit_bytes < kLineBytes;
    return is_tiny ? longest : chosen;
  }

  void choose_tile() {
    const auto fitting = [&](int64_t across) {
      const auto units = static_cast<uint64_t>(kTileBytes / plane_.unit_bytes / across);
      return std::max<int64_t>(static_cast<int64_t>(std::bit_floor(units)), 1);
    };
    const CopyAxis& rows = plane_.rows;
    const CopyAxis& columns = plane_.columns;
    const int64_t widest =
        reads_closer_than(rows, columns) ? std::max(kTransposedColumns, fitting(rows.length)) : fitting(1);
    tile_columns_ = std::min(columns.length, widest);
    tile_rows_ = std::min(rows.length, fitting(tile_columns_));
  }

  // Rows that share pages of the source go together, while the addresses of those pages are still translated.
  void choose_tile_of_runs() {
    constexpr int64_t kMostRows = 16;
    const int64_t run_bytes = streams_ ? 4 * kTileBytes : kTileBytes;
    tile_columns_ = std::min(plane_.columns.length, run_bytes / plane_.unit_bytes);
    tile_rows_ = std::min(plane_.rows.length, kMostRows);
  }

  // Columns are shared out evenly, so that no tile writes short runs.
  void choose_staged_tile() {
    const int64_t columns = plane_.columns.length;
    tile_columns_ = divide_up(columns, divide_up(columns, TileStreamer::kMostTransposedColumns));
    tile_rows_ = std::min(plane_.rows.length, TileStreamer::kTransposedColumnBytes / plane_.unit_bytes);
  }

  // The axes that lead from tile to tile. The last two do so within the plane.
  std::vector<CopyAxis> outer_;
  CopyTile plane_{};
  int64_t tile_rows_ = 1;
  int64_t tile_columns_ = 1;
  bool streams_ = false;
};

void strided_copy(const StridedCopyArguments& args, Threads& threads) {
  // So many bytes move in about the time of one operation on an element.
  constexpr int64_t kBytesPerOperation = 4;
  const TiledCopy copy(args);
  threads.for_ranges(copy.tile_count(), copy.tile_bytes() / kBytesPerOperation,
                     [&](int64_t begin, int64_t end) { copy.copy_tiles(begin, end); });
}

const RegisterHostKernel<strided_copy> kStridedCopy;

}  // namespace
}  // namespace npu
