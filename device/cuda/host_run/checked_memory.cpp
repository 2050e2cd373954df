#include "device/cuda/host_run/checked_memory.h"

#include <algorithm>
#include <new>
#include <span>

#include "device/runtime/refusal.h"

namespace npu::cuda {
namespace {

constexpr std::align_val_t kBufferAlignment{256};
constexpr size_t kMaxBufferBytes = size_t{1} << 30;
constexpr int kPoison = 0xA5;

}  // namespace

void CheckedMemory::Release::operator()(void* bytes) const { ::operator delete(bytes, kBufferAlignment); }

void* CheckedMemory::allocate(size_t bytes) {
  if (bytes > kMaxBufferBytes)
    refuse(OPCERT_ERROR, "a buffer of {} bytes is above the host run's limit of {}", bytes, kMaxBufferBytes);
  Buffer buffer{.bytes{::operator new(bytes, kBufferAlignment), {}}, .states = std::vector<State>(bytes)};
  void* address = memset(buffer.bytes.get(), kPoison, bytes);
  buffers_.emplace(reinterpret_cast<uintptr_t>(address), std::move(buffer));
  return address;
}

void CheckedMemory::free(void* address) { buffers_.erase(reinterpret_cast<uintptr_t>(address)); }

void CheckedMemory::check(const void* address, size_t bytes, Access access) {
  const auto first = reinterpret_cast<uintptr_t>(address);
  const auto after = buffers_.upper_bound(first);
  const auto found = after == buffers_.begin() ? buffers_.end() : std::prev(after);
  if (found == buffers_.end() || first - found->first + bytes > found->second.states.size())
    refuse(OPCERT_ERROR, "a {} of {} bytes is outside every live buffer",
           access == Access::read ? "read" : "write", bytes);
  Buffer& buffer = found->second;
  const size_t offset = first - found->first;
  for (State& state : std::span(buffer.states).subspan(offset, bytes)) {
    if (state == State::being_written)
      refuse(OPCERT_ERROR, "two accesses race at offset {} of a buffer", offset);
    if (access == Access::write) {
      state = State::being_written;
    } else if (state == State::unwritten) {
      refuse(OPCERT_ERROR, "a read of {} bytes at offset {} meets memory that was never written", bytes,
             offset);
    }
  }
  if (access == Access::read) return;
  if (buffer.end_written == 0) being_written_.push_back(&buffer);
  buffer.first_written = std::min(buffer.first_written, offset);
  buffer.end_written = std::max(buffer.end_written, offset + bytes);
}

void CheckedMemory::end_step() {
  for (Buffer* buffer : being_written_) {
    const auto states = std::span(buffer->states).first(buffer->end_written).subspan(buffer->first_written);
    std::ranges::replace(states, State::being_written, State::written);
    buffer->first_written = SIZE_MAX;
    buffer->end_written = 0;
  }
  being_written_.clear();
}

}  // namespace npu::cuda
