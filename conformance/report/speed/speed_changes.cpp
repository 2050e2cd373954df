#include "conformance/report/speed/speed_changes.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "conformance/report/speed/speed_text.h"

namespace opcert {
namespace {

// Two runs of one build differ by more than the quartiles of either show: in where buffers lie, for one.
constexpr double kBeyondNoise = 1.1;

// The least that `after` can have taken, as a multiple of `before`.
double least_growth(const Times& before, const Times& after) {
  return after.lower_quartile_ms / before.upper_quartile_ms;
}

// What was timed in both runs beside the port, and so shows how the machine itself has changed.
class Yardstick {
 public:
  Yardstick(const SpeedReport& before, const SpeedReport& after)
      : same_setting_(have_same_setting(before, after)) {
    for (size_t i = 1; i < before.ports.size(); ++i) {
      for (size_t j = 1; j < after.ports.size(); ++j) {
        const TimedPort& was = before.ports[i];
        const TimedPort& is = after.ports[j];
        if (port_text(was) == port_text(is) && was.sha256 == is.sha256) peers_.emplace_back(i, j);
      }
    }
  }

  // How many times as long the machine takes now: by a peer, or else by the copy.
  std::optional<double> drift(const WorkloadTiming& before, const WorkloadTiming& after) const {
    for (const auto& [i, j] : peers_) {
      const std::optional<Times>& was = before.ports[i].times;
      const std::optional<Times>& is = after.ports[j].times;
      if (was && is) return is->median_ms / was->median_ms;
    }
    if (!same_setting_) return std::nullopt;
    return before.copy && after.copy ? after.copy->median_ms / before.copy->median_ms : 1;
  }

  // On one machine, a yardstick that got faster by chance must not make a regression.
  bool explains(double growth, double drift) const {
    return growth <= kBeyondNoise * (same_setting_ ? std::max(drift, 1.0) : drift);
  }

 private:
  bool same_setting_;
  std::vector<std::pair<size_t, size_t>> peers_;
};

std::optional<Change> speed_change(const WorkloadTiming* before, const WorkloadTiming* after,
                                   const Yardstick& yardstick) {
  using enum Change::Kind;
  const PortTiming absent{.verdict = Verdict::unsupported};
  const PortTiming& was = before != nullptr ? before->ports[0] : absent;
  const PortTiming& is = after != nullptr ? after->ports[0] : absent;
  const auto change = [&](Change::Kind kind, bool is_regression) {
    const auto text = [&](const PortTiming& timing) {
      return &timing == &absent ? "absent" : timing_text(timing) + (timing.times ? " ms" : "");
    };
    return Change{kind, (after != nullptr ? after : before)->name,
                  fmt::format("{} -> {}", text(was), text(is)), is_regression};
  };
  if (is_failure(is.verdict))
    return is_failure(was.verdict) ? std::nullopt : std::optional(change(newly_failing, true));
  if (!is.times) return was.times ? std::optional(change(dropped, true)) : std::nullopt;
  if (!was.times) return change(is_failure(was.verdict) ? fixed : added, false);
  const std::optional<double> drift = yardstick.drift(*before, *after);
  if (!drift) return std::nullopt;
  if (!yardstick.explains(least_growth(*was.times, *is.times), *drift)) return change(slower, true);
  if (!yardstick.explains(least_growth(*is.times, *was.times), 1 / *drift)) return change(faster, false);
  return std::nullopt;
}

}  // namespace

bool have_same_setting(const SpeedReport& before, const SpeedReport& after) {
  return before.machine == after.machine && before.launcher == after.launcher && before.cores == after.cores;
}

std::vector<Change> changes_between(const SpeedReport& before, const SpeedReport& after) {
  std::map<std::string, std::pair<const WorkloadTiming*, const WorkloadTiming*>> pairs;
  for (const WorkloadTiming& workload : before.workloads) pairs[workload.name].first = &workload;
  for (const WorkloadTiming& workload : after.workloads) pairs[workload.name].second = &workload;
  const Yardstick yardstick(before, after);
  std::vector<Change> changes;
  for (const auto& [name, pair] : pairs) {
    if (auto change = speed_change(pair.first, pair.second, yardstick)) changes.push_back(std::move(*change));
  }
  std::ranges::stable_sort(changes, {}, &Change::kind);
  return changes;
}

}  // namespace opcert
