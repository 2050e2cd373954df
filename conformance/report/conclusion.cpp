#include "conformance/report/conclusion.h"

#include <algorithm>
#include <ranges>

#include "conformance/report/plain_text.h"
#include "reference/values/text.h"

namespace opcert {
namespace {

std::string_view subjects_title(const RunHeader& header) {
  return !header.preload.empty() ? "Entries" : !header.model.empty() ? "Nodes" : "Chains";
}

std::string entries_text(int64_t count) {
  return fmt::format("{} {}", count, count == 1 ? "entry" : "entries");
}

}  // namespace

std::string run_text(const RunHeader& header) {
  std::string text = header.command;
  for (const auto& [name, value] :
       {std::pair("model", header.model), std::pair("preload", header.preload),
        std::pair("level", header.level), std::pair("seed", header.seed), std::pair("shard", header.shard),
        std::pair("accuracy", header.accuracy)}) {
    if (!value.empty()) text += fmt::format(", {} {}", name, value);
  }
  return header.strict ? text + ", strict" : text;
}

std::string totals_text(const Tally& total) {
  return fmt::format("{} passed, {} failed, {} skipped", total.count(Verdict::pass), total.failed(),
                     total.skipped());
}

std::vector<std::string> status_lines(const Summary& summary) {
  std::map<CellStatus, int64_t> cells;
  std::map<CellStatus, int64_t> subjects;
  for (const auto& [cell, tally] : summary.cells()) ++cells[status_of(tally)];
  for (const Subject& subject : summary.subjects())
    subjects[status_of(subject.tally)] += 1 + std::ssize(subject.same_nodes);
  std::vector<std::string> lines;
  const auto add = [&](std::string_view title, const std::map<CellStatus, int64_t>& counts) {
    std::string line;
    for (const auto& [status, count] : counts)
      line += fmt::format("{} {} {}", line.empty() ? ":" : ",", count, status);
    if (!line.empty()) lines.push_back(std::string(title) + line);
  };
  if (summary.header().command != "run") add(subjects_title(summary.header()), subjects);
  add("Cells", cells);
  return lines;
}

std::string operators_text(const Finding& finding) {
  std::string first = qualified_name(finding.first.domain, finding.first.op);
  if (finding.other_operators.empty()) return first;
  return fmt::format("{} and {}", first, counted(std::ssize(finding.other_operators), "more operator"));
}

std::string giving_up_text(const Summary& summary) {
  const RunHeader& header = summary.header();
  if (header.command == "run" || !header.model.empty() || !header.preload.empty()) return "";
  if (header.command == "certify" && summary.total().lost_every_worker())
    return "The port crashed or hung on every case of a sample of the selection, so no more were run.";
  const auto is_given_up = [](const Tally& tally) { return tally.is_given_up(); };
  const int64_t count = std::ranges::count_if(summary.cells() | std::views::values, is_given_up) +
                        std::ranges::count_if(summary.subjects(), is_given_up, &Subject::tally);
  if (count == 0) return "";
  return fmt::format(
      "{} reached {} hangs, or {} crashes without a pass; a cell's later cases are then left out.",
      counted(count, "cell"), kHangsToGiveUp, kCrashesToGiveUp);
}

std::string verdict_text(const Summary& summary) {
  const RunHeader& header = summary.header();
  const Tally& total = summary.total();
  if (total.failed() > 0) {
    const std::string why_few = giving_up_text(summary);
    return fmt::format("Failed: {} of {} failed.{}{}", total.failed(), counted(total.total(), "case"),
                       why_few.empty() ? "" : " ", why_few);
  }
  if (const int64_t count = std::ssize(summary.shortfalls()); count > 0)
    return fmt::format("Not certified: no case failed, but {} fell short.",
                       !header.preload.empty()
                           ? entries_text(count)
                           : counted(count, header.model.empty() ? "claimed cell" : "distinct node"));
  if (total.valid_passed == 0) return "Not certified: no valid case passed.";
  const int64_t waived = total.count(Verdict::waived);
  const std::string but_for =
      waived > 0 ? fmt::format(", but for {}", counted(waived, "waived failure")) : "";
  if (!header.shard.empty())
    return fmt::format("One shard passed{}. Only the merged shards can certify.", but_for);
  const bool is_narrowed = header.selection.contains("op") || header.selection.contains("opset") ||
                           header.selection.contains("type");
  const std::string_view selected = is_narrowed ? "selected " : "";
  if (!header.model.empty()) return fmt::format("Certified: every {}node of the model{}.", selected, but_for);
  if (!header.preload.empty()) {
    return fmt::format(
        "Certified{}: {}{} of the preload file. Only their shapes, types and attributes are certified, and "
        "no operator as a whole.",
        but_for, is_narrowed ? "the selected " : "", entries_text(std::ssize(summary.subjects())));
  }
  if (header.command != "certify" || summary.cells().empty())
    return fmt::format("Passed: no case failed{}.", but_for);
  if (!header.claims.empty())
    return fmt::format("Certified: every {}cell of the claim, {} in all{}.", selected, summary.cells().size(),
                       but_for);
  const int64_t certified = std::ranges::count(summary.cells(), CellStatus::certified,
                                               [](const auto& cell) { return status_of(cell.second); });
  return fmt::format("Passed: no case failed{}. {} of {} are certified.", but_for, certified,
                     counted(std::ssize(summary.cells()), "selected cell"));
}

}  // namespace opcert
