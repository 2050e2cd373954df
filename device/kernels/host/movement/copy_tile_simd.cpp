#include <algorithm>
#include <bit>
#include <cstring>

#include "device/kernels/host/movement/copy_tile.h"
#include "device/kernels/host/streaming.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/kernels/host/movement/copy_tile_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Vectors are 128 bits wide on every instruction set: that keeps up with the memory, and fits short rows.
// The last vector of an axis overlaps the one before it, so no loop has a remainder.
HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

template <class T>
constexpr int64_t kLanes = 16 / sizeof(T);

template <class T>
HWY_INLINE hn::Vec128<T> load_units(const std::byte* from) {
  return hn::BitCast(hn::Full128<T>(),
                     hn::LoadU(hn::Full128<uint8_t>(), reinterpret_cast<const uint8_t*>(from)));
}

template <class V>
HWY_INLINE void store_units(V units, std::byte* to) {
  const hn::Full128<uint8_t> bytes;
  hn::StoreU(hn::BitCast(bytes, units), bytes, reinterpret_cast<uint8_t*>(to));
}

template <class T>
void fill_rows(CopyTile tile) {
  const int64_t last = tile.columns.length - kLanes<T>;
  for (int64_t row = 0; row < tile.rows.length; ++row) {
    T unit;
    std::memcpy(&unit, tile.source + row * tile.rows.source_step, sizeof(T));
    const auto units = hn::Set(hn::Full128<T>(), unit);
    std::byte* to = tile.target + row * tile.rows.target_step;
#pragma GCC unroll 4
    for (int64_t column = 0; column < last; column += kLanes<T>) store_units(units, to + column * sizeof(T));
    store_units(units, to + last * sizeof(T));
  }
}

template <class T>
void reverse_rows(CopyTile tile) {
  for (int64_t row = 0; row < tile.rows.length; ++row) {
    const std::byte* from = tile.source + row * tile.rows.source_step;
    std::byte* to = tile.target + row * tile.rows.target_step;
    for (int64_t column = 0; column < tile.columns.length; column += kLanes<T>) {
      column = std::min(column, tile.columns.length - kLanes<T>);
      const auto units = load_units<T>(from - (column + kLanes<T> - 1) * sizeof(T));
      store_units(hn::Reverse(hn::Full128<T>(), units), to + column * sizeof(T));
    }
  }
}

// A perfect shuffle of the lines, done log2(lines) times, transposes a square.
template <class T>
HWY_INLINE void transpose_square(const std::byte* from, int64_t from_step, std::byte* to, int64_t to_step) {
  constexpr int64_t kLines = kLanes<T>;
  constexpr int64_t kRounds = std::countr_zero(uint64_t{kLines});
  const hn::Full128<T> d;
  hn::Vec128<T> lines[kLines];
#pragma GCC unroll 16
  for (int64_t i = 0; i < kLines; ++i) lines[i] = load_units<T>(from + i * from_step);
#pragma GCC unroll 4
  for (int64_t round = 0; round < kRounds; ++round) {
    hn::Vec128<T> shuffled[kLines];
#pragma GCC unroll 8
    for (int64_t i = 0; i < kLines / 2; ++i) {
      shuffled[2 * i] = hn::InterleaveLower(d, lines[i], lines[i + kLines / 2]);
      shuffled[2 * i + 1] = hn::InterleaveUpper(d, lines[i], lines[i + kLines / 2]);
    }
#pragma GCC unroll 16
    for (int64_t i = 0; i < kLines; ++i) lines[i] = shuffled[i];
  }
#pragma GCC unroll 16
  for (int64_t i = 0; i < kLines; ++i) store_units(lines[i], to + i * to_step);
}

template <class T>
void transpose(CopyTile tile) {
  const int64_t from_step = tile.columns.source_step;
  const int64_t to_step = tile.rows.target_step;
  for (int64_t row = 0; row < tile.rows.length; row += kLanes<T>) {
    row = std::min(row, tile.rows.length - kLanes<T>);
    const std::byte* from = tile.source + row * sizeof(T);
    std::byte* to = tile.target + row * to_step;
    for (int64_t column = 0; column < tile.columns.length; column += kLanes<T>) {
      column = std::min(column, tile.columns.length - kLanes<T>);
      transpose_square<T>(from + column * from_step, from_step, to + column * sizeof(T), to_step);
    }
  }
}

// In the order of the source, which it prefetches.
template <class T>
void transpose_ahead(CopyTile tile) {
  constexpr int64_t kColumnsAhead = 16;
  const int64_t from_step = tile.columns.source_step;
  const int64_t to_step = tile.rows.target_step;
  const int64_t column_bytes = tile.rows.length * tile.unit_bytes;
  for (int64_t column = 0; column < tile.columns.length; column += kLanes<T>) {
    column = std::min(column, tile.columns.length - kLanes<T>);
    const std::byte* from = tile.source + column * from_step;
    for (int64_t i = kColumnsAhead; i < kColumnsAhead + kLanes<T>; ++i) {
      for (int64_t at = 0; at < column_bytes; at += kLineBytes) prefetch(from, i * from_step + at);
      prefetch(from, i * from_step + column_bytes - 1);
    }
    std::byte* to = tile.target + column * sizeof(T);
    for (int64_t row = 0; row < tile.rows.length; row += kLanes<T>) {
      row = std::min(row, tile.rows.length - kLanes<T>);
      transpose_square<T>(from + row * sizeof(T), from_step, to + row * to_step, to_step);
    }
  }
}

