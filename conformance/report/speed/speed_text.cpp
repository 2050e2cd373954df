#include "conformance/report/speed/speed_text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "conformance/report/plain_text.h"
#include "reference/values/text.h"

namespace opcert {
namespace {

constexpr size_t kTimingWidth = 12;

// A fetch copies the outputs. One that takes far longer than that, and than the run, may be doing the work.
bool may_compute_in_fetch(const WorkloadTiming& workload, const PortTiming& timing) {
  return timing.times && workload.copy && timing.fetch_ms > timing.times->median_ms &&
         timing.fetch_ms > 20 * workload.copy->median_ms + 1;
}

std::string speed_line(const SpeedReport& report, size_t name_width, const std::vector<std::string>& cells) {
  std::string line = fmt::format("{:{}}", cells[0], name_width);
  const size_t ports = report.ports.size();
  for (size_t i = 0; i < ports; ++i)
    line += fmt::format("  {:>{}}", cells[1 + i], std::max(kTimingWidth, printable(report.label(i)).size()));
  if (ports > 1) line += fmt::format("  {:>7}", cells[1 + ports]);
  line += fmt::format("  {:>13}  {:>6}", cells[2 + ports], cells[3 + ports]);
  return line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
}

}  // namespace

std::string figure_text(double number) {
  const int decimals = std::clamp(2 - static_cast<int>(std::floor(std::log10(std::max(number, 1e-6)))), 0, 4);
  return fmt::format("{:.{}f}", number, decimals);
}

std::string timing_text(const PortTiming& timing) {
  if (!timing.times) return std::string(format_as(timing.verdict));
  return fmt::format("{} ±{:.0f}%", figure_text(timing.times->median_ms), 100 * timing.times->spread());
}

std::string port_text(const TimedPort& port) {
  std::vector<std::string> details{port.given};
  details.insert(details.end(), port.options.begin(), port.options.end());
  return fmt::format("{} {} ({})", port.name, port.version, fmt::join(details, ", "));
}

std::vector<std::string> speed_notes(const SpeedReport& report) {
  std::vector<std::string> notes;
  for (const WorkloadTiming& workload : report.workloads) {
    for (size_t i = 0; i < workload.ports.size(); ++i) {
      const PortTiming& timing = workload.ports[i];
      const std::string who = fmt::format("{} on {}", report.label(i), workload.name);
      if (timing.verdict != Verdict::pass)
        notes.push_back(fmt::format("{}: {}: {}", who, timing.verdict, timing.message));
      if (may_compute_in_fetch(workload, timing)) {
        notes.push_back(
            fmt::format("{}: fetch took {} ms, which is left out; if the port computes there, or "
                        "does not wait in synchronize, its figure is too low",
                        who, figure_text(timing.fetch_ms)));
      }
    }
  }
  return notes;
}

std::string speed_totals(const SpeedReport& report) {
  const auto count = [&](const auto& holds) { return std::ranges::count_if(report.workloads, holds); };
  const int64_t timed = count([](const WorkloadTiming& w) { return w.ports[0].times.has_value(); });
  std::string text =
      fmt::format("{} timed, {} not", counted(timed, "workload"), std::ssize(report.workloads) - timed);
  if (const auto mean = report.geometric_mean()) {
    text += fmt::format("; speedup {}x in the geometric mean of {}", figure_text(*mean),
                        count([](const WorkloadTiming& w) { return w.speedup().has_value(); }));
  }
  return text;
}

std::string speed_heading(const SpeedReport& report, size_t name_width) {
  std::string text;
  std::vector<std::string> cells{"Workload"};
  for (size_t i = 0; i < report.ports.size(); ++i) {
    text += fmt::format("{:9}{}\n", i == 0 ? "Port:" : "Against:", printable(port_text(report.ports[i])));
    cells.push_back(printable(report.label(i)));
  }
  text += report.launcher.empty()
              ? fmt::format("Machine: {}; timed on {}\n", report.machine, counted(report.cores, "core"))
              : fmt::format("Through: {}\n", printable(report.launcher));
  cells.insert(cells.end(), {"Speedup", "Rate", "Copy"});
  return fmt::format("{}Milliseconds: the median, ± half the distance between the quartiles.\n\n{}", text,
                     speed_line(report, name_width, cells));
}

std::string speed_row(const SpeedReport& report, const WorkloadTiming& workload, size_t name_width) {
  std::vector<std::string> cells{workload.name};
  for (const PortTiming& timing : workload.ports) cells.push_back(timing_text(timing));
  const std::optional<double> speedup = workload.speedup();
  const std::optional<Times>& own = workload.ports[0].times;
  cells.push_back(speedup ? figure_text(*speedup) + "x" : "");
  cells.push_back(own ? workload.rate_text(*own) : "");
  cells.push_back(workload.copy ? figure_text(workload.copy->median_ms) : "");
  return speed_line(report, name_width, cells);
}

std::string speed_ending(const SpeedReport& report) {
  std::string text;
  for (const std::string& note : speed_notes(report)) text += printable(note) + '\n';
  return fmt::format("\n{}{}{}\n", text, text.empty() ? "" : "\n", speed_totals(report));
}

}  // namespace opcert
