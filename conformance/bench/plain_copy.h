#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

namespace opcert {

// The yardstick for work that memory limits: one thread's memcpy.
class PlainCopy {
 public:
  // It reads half of these, and writes the other half.
  explicit PlainCopy(int64_t bytes_moved) : from_(bytes_moved / 2 + 1, 1), to_(from_) {}

  // The nanoseconds of each copy: at least one, and on until `duration` has passed.
  std::vector<int64_t> time(std::chrono::nanoseconds duration);

 private:
  std::vector<char> from_;
  std::vector<char> to_;
};

}  // namespace opcert
