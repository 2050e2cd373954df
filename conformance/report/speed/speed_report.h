#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "conformance/report/outcome.h"

// What `opcert bench` has measured.
namespace opcert {

struct Times {
  double median_ms = 0;
  double lower_quartile_ms = 0;
  double upper_quartile_ms = 0;
  int64_t runs = 0;

  // There must be at least one.
  static Times of(std::vector<int64_t> nanoseconds);
  // Half the distance between the quartiles, as a share of the median.
  double spread() const { return (upper_quartile_ms - lower_quartile_ms) / 2 / median_ms; }
};

struct TimedPort {
  // As the user named it.
  std::string given;
  std::string name;
  std::string version;
  // Empty unless the port is a library on this machine.
  std::string sha256;
  std::vector<std::string> options;
};

// One port on one workload.
struct PortTiming {
  Verdict verdict = Verdict::pass;
  std::string message;
  // Only for a result that was right before the timed runs and after them.
  std::optional<Times> times;
  // The quickest.
  double fetch_ms = 0;
};

struct WorkloadTiming {
  std::string name;
  std::string op;
  std::string description;
  int64_t bytes = 0;
  double flops = 0;
  // Of as many bytes. There is none if the ports are on another machine.
  std::optional<Times> copy;
  // In the order of SpeedReport::ports.
  std::vector<PortTiming> ports;

  std::optional<size_t> fastest_peer() const;
  // The fastest peer's median over the port's.
  std::optional<double> speedup() const;
  // "12.5 GB/s", or GFLOP/s for a workload that counts them.
  std::string rate_text(const Times& times) const;
};

struct SpeedReport {
  std::string opcert_version;
  std::string started;
  std::string machine;
  std::string launcher;
  int64_t cores = 0;
  // The port, then its peers.
  std::vector<TimedPort> ports;
  std::vector<WorkloadTiming> workloads;

  // Of the speedups that there are.
  std::optional<double> geometric_mean() const;
  // Whether the port was timed at all, and no port was wrong.
  bool succeeded() const;
  // What heads its column: unlike any other.
  std::string label(size_t port) const;
};

}  // namespace opcert
