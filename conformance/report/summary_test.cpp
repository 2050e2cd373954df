#include "conformance/report/summary.h"

#include <gtest/gtest.h>

#include "conformance/report/plain_text.h"

namespace opcert {
namespace {

using enum Verdict;

const Outcome kRefusedInvalid{.verdict = pass, .valid = false};

CellStatus status_after(const std::vector<Outcome>& outcomes) {
  Tally tally;
  for (const Outcome& outcome : outcomes) tally.add(outcome);
  return status_of(tally);
}

TEST(Cells, AreCertifiedOnlyByAValidPassAndNothingAgainst) {
  EXPECT_EQ(status_after({{pass}, {advisory}, {inconclusive}, kRefusedInvalid}), CellStatus::certified);
  EXPECT_EQ(status_after({kRefusedInvalid, {inconclusive}}), CellStatus::untested);
  EXPECT_EQ(status_after({kRefusedInvalid, {unsupported}}), CellStatus::unsupported);
  EXPECT_EQ(status_after({{pass}, {unsupported}}), CellStatus::partial);
  EXPECT_EQ(status_after({{pass}, {waived}}), CellStatus::waived);
  EXPECT_EQ(status_after({{waived}, {unsupported}}), CellStatus::partial);
  EXPECT_EQ(status_after({{pass}, {.verdict = crash, .valid = false}}), CellStatus::failed);
}

TEST(Findings, GroupByOperatorAndCauseAndKeepWhatTheCasesShare) {
  Summary summary({});
  const Outcome wrong{.verdict = fail, .cause = "wrong output"};
  const CaseRecord first{
      .op = "Resize", .opset = 13, .outcome = wrong, .attributes = {{"mode", "a"}, {"axes", "b"}}};
  summary.add(first);
  summary.add({.op = "Resize", .opset = 19, .outcome = wrong, .attributes = {{"mode", "a"}, {"axes", "c"}}});
  summary.add({.op = "Div", .outcome = wrong});
  summary.add({.op = "Div", .outcome = {.verdict = advisory, .cause = kDeparture}});
  EXPECT_EQ(summary.findings().size(), 2);
  EXPECT_EQ(summary.findings().at(0).departures, 1);
  EXPECT_EQ(summary.finding_like(first)->cases, 2);
  EXPECT_EQ(summary.finding_like(first)->shared_attributes,
            (std::map<std::string, std::string>{{"mode", "a"}}));
  EXPECT_FALSE(summary.succeeded());
}

TEST(ErrorMaps, ShowEachElementOfASmallTensorAndSharesOfALargeOne) {
  EXPECT_EQ(map_errors("", {2, 3, 1}, {2, 3}).rows, (std::vector<std::string>{"..9", "9.."}));
  EXPECT_EQ(map_errors("", {}, {0}).rows, std::vector<std::string>{"9"});
  EXPECT_EQ(map_errors("", {480}, {0, 475, 476, 477, 478, 479}).rows,
            std::vector{"1" + std::string(46, '.') + "5"});
}

TEST(PlainText, QuotesWhatAShellWouldRead) {
  EXPECT_EQ(shell_word("Div-14-float"), "Div-14-float");
  EXPECT_EQ(shell_word("it's $(here)"), R"('it'\''s $(here)')");
  EXPECT_EQ(ranges_text({7, 8, 9, 13}), "7-9,13");
}

}  // namespace
}  // namespace opcert
