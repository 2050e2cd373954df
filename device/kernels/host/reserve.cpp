#include "device/kernels/host/reserve.h"

#include <hwy/base.h>
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <new>

namespace npu {
namespace {

// It is a whole number of pages of any size.
constexpr size_t kReserveStep = size_t{1} << 21;
// Aligns each buffer, and leaves a gap behind it for the sanitizer to watch.
constexpr size_t kReserveSpacing = 64;

}  // namespace

Reserve::Reserve(size_t limit) : capacity_(hwy::RoundUpTo(limit, kReserveStep)) {
  // Only addresses, until they are written to.
  void* start =
      mmap(nullptr, capacity_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  madvise(start, capacity_, MADV_HUGEPAGE);
  start_ = static_cast<std::byte*>(start);
}

Reserve::~Reserve() {
  ASAN_UNPOISON_MEMORY_REGION(start_, present_);
  if (capacity_ > 0) munmap(start_, capacity_);
}

void* Reserve::take(size_t bytes) {
  if (bytes > capacity_) return nullptr;
  const size_t room = hwy::RoundUpTo(bytes, kReserveSpacing) + kReserveSpacing;
  size_t offset = 0;
  for (const auto& [first, size] : taken_by_offset_) {
    if (first - offset >= room) break;
    offset = first + size;
  }
  if (offset + room > capacity_) return nullptr;
  if (offset + room > present_) {
    const size_t more = hwy::RoundUpTo(offset + room, kReserveStep) - present_;
    std::memset(start_ + present_, 0, more);
    ASAN_POISON_MEMORY_REGION(start_ + present_, more);
    present_ += more;
  }
  taken_by_offset_.emplace(offset, room);
  ASAN_UNPOISON_MEMORY_REGION(start_ + offset, bytes);
  return start_ + offset;
}

void Reserve::give_back(void* buffer) {
  const auto taken = taken_by_offset_.find(static_cast<std::byte*>(buffer) - start_);
  ASAN_POISON_MEMORY_REGION(buffer, taken->second);
  taken_by_offset_.erase(taken);
}

void Reserve::stop_growing() {
  if (present_ < capacity_) munmap(start_ + present_, capacity_ - present_);
  capacity_ = present_;
  is_growing_ = false;
}

}  // namespace npu
