#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// An ordinary store first reads the line that it changes. A streaming store writes whole lines past the
// cache, which saves that read, but leaves the next kernel to fetch them from memory.
namespace npu {

inline constexpr int64_t kLineBytes = 64;
// How far ahead of a loop its operands are fetched: enough to cover the latency of memory.
inline constexpr int64_t kPrefetchBytes = 2048;

// Whether a kernel that reads and writes so many bytes in all should stream its output, which the cache
// could not keep for the next kernel anyway.
bool outgrows_cache(size_t bytes);

// For the whole process, like the instruction set. 0 stands for the machine's last-level cache.
void assume_cache_bytes(size_t bytes);

// The address may lie outside any buffer. Only prefetch from it.
inline const void* address_ahead(const void* from, int64_t bytes) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave its array.
  return reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(from) + static_cast<uintptr_t>(bytes));
}

inline void prefetch(const void* from, int64_t ahead = kPrefetchBytes) {
  __builtin_prefetch(address_ahead(from, ahead));
}

inline bool starts_line(const void* address) {
  return reinterpret_cast<uintptr_t>(address) % kLineBytes == 0;
}

// Other threads are sure to see a thread's streaming stores only after it has called this.
void finish_streaming();

// memcpy with streaming stores, at any alignment. It pays if the target is written in runs of at least
// kShortestRun bytes; a run may come in pieces, each of which starts where the last one ended. For one
// thread. The target is complete once this is destroyed.
class StreamWriter {
 public:
  static constexpr int64_t kShortestRun = 2048;

  StreamWriter() = default;
  StreamWriter(const StreamWriter&) = delete;
  StreamWriter& operator=(const StreamWriter&) = delete;
  ~StreamWriter();

  // Meanwhile prefetches as many bytes from `upcoming`: what a later call will read.
  void write(void* target, const void* source, int64_t bytes, const void* upcoming);

 private:
  void store_held_bytes();

  // The end of the last piece. Its bytes in a line that it does not fill are held back.
  std::byte* end_ = nullptr;
  // A line's length of that piece's end, and then of the next one's start.
  std::array<std::byte, 2 * kLineBytes> seam_{};
};

}  // namespace npu
