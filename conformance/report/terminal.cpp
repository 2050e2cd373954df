#include "conformance/report/terminal.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "conformance/report/conclusion.h"
#include "conformance/report/plain_text.h"
#include "reference/values/text.h"

namespace opcert {
namespace {

constexpr size_t kFindingsShown = 40;
constexpr size_t kCellsShown = 10;
constexpr size_t kPrintedLinesShown = 6;

std::string last_lines(std::string_view text, size_t count) {
  size_t start = text.find_last_not_of('\n');
  for (size_t i = 0; i < count && start != std::string_view::npos && start > 0; ++i)
    start = text.rfind('\n', start - 1);
  return std::string(text.substr(start == std::string_view::npos ? 0 : start));
}

std::string reach_text(const Finding& finding) {
  std::string text = counted(finding.cases, "case");
  if (finding.departures > 0) text += fmt::format(", and {} against convention", finding.departures);
  if (!finding.opsets.empty()) text += fmt::format("; opset {}", ranges_text(finding.opsets));
  if (finding.types.size() > 6) return text + "; " + counted(std::ssize(finding.types), "type");
  return finding.types.empty() ? text : fmt::format("{}; {}", text, fmt::join(finding.types, ", "));
}

std::string finding_text(const Finding& finding, const RunHeader& header, const std::filesystem::path& out) {
  const CaseRecord& shown = finding.shrunk.empty() ? finding.first : finding.shrunk[0];
  const auto& small = shown.reproducer;
  const auto line = [](std::string_view label, std::string_view text) {
    return fmt::format("  {:<9}{}\n", label, printable(text));
  };

  std::string text =
      fmt::format("[{}] {}: {} ({})\n", severity_of_finding(shown.outcome.verdict),
                  printable(operators_text(finding)), printable(shown.outcome.cause), reach_text(finding));
  if (const std::string& rule = small ? small->rule : shown.outcome.rule; !rule.empty())
    text += line("rule", rule);
  if (finding.cases >= 5 && !finding.shared_attributes.empty()) {
    std::vector<std::string> shared;
    shared.reserve(finding.shared_attributes.size());
    for (const auto& [name, value] : finding.shared_attributes)
      shared.push_back(fmt::format("{}={}", name, value));
    text += line("always", fmt::format("{}", fmt::join(shared, ", ")));
  }
  text += line("case", shown.id) + line("", shown.outcome.message);
  if (!shown.outcome.printed.empty()) {
    text += line("printed", "") +
            indented(last_lines(shown.outcome.printed, kPrintedLinesShown), "           | ");
  }
  if (small) text += "  shrunk   " + indented(small->text + small->message, "           ").substr(11);
  const bool saved = small && !small->folder.empty();
  return text +
         line("replay",
              header.replay_command + " " + shell_word(saved ? (out / small->folder).string() : shown.id)) +
         "\n";
}

std::string share_text(const WorstError& worst) {
  return worst.share_of_bound > 0 ? fmt::format("{:.3g}%", 100 * worst.share_of_bound) : "-";
}

std::string operator_table(const Summary& summary) {
  struct Cells {
    int64_t certified = 0, all = 0;
  };
  std::map<std::string, Cells> cells;
  for (const auto& [cell, tally] : summary.cells()) {
    Cells& of_operator = cells[qualified_name(cell.domain, cell.op)];
    ++of_operator.all;
    if (status_of(tally) == CellStatus::certified) ++of_operator.certified;
  }
  std::vector<std::vector<std::string>> rows{{"Operator", "Certified", "Passed", "Refused", "Failed",
                                              "Advisory", "Unsupported", "Inconclusive", "Worst ULPs",
                                              "Of bound"}};
  for (const auto& [name, tally] : summary.operators()) {
    const auto count = [&](Verdict verdict) { return std::to_string(tally.count(verdict)); };
    const bool has_error = tally.worst.ulps > 0;
    rows.push_back(
        {printable(name),
         cells[name].all > 0 ? fmt::format("{} of {}", cells[name].certified, cells[name].all) : "-",
         std::to_string(tally.valid_passed), std::to_string(tally.count(Verdict::pass) - tally.valid_passed),
         std::to_string(tally.failed()), count(Verdict::advisory), count(Verdict::unsupported),
         count(Verdict::inconclusive), has_error ? fmt::format("{:.3g}", tally.worst.ulps) : "-",
         share_text(tally.worst)});
  }
  if (summary.cells().empty()) {
    for (auto& row : rows) row.erase(row.begin() + 1);
  }
  return table_text(rows, {0});
}

std::string node_table(const Summary& summary) {
  std::vector<std::vector<std::string>> rows{
      {"Node", "Operator", "Type", "Like it", "Status", "Of bound", "Why"}};
  for (const auto& [name, op, type, same_nodes, tally] : summary.subjects()) {
    rows.push_back(
        {printable(name), printable(op), type, std::to_string(same_nodes.size()),
         std::string(format_as(status_of(tally))), share_text(tally.worst),
         tally.first_problem ? fmt::format("{:.100}", printable(tally.first_problem->message)) : ""});
  }
  return table_text(rows, {0, 1, 2, 4, 6});
}

std::string entry_table(const Summary& summary) {
  std::vector<std::vector<std::string>> rows{{"Entry", "Passed", "Status", "Of bound", "Why"}};
  for (const Subject& entry : summary.subjects()) {
    const Tally& tally = entry.tally;
    const CellStatus status = status_of(tally);
    const bool has_cause = tally.first_problem && status != CellStatus::certified;
    rows.push_back({fmt::format("{:.140}", printable(entry.name)),
                    fmt::format("{} of {}", tally.valid_passed, tally.total()),
                    std::string(format_as(status)), share_text(tally.worst),
                    has_cause ? fmt::format("{:.100}", printable(tally.first_problem->message)) : ""});
  }
  std::string text = table_text(rows, {0, 2, 4}) + "\n";
  for (const auto& [op, why] : summary.header().not_run)
    text += printable(fmt::format("Not run: {} ({})", op, why)) + "\n";
  return text + verdict_text(summary) + "\n";
}

std::string results_table(const Summary& summary) {
  if (!summary.header().preload.empty()) return entry_table(summary);
  return (summary.header().model.empty() ? operator_table(summary) : node_table(summary)) + "\n";
}

std::string waivers_text(const Summary& summary) {
  std::string text;
  for (size_t i = 0; i < summary.waiver_uses().size(); ++i) {
    const WaiverUse& use = summary.waiver_uses()[i];
    const Waiver& waiver = summary.header().waivers[i];
    const std::string standing =
        use.excused > 0 ? fmt::format("Waived, {}", counted(use.excused, "failure"))
        : use.named > 0 ? fmt::format("Stale waiver, no failure in {}", counted(use.named, "case"))
                        : "Waiver not reached by this run";
    text +=
        printable(fmt::format("{}: {} ({})", standing, fmt::join(waiver.cases, " "), waiver.reason)) + "\n";
  }
  return text;
}

std::string shortfalls_text(const Summary& summary) {
  if (summary.header().claims.empty()) return "";
  std::string text;
  const auto shortfalls = summary.shortfalls();
  for (const auto& [name, status] : shortfalls | std::views::take(kCellsShown))
    text += fmt::format("Claimed but {}: {}\n", status, printable(name));
  if (shortfalls.size() > kCellsShown)
    text += fmt::format("... and {} more claimed cells\n", shortfalls.size() - kCellsShown);
  return text;
}

}  // namespace

std::string header_text(const RunHeader& header) {
  std::string text = printable(fmt::format("Port:    {} {}", header.port_name, header.port_version));
  if (!header.port_options.empty())
    text += printable(fmt::format(" ({})", fmt::join(header.port_options, ", ")));
  text += fmt::format("\nProfile: {} (from {})\nRun:     {}\n", printable(header.profile_summary),
                      printable(header.profile_source), printable(run_text(header)));
  for (const std::string& claim : header.claims) text += fmt::format("Claim:   {}\n", printable(claim));
  return text + "\n";
}

std::string summary_text(const Summary& summary, const std::filesystem::path& out) {
  std::string text;
  std::vector<Finding> findings = summary.findings();
  std::erase_if(findings,
                [](const Finding& finding) { return finding.first.outcome.verdict == Verdict::waived; });
  for (const Finding& finding : findings | std::views::take(kFindingsShown)) {
    text += finding_text(finding, summary.header(), out);
  }
  if (findings.size() > kFindingsShown) {
    text += fmt::format("... and {} more findings, which --out writes to report.json\n\n",
                        findings.size() - kFindingsShown);
  }
  text += results_table(summary) + waivers_text(summary);
  for (const std::string& line : status_lines(summary)) text += line + "\n";
  text += shortfalls_text(summary);
  if (const std::string why_few = giving_up_text(summary); !why_few.empty()) text += why_few + "\n";
  const Tally& total = summary.total();
  // opcert_add_certification() takes the first of these lines to mean that the test is skipped.
  const bool only_declined =
      total.count(Verdict::unsupported) > 0 && total.failed() == 0 && summary.shortfalls().empty();
  if (total.valid_passed == 0)
    text += only_declined ? "The port supports none of these cases.\n" : "No valid case passed.\n";
  return text + totals_text(total) + "\n";
}

}  // namespace opcert
