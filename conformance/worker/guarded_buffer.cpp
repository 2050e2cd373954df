#include "conformance/worker/guarded_buffer.h"

#include <algorithm>
#include <cstdint>

namespace opcert::worker {
namespace {

constexpr size_t kAlignment = 64;
constexpr size_t kFenceBytes = 512;

// It varies from byte to byte and from buffer to buffer, so that neither a constant nor a copy of another
// buffer's fence passes for it.
char fence_byte(const char* at) {
  return static_cast<char>(reinterpret_cast<uintptr_t>(at) * uint64_t{0x9E3779B97F4A7C15} >> 56);
}

}  // namespace

GuardedBuffer::GuardedBuffer(size_t size, char fill)
    : storage_(size + 2 * kFenceBytes + kAlignment, fill),
      start_(kFenceBytes + (kAlignment - reinterpret_cast<uintptr_t>(storage_.data()) % kAlignment)),
      size_(size) {
  for (size_t distance = 0; distance < kFenceBytes; ++distance) {
    for (char* at : {data() + size_ + distance, data() - 1 - distance}) *at = fence_byte(at);
  }
}

GuardedBuffer::GuardedBuffer(std::string_view contents) : GuardedBuffer(contents.size(), 0) {
  std::ranges::copy(contents, data());
}

std::optional<std::string> GuardedBuffer::breach() const {
  const char* begin = storage_.data() + start_;
  for (size_t distance = kFenceBytes; distance > 0; --distance) {
    const char* after = begin + size_ + distance - 1;
    if (*after != fence_byte(after)) return "up to " + std::to_string(distance) + " bytes past the end";
    const char* before = begin - distance;
    if (*before != fence_byte(before)) return "up to " + std::to_string(distance) + " bytes before the start";
  }
  return std::nullopt;
}

}  // namespace opcert::worker
