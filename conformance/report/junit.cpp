#include <fmt/format.h>

#include "conformance/report/conclusion.h"
#include "conformance/report/formats.h"
#include "conformance/report/plain_text.h"
#include "reference/values/model.h"

namespace opcert {
namespace {

// A cell, a subject, or the run as a whole.
struct JunitCase {
  std::string name;
  bool has_failed = false;
  bool is_skipped = false;
  std::string message;
  std::string detail;
};

struct JunitCounts {
  int64_t tests = 0, failures = 0, skipped = 0;

  void add(const JunitCase& test) {
    ++tests;
    failures += test.has_failed ? 1 : 0;
    skipped += test.is_skipped ? 1 : 0;
  }
  // Without `skipped`, which the schema of Jenkins's xUnit plugin forbids on the root.
  std::string text() const {
    return fmt::format(R"(tests="{}" failures="{}" errors="0" time="0")", tests, failures);
  }
};

JunitCase junit_case(std::string name, const Tally& tally, bool is_required, const RunHeader& header) {
  const CellStatus status = status_of(tally);
  const bool has_failed = status == CellStatus::failed || (is_required && !is_accepted(status));
  JunitCase test{std::move(name), has_failed, !has_failed && status != CellStatus::certified,
                 fmt::format("{}: {} of {} cases passed", status, tally.count(Verdict::pass), tally.total())};
  if (const auto& example = tally.first_problem) {
    test.detail = fmt::format("{}\n{}\n{} {}", example->id, example->message, header.replay_command,
                              shell_word(example->id));
  }
  return test;
}

std::map<std::string, std::vector<JunitCase>> junit_suites(const Summary& summary) {
  const RunHeader& header = summary.header();
  std::map<std::string, std::vector<JunitCase>> suites;
  for (const auto& [cell, tally] : summary.cells()) {
    // Another shard has it.
    if (tally.total() == 0 && !header.shard.empty()) continue;
    suites[qualified_name(cell.domain, cell.op)].push_back(
        junit_case(cell.text(), tally, summary.is_required(tally), header));
  }
  for (const Subject& subject : summary.subjects())
    suites[subject.op].push_back(
        junit_case(subject.name, subject.tally, summary.is_required(subject), header));
  for (const auto& [op, why] : header.not_run)
    suites["opcert"].push_back({op, false, true, "not run: " + why});
  // So that a reader of this file and a reader of the exit status always agree.
  suites["opcert"].push_back({"verdict", !summary.succeeded(), false, verdict_text(summary)});
  return suites;
}

std::string junit_case_xml(const std::string& suite, const JunitCase& test) {
  const std::string start = fmt::format(R"(    <testcase classname="{}" name="{}" time="0")",
                                        markup_text(suite), markup_text(test.name));
  if (!test.has_failed && !test.is_skipped) return start + "/>\n";
  // GitLab shows the content alone, and never the attribute.
  return fmt::format("{0}><{1} message=\"{2}\">{2}{3}</{1}></testcase>\n", start,
                     test.has_failed ? "failure" : "skipped", markup_text(test.message),
                     test.detail.empty() ? "" : "\n" + markup_text(test.detail));
}

}  // namespace

std::string junit_xml(const Summary& summary) {
  std::string body;
  JunitCounts all;
  for (const auto& [suite, tests] : junit_suites(summary)) {
    std::string cases;
    JunitCounts own;
    for (const JunitCase& test : tests) {
      cases += junit_case_xml(suite, test);
      own.add(test);
      all.add(test);
    }
    body += fmt::format("  <testsuite name=\"{}\" {} skipped=\"{}\">\n{}  </testsuite>\n", markup_text(suite),
                        own.text(), own.skipped, cases);
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!-- Written by opcert -->\n<testsuites name=\"{}\" "
      "{}>\n{}</testsuites>\n",
      markup_text("opcert: " + summary.header().port_name), all.text(), body);
}

}  // namespace opcert
