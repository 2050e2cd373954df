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

}  // namespace npu
