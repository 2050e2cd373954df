#pragma once

#include <span>
#include <string>

#include "device/preload/preload.h"
#include "device/runtime/backend.h"

// Moves to start-up what the first call of each entry of a preload file would pay.
namespace npu {

// For the buffers of one entry, and apart from them for each of its inputs.
inline constexpr size_t kMaxPreloadedBytes = size_t{1} << 30;

// Runs each distinct entry once for each kind of call, and has the back end keep the memory that they need.
// The entries are those of a valid file, in its order. Throws a Refusal that names the entry.
void preload_entries(Backend& backend, std::span<const preload::Entry> entries);

// Also refuses a file that cannot be read, or that has any error.
void preload_file(Backend& backend, const std::string& path);

// Inputs for an entry, with ordinary values. They are all one piece of memory.
class StandInOperands {
 public:
  std::span<const opcert_value> of(const preload::Entry& entry);

 private:
  struct alignas(64) Line {
    unsigned char bytes[64];
  };

  std::vector<Line> memory_;
  std::vector<opcert_value> values_;
};

}  // namespace npu
