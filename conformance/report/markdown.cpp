#include <fmt/ranges.h>

#include <ranges>

#include "conformance/report/conclusion.h"
#include "conformance/report/formats.h"
#include "reference/values/text.h"

namespace opcert {
namespace {

// A comment on a pull request has room for about this much.
constexpr size_t kMarkdownRows = 40;
constexpr size_t kMarkdownCellLength = 300;

// A code span, in which nothing is markup, a link or a mention.
std::string code_span(std::string_view foreign) {
  if (foreign.empty()) return "";
  std::string text;
  size_t run = 0;
  size_t longest_run = 0;
  for (const char letter : fmt::format("{:.{}}", printable(foreign), kMarkdownCellLength)) {
    run = letter == '`' ? run + 1 : 0;
    longest_run = std::max(longest_run, run);
    // A table's rows are cut before its code spans are read.
    letter == '|' ? text += "\\|" : text += letter;
  }
  return fmt::format("{0} {1} {0}", std::string(longest_run + 1, '`'), text);
}

std::string markdown_table(std::string_view title, const std::vector<std::string_view>& columns,
                           const std::vector<std::vector<std::string>>& rows) {
  if (rows.empty()) return "";
  std::string text = fmt::format("\n### {}\n\n| {} |\n|", title, fmt::join(columns, " | "));
  for (size_t i = 0; i < columns.size(); ++i) text += "---|";
  for (const auto& row : rows | std::views::take(kMarkdownRows))
    text += fmt::format("\n| {} |", fmt::join(row, " | "));
  if (rows.size() > kMarkdownRows)
    text += fmt::format("\n\n{} more are in report.html.", rows.size() - kMarkdownRows);
  return text + "\n";
}

std::string findings_table(const Summary& summary) {
  std::vector<std::vector<std::string>> rows;
  for (const Finding& finding : summary.findings()) {
    const CaseRecord& first = finding.first;
    rows.push_back({std::string(severity_of_finding(first.outcome.verdict)),
                    code_span(operators_text(finding)), code_span(first.outcome.cause),
                    std::to_string(finding.cases), code_span(first.id), code_span(first.outcome.message)});
  }
  return markdown_table("Findings", {"Kind", "Operator", "Cause", "Cases", "First case", "Message"}, rows);
}

std::string waivers_table(const Summary& summary) {
  std::vector<std::vector<std::string>> rows;
  for (const WaiverUse& use : summary.waiver_uses()) {
    const Waiver& waiver = summary.header().waivers[rows.size()];
    rows.push_back({code_span(fmt::to_string(fmt::join(waiver.cases, " "))), code_span(waiver.reason),
                    std::string(use.status()), std::to_string(use.excused)});
  }
  return markdown_table("Waivers", {"Cases", "Reason", "Status", "Failures"}, rows);
}

std::string shortfalls_table(const Summary& summary) {
  std::vector<std::vector<std::string>> rows;
  for (const auto& [name, status] : summary.shortfalls())
    rows.push_back({code_span(name), std::string(format_as(status))});
  return markdown_table("Required, and not certified", {"What", "Status"}, rows);
}

std::string not_run_table(const RunHeader& header) {
  std::vector<std::vector<std::string>> rows;
  rows.reserve(header.not_run.size());
  for (const auto& [op, why] : header.not_run) rows.push_back({code_span(op), code_span(why)});
  return markdown_table("Not run", {"Operator", "Why"}, rows);
}

}  // namespace

std::string summary_markdown(const Summary& summary) {
  const RunHeader& header = summary.header();
  std::string text = fmt::format("<!-- Written by opcert -->\n## opcert: {}\n\n**{}**\n\n- Run: {}\n",
                                 code_span(header.port_name + " " + header.port_version),
                                 verdict_text(summary), code_span(run_text(header)));
  text += fmt::format("- Cases: {}\n", totals_text(summary.total()));
  for (const std::string& line : status_lines(summary)) text += fmt::format("- {}\n", line);
  int64_t left_out = 0;
  for (const auto& [op, cells] : header.left_out) left_out += cells;
  if (left_out > 0)
    text += fmt::format("- Not tested: {} cells outside the selection or the claim\n", left_out);
  return text + findings_table(summary) + shortfalls_table(summary) + not_run_table(header) +
         waivers_table(summary);
}

}  // namespace opcert
