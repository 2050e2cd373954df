#include "device/kernels/host/buffer_pool.h"

#include <sanitizer/asan_interface.h>

namespace npu {
namespace {

constexpr std::align_val_t kAlignment{64};
// The C library recycles smaller ones by itself.
constexpr size_t kSmallestPooled = size_t{1} << 16;
constexpr size_t kMaxIdleBytes = size_t{1} << 28;

void free_buffer(void* buffer) { ::operator delete(buffer, kAlignment); }

}  // namespace

BufferPool::~BufferPool() { free_idle_buffers(); }

Memory BufferPool::allocate(size_t bytes) {
  if (bytes < kSmallestPooled) return {::operator new(bytes, kAlignment), free_buffer};
  size_t capacity = bytes;
  void* buffer = nullptr;
  if (const auto fit = idle_by_size_.lower_bound(bytes);
      fit != idle_by_size_.end() && fit->first <= 2 * bytes) {
    std::tie(capacity, buffer) = *fit;
    idle_by_size_.erase(fit);
    idle_bytes_ -= capacity;
    ASAN_UNPOISON_MEMORY_REGION(buffer, bytes);
  } else {
    buffer = ::operator new(bytes, kAlignment);
  }
  return {buffer, [pool = shared_from_this(), capacity](void* used) { pool->take_back(used, capacity); }};
}

void BufferPool::take_back(void* buffer, size_t bytes) {
  if (bytes > kMaxIdleBytes) return free_buffer(buffer);
  if (idle_bytes_ + bytes > kMaxIdleBytes) free_idle_buffers();
  ASAN_POISON_MEMORY_REGION(buffer, bytes);
  idle_by_size_.emplace(bytes, buffer);
  idle_bytes_ += bytes;
}

void BufferPool::free_idle_buffers() {
  for (const auto& [size, buffer] : idle_by_size_) free_buffer(buffer);
  idle_by_size_.clear();
  idle_bytes_ = 0;
}

}  // namespace npu
