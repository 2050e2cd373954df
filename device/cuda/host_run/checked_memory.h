#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "device/cuda/kernels/access.h"

namespace npu::cuda {

// The host run's device memory. It refuses what a GPU or compute-sanitizer would, and what would be a race.
class CheckedMemory {
 public:
  // Poisoned, and unwritten.
  void* allocate(size_t bytes);
  void free(void* address);

  // The range must lie in one live buffer. A byte may be read only if an earlier step wrote it, and written
  // only once in a step.
  void check(const void* address, size_t bytes, Access access);
  // A step is a launch or a copy.
  void end_step();

 private:
  enum class State : uint8_t { unwritten, written, being_written };
  struct Release {
    void operator()(void* bytes) const;
  };
  struct Buffer {
    std::unique_ptr<void, Release> bytes;
    std::vector<State> states;
    // The range that this step has written in.
    size_t first_written = SIZE_MAX;
    size_t end_written = 0;
  };

  std::map<uintptr_t, Buffer> buffers_;
  std::vector<Buffer*> being_written_;
};

}  // namespace npu::cuda
