#pragma once

#include "device/cuda/kernels/walk.h"

// T is a word of an element's size. These never look at what they move.
namespace npu::cuda {

// A thread copies one pack.
template <class T>
struct StridedCopyKernel {
  const T* source;
  T* target;
  int64_t elements;
  int skew;
  StridedWalk source_walk;
  StridedWalk target_walk;

  NPU_ANYWHERE void operator()(Thread thread) const {
    const Share share = share_of<T>(thread.in_grid(), elements, skew);
    if (share.count > 0) store_share(target, target_walk, share, load_share(source, source_walk, share));
  }
};

// Rows of one tensor that become a dense one.
struct CopiedPart {
  const void* source;
  void* target;
  int64_t elements;
  RowWalk walk;
  uint32_t first_block;
};

// As many as fit in a launch's arguments.
inline constexpr int kMaxParts = 60;
// A thread loads this many before it stores one, which keeps more of the memory's requests in flight.
inline constexpr int kPacksPerThread = 2;

// Several parts of a split in one launch. Each has a range of the blocks.
template <class T>
struct CopyPartsKernel {
  CopiedPart parts[kMaxParts];
  int count;

  NPU_ANYWHERE void operator()(Thread thread) const {
    const CopiedPart& part = parts[part_of(thread.block)];
    const int64_t first_pack =
        int64_t{thread.block - part.first_block} * kThreadsPerBlock * kPacksPerThread + thread.in_block;
    Share shares[kPacksPerThread];
    Pack<T> packs[kPacksPerThread]{};
    NPU_UNROLL
    for (int i = 0; i < kPacksPerThread; ++i) {
      shares[i] = share_of<T>(first_pack + int64_t{i} * kThreadsPerBlock, part.elements);
      if (shares[i].count > 0)
        packs[i] = load_share(static_cast<const T*>(part.source), part.walk, shares[i]);
    }
    NPU_UNROLL
    for (int i = 0; i < kPacksPerThread; ++i) {
      if (shares[i].count > 0)
        store_lanes(static_cast<T*>(part.target) + shares[i].first, packs[i], shares[i].count);
    }
  }

  NPU_ANYWHERE int part_of(uint32_t block) const {
    int low = 0;
    for (int high = count; high - low > 1;) {
      const int middle = (low + high) / 2;
      if (parts[middle].first_block <= block) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return low;
  }
};

}  // namespace npu::cuda
