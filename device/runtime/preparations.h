#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace npu {

// What a back end does only for the first launch that needs it.
struct Preparations {
  // Large ones, whose pages the system has yet to supply.
  int64_t fresh_buffers = 0;
  int64_t thread_pools = 0;
  // Their code has to be paged in, and their tables built.
  int64_t first_launches = 0;

  // Adds what has been done between two readings.
  void add(const Preparations& before, const Preparations& after);
  // "fresh buffers 2, first launches 1", or "none"
  std::string text() const;
};

// For a back end that can do its preparations ahead of the calls.
class Preparable {
 public:
  virtual ~Preparable() = default;

  // Since the back end was made.
  virtual Preparations preparations() const = 0;

  // Calls `runs`, and from then on keeps memory in which any one of its runs can be repeated. They must come
  // one after another, and one that needs more than `limit` bytes is refused. Call it at most once.
  virtual void keep_memory_for(const std::function<void()>& runs, size_t limit) = 0;
};

}  // namespace npu
