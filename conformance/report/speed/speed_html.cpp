#include "conformance/report/speed/speed_html.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "conformance/report/formats.h"
#include "conformance/report/plain_text.h"
#include "conformance/report/speed/speed_text.h"
#include "page_parts.h"

namespace opcert {
namespace {

// Foreign text on a page never has a "<", so it cannot pass for these.
constexpr std::string_view kChartBegins = "<!-- speed -->";
constexpr std::string_view kChartEnds = "<!-- /speed -->";

// The chart's axis, in doublings. Without a peer it holds the speed beside that of the copy.
class RatioAxis {
 public:
  explicit RatioAxis(const SpeedReport& report) : has_peers_(report.ports.size() > 1) {
    for (const WorkloadTiming& workload : report.workloads) {
      const double doublings = std::log2(ratio_of(workload).value_or(1));
      lowest_ = std::min(lowest_, std::floor(doublings));
      highest_ = std::max(highest_, std::ceil(doublings));
    }
  }

  std::string_view title() const { return has_peers_ ? "Speedup" : "Beside the copy"; }

  std::optional<double> ratio_of(const WorkloadTiming& workload) const {
    const std::optional<Times>& own = workload.ports[0].times;
    if (has_peers_) return workload.speedup();
    return own && workload.copy ? std::optional(workload.copy->median_ms / own->median_ms) : std::nullopt;
  }

  // From the line of equal speed to the ratio.
  std::string bar(double ratio) const {
    const double level = percent(0);
    const double end = percent(std::log2(ratio));
    return fmt::format(R"(<svg width="100%" height="14" role="img" aria-label="{}x">)"
                       R"(<rect class="{}" x="{:.2f}%" width="{:.2f}%" y="2" height="10"/>)"
                       R"(<line x1="{:.2f}%" x2="{:.2f}%" y1="0" y2="14"/></svg>)",
                       figure_text(ratio), ratio >= 1 ? "faster" : "slower", std::min(level, end),
                       std::abs(end - level), level, level);
  }

  std::string ends() const {
    return fmt::format("<span>{:.2g}x</span><span>{}x</span>", std::exp2(lowest_), std::exp2(highest_));
  }

 private:
  double percent(double doublings) const { return 100 * (doublings - lowest_) / (highest_ - lowest_); }

  bool has_peers_;
  double lowest_ = -1;
  double highest_ = 1;
};

std::string number_cell(std::string_view tag, const std::string& text) {
  return fmt::format(R"(<{0} class="number">{1}</{0}>)", tag, markup_text(text));
}

std::string chart_row(const WorkloadTiming& workload, const RatioAxis& axis) {
  std::string row =
      fmt::format(R"(<tr><th scope="row">{}<div class="faint">{} {}</div></th>)", markup_text(workload.name),
                  markup_text(workload.op), markup_text(workload.description));
  for (const PortTiming& timing : workload.ports) {
    row += is_failure(timing.verdict) ? fmt::format(R"(<td class="number failed">✗ {}</td>)", timing.verdict)
                                      : number_cell("td", timing_text(timing));
  }
  const std::optional<Times>& own = workload.ports[0].times;
  const std::optional<double> ratio = axis.ratio_of(workload);
  return row + number_cell("td", workload.copy ? figure_text(workload.copy->median_ms) : "") +
         number_cell("td", own ? workload.rate_text(*own) : "") +
         number_cell("td", ratio ? figure_text(*ratio) + "x" : "") +
         fmt::format("<td>{}</td></tr>\n", ratio ? axis.bar(*ratio) : "");
}

std::string speed_facts(const SpeedReport& report) {
  std::string facts;
  const auto add = [&](std::string_view label, const std::string& text) {
    facts += fmt::format("<dt>{}</dt><dd>{}</dd>", label, markup_text(text));
  };
  for (const TimedPort& port : report.ports) add(facts.empty() ? "Port" : "Against", port_text(port));
  if (report.launcher.empty()) {
    add("Machine", fmt::format("{}; timed on {}", report.machine, counted(report.cores, "core")));
  } else {
    add("Launcher", report.launcher);
  }
  add("Timed by", fmt::format("opcert {}, started {}", report.opcert_version, report.started));
  return "<dl>" + facts + "</dl>";
}

std::string speed_section(const SpeedReport& report) {
  const RatioAxis axis(report);
  std::string head;
  for (size_t i = 0; i < report.ports.size(); ++i) head += number_cell("th", report.label(i));
  for (const std::string_view title : {std::string_view("Copy"), std::string_view("Rate"), axis.title()})
    head += number_cell("th", std::string(title));
  std::string rows;
  for (const WorkloadTiming& workload : report.workloads) rows += chart_row(workload, axis);
  std::string notes;
  for (const std::string& note : speed_notes(report)) notes += "<li>" + markup_text(note) + "</li>";
  return fmt::format(R"(<section id="speed"><h2>Speed</h2><p><strong>{}.</strong></p>{}
<p class="faint">Milliseconds: the median, ± half the distance between the quartiles. A speedup is over the fastest peer.
A copy moves as many bytes on one core. Only right results are timed, but timing certifies nothing.</p>
<div class="scroll"><table class="chart"><thead><tr><th>Workload</th>{}<th class="axis"><div>{}</div></th></tr></thead>
<tbody>{}</tbody></table></div><ul>{}</ul></section>)",
                     speed_totals(report), speed_facts(report), head, axis.ends(), rows, notes);
}

}  // namespace

std::string speed_page(const SpeedReport& report) {
  const TimedPort& port = report.ports[0];
  return fmt::format(fmt::runtime(kSpeedPageFrame), fmt::arg("style", kPageStyle),
                     fmt::arg("title", markup_text(port.name + " " + port.version)),
                     fmt::arg("speed", speed_section(report)));
}

std::optional<std::string> with_chart(std::string page, const SpeedReport& report) {
  const size_t begin = page.find(kChartBegins);
  const size_t end = page.find(kChartEnds, begin);
  if (end == std::string::npos) return std::nullopt;
  page.replace(begin + kChartBegins.size(), end - begin - kChartBegins.size(), speed_section(report));
  return page;
}

}  // namespace opcert
