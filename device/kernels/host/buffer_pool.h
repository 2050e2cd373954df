#pragma once

#include <functional>
#include <map>
#include <optional>

#include "device/kernels/host/reserve.h"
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
  // Straight from the system, so any thread may call it.
  static Memory allocate_unpooled(size_t bytes);

  // As Preparable::keep_memory_for(). The memory that is kept serves any request that fits, before the
  // others.
  void keep_memory_for(const std::function<void()>& runs, size_t limit);
  // How many large buffers have come from the system.
  int64_t fresh_buffers() const { return fresh_buffers_; }

 private:
  // Null if there is no reserve, or no room in it.
  Memory reserved(size_t bytes);
  void take_back(void* buffer, size_t bytes);
  void free_idle_buffers();

  std::multimap<size_t, void*> idle_by_size_;
  size_t idle_bytes_ = 0;
  int64_t fresh_buffers_ = 0;
  std::optional<Reserve> reserve_;
};

}  // namespace npu
