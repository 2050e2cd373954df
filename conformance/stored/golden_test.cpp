#include <gtest/gtest.h>

#include "conformance/cases/plan.h"
#include "conformance/runner/judge.h"
#include "conformance/stored/stored_case.h"

namespace opcert {
namespace {

// Judges the stored outputs of each case as if a port had given them. OPCERT_OPS narrows it to some
// operators.
std::map<std::string, Outcome> judge_stored_outputs(const std::filesystem::path& root) {
  Selection selection;
  if (const char* names = std::getenv("OPCERT_OPS")) selection.add_ops(names);
  const Standard standard{.profile = {.general = {.coordinates = Precision::float32}}, .strict = true};
  std::map<std::string, Outcome> outcomes;
  for (const auto& folder : find_case_folders({root})) {
    const auto is_selected = [&](const GraphNode& node) {
      return selection.has_op(node.domain, node.op_type);
    };
    if (!std::filesystem::exists(folder / "model.onnx") ||
        !std::ranges::all_of(load_case_model(folder).nodes, is_selected))
      continue;
    Case test = load_stored_case(folder, {}).data_sets.at(0).test;
    const Execution oracle{.outputs = nominal_values(test.expected.outputs)};
    try {
      test.expected = evaluate(test.model, test.inputs, standard.profile);
      outcomes[folder.filename()] = judge(test, oracle, standard);
    } catch (const NoExpectation& error) {
      outcomes[folder.filename()] = {.verdict = Verdict::unsupported, .message = error.what()};
    }
  }
  return outcomes;
}

// The oracles are right ports too, so their results have to lie within the derived bounds.
TEST(GoldenData, LiesWithinWhatTheReferenceAccepts) {
  const auto outcomes = judge_stored_outputs("data/golden");
  for (const auto& [name, outcome] : outcomes)
    EXPECT_EQ(outcome.verdict, Verdict::pass) << name << ": " << outcome.message;
  EXPECT_FALSE(outcomes.empty());
}

TEST(OfficialOutputs, LieWithinWhatTheReferenceAcceptsUnlessTypedInOrDisputed) {
  const std::set<std::string> typed_to_four_decimals{"test_averagepool_2d_ceil_last_window_starts_on_pad",
                                                     "test_gridsample_bicubic", "test_roialign_aligned_false",
                                                     "test_roialign_aligned_true"};
  const auto outcomes = judge_stored_outputs(OPCERT_OFFICIAL_TESTS);
  for (const auto& [name, outcome] : outcomes) {
    const bool has_unaligned_corners =
        name.starts_with("test_resize_downsample_scales") && name.ends_with("align_corners");
    EXPECT_EQ(outcome.verdict == Verdict::fail,
              typed_to_four_decimals.contains(name) || has_unaligned_corners)
        << name << ": " << outcome.message;
  }
  if (outcomes.empty() && std::getenv("OPCERT_OPS") != nullptr) GTEST_SKIP() << "ONNX has no test of these";
  EXPECT_FALSE(outcomes.empty());
}

}  // namespace
}  // namespace opcert
