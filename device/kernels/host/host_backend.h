#pragma once

#include <memory>
#include <string>
#include <vector>

#include "device/runtime/backend.h"

namespace npu {

struct HostOptions {
  // 0 means one for each core that the process may use.
  int64_t threads = 0;
  // One of host_instruction_sets(). Empty means the best. It holds for the whole process.
  std::string instruction_set;
  size_t max_buffer_bytes = size_t{1} << 32;
};

// The CPU as a device. It is Preparable too.
std::unique_ptr<Backend> make_host_backend(const HostOptions& options = {});

// Those that were compiled in and that this machine has, best first.
std::vector<std::string> host_instruction_sets();

}  // namespace npu
