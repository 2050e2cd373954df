#pragma once

#include <vector>

#include "device/kernels/host/movement/copy_tile.h"
#include "device/kernels/host/streaming.h"

namespace npu {

// Copies the tiles of one plane whose target the cache cannot keep. For one thread.
class TileStreamer {
 public:
  // The size of a transposed tile, which fits the second-level cache.
  static constexpr int64_t kTransposedColumnBytes = 256;
  static constexpr int64_t kMostTransposedColumns = 768;

  // Which planes gain from it.
  static bool takes_runs(const CopyTile& plane);
  static bool takes_transpose(const CopyTile& plane);

  explicit TileStreamer(const CopyTile& plane);

  // Returns false for a sliver at the edge of the plane, which it leaves to the caller.
  bool copy(const CopyTile& tile);

 private:
  void copy_runs(CopyTile tile);
  bool transpose(const CopyTile& tile);

  bool transposes_;
  // From a unit of the source to the one that is read about kPrefetchBytes later.
  int64_t upcoming_offset_;
  std::vector<std::byte> staged_;
  StreamWriter writer_;
};

}  // namespace npu
