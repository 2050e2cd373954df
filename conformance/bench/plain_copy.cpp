#include "conformance/bench/plain_copy.h"

#include <cstring>

#include "conformance/worker/wire.h"

namespace opcert {

std::vector<int64_t> PlainCopy::time(std::chrono::nanoseconds duration) {
  using Clock = std::chrono::steady_clock;
  std::vector<int64_t> times;
  const auto deadline = Clock::now() + duration;
  do {
    const auto start = Clock::now();
    std::memcpy(to_.data(), from_.data(), from_.size());
    times.push_back(std::chrono::duration_cast<std::chrono::nanoseconds>(Clock::now() - start).count());
  } while (Clock::now() < deadline && times.size() < wire::kMaxTimedRuns);
  return times;
}

}  // namespace opcert
