#include <gtest/gtest.h>

#include "conformance/runner/judge.h"
#include "conformance/stored/stored_case.h"

namespace opcert {
namespace {

// The oracles are right ports too, so their results have to lie within the derived bounds.
TEST(GoldenData, LiesWithinWhatTheReferenceAccepts) {
  const auto folders = find_case_folders({"data/golden"});
  for (const auto& folder : folders) {
    Case test = load_stored_case(folder, {}).data_sets.at(0).test;
    const Execution oracle{.outputs = nominal_values(test.expected.outputs)};
    const Standard standard{.profile = {.general = {.coordinates = Precision::float32}}, .strict = true};
    test.expected = evaluate(test.model, test.inputs, standard.profile);
    const Outcome outcome = judge(test, oracle, standard);
    EXPECT_EQ(outcome.verdict, Verdict::pass) << folder << ": " << outcome.message;
  }
  EXPECT_GT(folders.size(), 50);
}

}  // namespace
}  // namespace opcert
