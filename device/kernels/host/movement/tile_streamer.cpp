#include "device/kernels/host/movement/tile_streamer.h"

#include <bit>
#include <utility>

namespace npu {
namespace {

constexpr int64_t kSquareSideBytes = 16;

bool is_dense_row(const CopyTile& tile) {
  return tile.columns.source_step == tile.unit_bytes && tile.columns.target_step == tile.unit_bytes;
}

// How many bytes of the target follow each other without a gap, in the order of the plane.
int64_t target_run_bytes(const CopyTile& plane) {
  int64_t bytes = plane.unit_bytes;
  for (const CopyAxis& axis : {plane.columns, plane.rows}) {
    if (axis.target_step != bytes) break;
    bytes *= axis.length;
  }
  return bytes;
}

int64_t upcoming_offset(const CopyTile& plane) {
  const int64_t row_bytes = plane.columns.length * plane.unit_bytes;
  // Looking along a short row would mostly look past its end.
  if (row_bytes < 4 * kPrefetchBytes) return divide_up(kPrefetchBytes, row_bytes) * plane.rows.source_step;
  return divide_up(kPrefetchBytes, plane.unit_bytes) * plane.columns.source_step;
}

}  // namespace

bool TileStreamer::takes_runs(const CopyTile& plane) {
  return (plane.unit_bytes >= kLineBytes || is_dense_row(plane)) &&
         target_run_bytes(plane) >= StreamWriter::kShortestRun;
}

bool TileStreamer::takes_transpose(const CopyTile& plane) {
  const int64_t unit = plane.unit_bytes;
  return unit <= 8 && std::has_single_bit(static_cast<uint64_t>(unit)) && plane.rows.source_step == unit &&
         plane.columns.target_step == unit && plane.columns.source_step != 0 &&
         plane.rows.length * unit >= kLineBytes && plane.columns.length * unit >= kLineBytes &&
         target_run_bytes(plane) >= StreamWriter::kShortestRun;
}

TileStreamer::TileStreamer(const CopyTile& plane)
    : transposes_(takes_transpose(plane)), upcoming_offset_(upcoming_offset(plane)) {}

bool TileStreamer::copy(const CopyTile& tile) {
  if (transposes_) return transpose(tile);
  copy_runs(tile);
  return true;
}

void TileStreamer::copy_runs(CopyTile tile) {
  if (is_dense_row(tile)) tile.unit_bytes *= std::exchange(tile.columns, {}).length;
  for (int64_t row = 0; row < tile.rows.length; ++row) {
    for (int64_t column = 0; column < tile.columns.length; ++column) {
      const std::byte* from = tile.source + row * tile.rows.source_step + column * tile.columns.source_step;
      writer_.write(tile.target + row * tile.rows.target_step + column * tile.columns.target_step, from,
                    tile.unit_bytes, address_ahead(from, upcoming_offset_));
    }
  }
}

bool TileStreamer::transpose(const CopyTile& tile) {
  const int64_t row_bytes = tile.columns.length * tile.unit_bytes;
  if (row_bytes < kSquareSideBytes || tile.rows.length * tile.unit_bytes < kSquareSideBytes) return false;
  CopyTile to_buffer = tile;
  // An odd number of lines apart, rows do not compete for one set of the cache.
  const int64_t step = to_buffer.rows.target_step = (divide_up(row_bytes, kLineBytes) | 1) * kLineBytes;
  if (std::ssize(staged_) < tile.rows.length * step) staged_.resize(tile.rows.length * step);
  to_buffer.target = staged_.data();
  transpose_into_buffer(to_buffer);
  for (int64_t row = 0; row < tile.rows.length; ++row) {
    const std::byte* from = &staged_[row * step];
    writer_.write(tile.target + row * tile.rows.target_step, from, row_bytes, from + step);
  }
  return true;
}

}  // namespace npu
