#pragma once

#include <cstddef>
#include <cstdint>

namespace npu::cuda {

// CUDA's limit along x, the only axis of the grid that is used.
inline constexpr int64_t kMaxBlocks = 0x7FFFFFFF;

// One stream of a GPU: all that differs between the real port and its host run. Every call but wait() only
// enqueues. A failure throws a Refusal, perhaps from a later call than the one that caused it.
class Gpu {
 public:
  virtual ~Gpu() = default;

  // At least one byte. The address is a multiple of 256.
  virtual void* allocate(size_t bytes) = 0;
  virtual void free(void* address) noexcept = 0;

  // The host's bytes are in use until the next wait().
  virtual void copy_in(void* device, const void* host, size_t bytes) = 0;
  virtual void copy_out(void* host, const void* device, size_t bytes) = 0;

  // `kernel` is a number in AllKernels. Its arguments are copied before this returns.
  virtual void launch(size_t kernel, const void* arguments, uint32_t blocks) = 0;

  virtual void wait() = 0;
};

}  // namespace npu::cuda
