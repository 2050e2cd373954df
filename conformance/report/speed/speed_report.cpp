#include "conformance/report/speed/speed_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace opcert {

Times Times::of(std::vector<int64_t> nanoseconds) {
  std::ranges::sort(nanoseconds);
  const auto quartile_ms = [&](size_t quarters) {
    const size_t place = (nanoseconds.size() - 1) * quarters;
    const auto below = static_cast<double>(nanoseconds.at(place / 4));
    const auto above = static_cast<double>(nanoseconds.at((place + 3) / 4));
    // No clock ticks faster, and ratios stay finite.
    return std::max(std::lerp(below, above, static_cast<double>(place % 4) / 4), 1.0) / 1e6;
  };
  return {quartile_ms(2), quartile_ms(1), quartile_ms(3), std::ssize(nanoseconds)};
}

std::optional<size_t> WorkloadTiming::fastest_peer() const {
  std::optional<size_t> fastest;
  double least_ms = INFINITY;
  for (size_t i = 1; i < ports.size(); ++i) {
    const std::optional<Times>& times = ports[i].times;
    if (!times || times->median_ms >= least_ms) continue;
    fastest = i;
    least_ms = times->median_ms;
  }
  return fastest;
}

std::optional<double> WorkloadTiming::speedup() const {
  const std::optional<size_t> peer = fastest_peer();
  if (!peer) return std::nullopt;
  const std::optional<Times>& own = ports[0].times;
  const std::optional<Times>& theirs = ports[*peer].times;
  return own && theirs ? std::optional(theirs->median_ms / own->median_ms) : std::nullopt;
}

std::string WorkloadTiming::rate_text(const Times& times) const {
  const double work = flops > 0 ? flops : static_cast<double>(bytes);
  return fmt::format("{:.1f} {}", work / times.median_ms / 1e6, flops > 0 ? "GFLOP/s" : "GB/s");
}

std::optional<double> SpeedReport::geometric_mean() const {
  double sum = 0;
  int count = 0;
  for (const WorkloadTiming& workload : workloads) {
    const std::optional<double> speedup = workload.speedup();
    if (!speedup) continue;
    sum += std::log(*speedup);
    ++count;
  }
  return count > 0 ? std::optional(std::exp(sum / count)) : std::nullopt;
}

bool SpeedReport::succeeded() const {
  const auto was_timed = [](const WorkloadTiming& workload) { return workload.ports[0].times.has_value(); };
  const auto has_failure = [](const WorkloadTiming& workload) {
    return std::ranges::any_of(workload.ports, is_failure, &PortTiming::verdict);
  };
  return std::ranges::any_of(workloads, was_timed) && std::ranges::none_of(workloads, has_failure);
}

std::string SpeedReport::label(size_t port) const {
  const auto short_name = [](const TimedPort& timed) {
    const std::string& given = timed.given;
    return given.substr(given.find_last_of(given.starts_with("python:") ? ":." : "/") + 1);
  };
  const std::string name = short_name(ports[port]);
  return std::ranges::count(ports, name, short_name) == 1 ? name : fmt::format("{} ({})", name, port + 1);
}

}  // namespace opcert
