#include "conformance/runner/sample.h"

#include <algorithm>
#include <numeric>

namespace opcert {
namespace {

constexpr int kCrashesInSample = 32;
constexpr int kHangsInSample = 4;
// Invalid models, and cases outside a claim, say nothing about the port's kernels.
constexpr uint64_t kMostDraws = 1000;

// Steps of the golden section spread evenly however few are taken, and reach every case once.
uint64_t spreading_step(uint64_t count) {
  uint64_t step = count * 618 / 1000;
  while (std::gcd(step, count) != 1) ++step;
  return step;
}

}  // namespace

Sample sample_until_survival(uint64_t count, const std::function<CaseRecord(uint64_t)>& run) {
  Sample sample;
  int crashes = 0;
  int hangs = 0;
  const uint64_t step = spreading_step(count);
  for (uint64_t draw = 0; draw < std::min(count, kMostDraws) && !sample.is_hopeless; ++draw) {
    const uint64_t place = draw * step % count;
    const CaseRecord& record = sample.records[place] = run(place);
    if (record.id.empty()) continue;
    if (record.outcome.verdict == Verdict::crash) {
      sample.is_hopeless = ++crashes == kCrashesInSample;
    } else if (record.outcome.verdict == Verdict::timeout) {
      sample.is_hopeless = ++hangs == kHangsInSample;
    } else if (record.outcome.valid) {
      break;
    }
  }
  return sample;
}

}  // namespace opcert
