#include "device/kernels/host/buffer_pool.h"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include "device/runtime/refusal.h"

namespace npu {
namespace {

constexpr size_t kHugePageBytes = size_t{1} << 21;
// The C library recycles smaller ones by itself.
constexpr size_t kSmallestPooled = size_t{1} << 16;
constexpr size_t kMaxIdleBytes = size_t{1} << 28;

std::align_val_t alignment_for(size_t bytes) {
  return std::align_val_t{bytes < kHugePageBytes ? 64 : kHugePageBytes};
}

void* new_buffer(size_t bytes) {
  void* buffer = ::operator new(bytes, alignment_for(bytes));
  // Huge pages save faults and address translations. The system is free to refuse them.
  if (bytes >= kHugePageBytes) madvise(buffer, bytes / kHugePageBytes * kHugePageBytes, MADV_HUGEPAGE);
  return buffer;
}

void free_buffer(void* buffer, size_t bytes) { ::operator delete(buffer, alignment_for(bytes)); }

}  // namespace

BufferPool::~BufferPool() { free_idle_buffers(); }

Memory BufferPool::allocate_unpooled(size_t bytes) {
  return {new_buffer(bytes), [bytes](void* used) { free_buffer(used, bytes); }};
}

Memory BufferPool::allocate(size_t bytes) {
  if (bytes < kSmallestPooled) return allocate_unpooled(bytes);
  if (Memory memory = reserved(bytes)) return memory;
  size_t capacity = bytes;
  void* buffer = nullptr;
  if (const auto fit = idle_by_size_.lower_bound(bytes);
      fit != idle_by_size_.end() && fit->first <= 2 * bytes) {
    std::tie(capacity, buffer) = *fit;
    idle_by_size_.erase(fit);
    idle_bytes_ -= capacity;
    ASAN_UNPOISON_MEMORY_REGION(buffer, bytes);
  } else {
    buffer = new_buffer(bytes);
    ++fresh_buffers_;
  }
  return {buffer, [pool = shared_from_this(), capacity](void* used) { pool->take_back(used, capacity); }};
}

Memory BufferPool::reserved(size_t bytes) {
  if (!reserve_) return nullptr;
  Reserve& reserve = *reserve_;
  void* buffer = reserve.take(bytes);
  // The pool owns the reserve, and so has to stay.
  if (buffer != nullptr)
    return {buffer, [pool = shared_from_this(), &reserve](void* used) { reserve.give_back(used); }};
  if (reserve.is_growing())
    refuse(OPCERT_ERROR, "its buffers are above the limit of {} bytes for preloading", reserve.capacity());
  return nullptr;
}

void BufferPool::keep_memory_for(const std::function<void()>& runs, size_t limit) {
  if (reserve_) refuse(OPCERT_ERROR, "memory is reserved already");
  Reserve& reserve = reserve_.emplace(limit);
  runs();
  reserve.stop_growing();
}

void BufferPool::take_back(void* buffer, size_t bytes) {
  if (bytes > kMaxIdleBytes) return free_buffer(buffer, bytes);
  if (idle_bytes_ + bytes > kMaxIdleBytes) free_idle_buffers();
  ASAN_POISON_MEMORY_REGION(buffer, bytes);
  idle_by_size_.emplace(bytes, buffer);
  idle_bytes_ += bytes;
}

void BufferPool::free_idle_buffers() {
  for (const auto& [size, buffer] : idle_by_size_) free_buffer(buffer, size);
  idle_by_size_.clear();
  idle_bytes_ = 0;
}

}  // namespace npu
