#pragma once

#include <cstddef>

#include "device/kernels/movement/copy_arguments.h"

namespace npu {

// Two axes of a copy, small enough for the cache, with steps in bytes. A unit is what moves in one piece: an
// element, or a run of them. It need not be aligned.
struct CopyTile {
  const std::byte* source;
  std::byte* target;
  int64_t unit_bytes;
  CopyAxis rows;
  CopyAxis columns;
};

// Copies a tile that is a fill, a reversal, a transpose, an interleaving or its inverse. For any other it
// returns false.
bool copy_tile_with_vectors(const CopyTile& tile);

// Transposes a tile with units of 1, 2, 4 or 8 bytes from memory into a buffer. Its source is dense along the
// rows, its target along the columns, and each axis has 16 bytes or more.
void transpose_into_buffer(const CopyTile& tile);

}  // namespace npu
