#pragma once

#include <map>

#include "device/runtime/tensor.h"

namespace npu {

// Hands a large buffer that was let go to the next request that it fits, since fresh pages cost more than
// most kernels do. For one thread at a time. Make it with std::make_shared: its buffers keep it alive.
class BufferPool : public std::enable_shared_from_this<BufferPool> {
 public:
  BufferPool() = default;
  BufferPool(const BufferPool&) = delete;
  BufferPool& operator=(const BufferPool&) = delete;
  ~BufferPool();

  Memory allocate(size_t bytes);

 private:
  void take_back(void* buffer, size_t bytes);
  void free_idle_buffers();

  std::multimap<size_t, void*> idle_by_size_;
  size_t idle_bytes_ = 0;
};

}  // namespace npu