// Two to four planes of the source become the channels of the target.
template <class T>
void interleave(CopyTile tile) {
  const hn::Full128<T> d;
  const int64_t channels = tile.columns.length;
  for (int64_t row = 0; row < tile.rows.length; row += kLanes<T>) {
    row = std::min(row, tile.rows.length - kLanes<T>);
    const auto plane = [&](int64_t channel) HWY_ATTR {
      return load_units<T>(tile.source + row * sizeof(T) + channel * tile.columns.source_step);
    };
    T* to = reinterpret_cast<T*>(tile.target + row * tile.rows.target_step);
    if (channels == 2) {
      hn::StoreInterleaved2(plane(0), plane(1), d, to);
    } else if (channels == 3) {
      hn::StoreInterleaved3(plane(0), plane(1), plane(2), d, to);
    } else {
      hn::StoreInterleaved4(plane(0), plane(1), plane(2), plane(3), d, to);
    }
  }
}

// The first `planes` of the source's two to four channels become rows of the target.
template <class T>
void deinterleave(CopyTile tile, int64_t planes) {
  const hn::Full128<T> d;
  const int64_t channels = tile.columns.source_step / tile.unit_bytes;
  // The other channels of the last column may lie past the end of the source.
  const int64_t whole = tile.columns.length - 1;
  for (int64_t column = 0; column < whole; column += kLanes<T>) {
    column = std::min(column, whole - kLanes<T>);
    const T* from = reinterpret_cast<const T*>(tile.source + column * tile.columns.source_step);
    auto first = hn::Zero(d);
    auto second = first;
    auto third = first;
    auto fourth = first;
    if (channels == 2) {
      hn::LoadInterleaved2(d, from, first, second);
    } else if (channels == 3) {
      hn::LoadInterleaved3(d, from, first, second, third);
    } else {
      hn::LoadInterleaved4(d, from, first, second, third, fourth);
    }
    std::byte* to = tile.target + column * sizeof(T);
    store_units(first, to);
    if (planes > 1) store_units(second, to + tile.rows.target_step);
    if (planes > 2) store_units(third, to + 2 * tile.rows.target_step);
    if (planes > 3) store_units(fourth, to + 3 * tile.rows.target_step);
  }
  for (int64_t plane = 0; plane < planes; ++plane) {
    std::memcpy(tile.target + plane * tile.rows.target_step + whole * sizeof(T),
                tile.source + plane * sizeof(T) + whole * tile.columns.source_step, sizeof(T));
  }
}

template <class T>
void deinterleave_rows(const CopyTile& tile) {
  const bool rows_are_channels = tile.rows.source_step == tile.unit_bytes &&
                                 tile.rows.length * tile.unit_bytes <= tile.columns.source_step;
  if (rows_are_channels) return deinterleave<T>(tile, tile.rows.length);
  for (int64_t row = 0; row < tile.rows.length; ++row) {
    CopyTile line = tile;
    line.source += row * tile.rows.source_step;
    line.target += row * tile.rows.target_step;
    deinterleave<T>(line, 1);
  }
}

template <class T>
bool copy_tile_as(const CopyTile& tile) {
  constexpr int64_t kUnit = sizeof(T);
  const CopyAxis& rows = tile.rows;
  const CopyAxis& columns = tile.columns;
  const auto is_few_units = [](int64_t bytes) {
    return bytes == 2 * kUnit || bytes == 3 * kUnit || bytes == 4 * kUnit;
  };
  const bool loads_along_rows = rows.source_step == kUnit && rows.length >= kLanes<T>;
  if (loads_along_rows && rows.target_step == columns.length * kUnit && is_few_units(rows.target_step)) {
    interleave<T>(tile);
  } else if (columns.source_step == 0 && columns.length >= kLanes<T>) {
    fill_rows<T>(tile);
  } else if (columns.source_step == -kUnit && columns.length >= kLanes<T>) {
    reverse_rows<T>(tile);
  } else if (is_few_units(columns.source_step) && columns.length > kLanes<T>) {
    deinterleave_rows<T>(tile);
  } else if (loads_along_rows && columns.length >= kLanes<T>) {
    transpose<T>(tile);
  } else {
    return false;
  }
  return true;
}

bool copy_any_tile(const CopyTile& tile) {
  if (tile.unit_bytes == 1) return copy_tile_as<uint8_t>(tile);
  if (tile.unit_bytes == 2) return copy_tile_as<uint16_t>(tile);
  if (tile.unit_bytes == 4) return copy_tile_as<uint32_t>(tile);
  return tile.unit_bytes == 8 && copy_tile_as<uint64_t>(tile);
}

void transpose_any_ahead(const CopyTile& tile) {
  if (tile.unit_bytes == 1) return transpose_ahead<uint8_t>(tile);
  if (tile.unit_bytes == 2) return transpose_ahead<uint16_t>(tile);
  if (tile.unit_bytes == 4) return transpose_ahead<uint32_t>(tile);
  transpose_ahead<uint64_t>(tile);
}

}  // namespace
}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace npu {

HWY_EXPORT(copy_any_tile);
HWY_EXPORT(transpose_any_ahead);

bool copy_tile_with_vectors(const CopyTile& tile) {
  return tile.columns.target_step == tile.unit_bytes && HWY_DYNAMIC_DISPATCH(copy_any_tile)(tile);
}

void transpose_into_buffer(const CopyTile& tile) { HWY_DYNAMIC_DISPATCH(transpose_any_ahead)(tile); }

}  // namespace npu
#endif
