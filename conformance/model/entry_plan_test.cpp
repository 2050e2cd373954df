#include "conformance/model/entry_plan.h"

#include <gtest/gtest.h>

#include "reference/values/errors.h"
#include "reference/values/text.h"

namespace opcert {
namespace {

std::vector<ListedEntry> one_entry(const std::string& op, const Shape& input, const Shape& output) {
  return listed_entries({{op, {{input, "float"}}, {{output, "float"}}}});
}

std::set<std::string> ids_in(const EntryPlan& plan) {
  std::set<std::string> ids;
  for (uint64_t i = 0; i < plan.size(); ++i) ids.insert(plan[i].text());
  return ids;
}

TEST(EntryPlans, ReachEveryChoiceThatIsLeftToRunTimeOnExactlyTheListedShapes) {
  for (const auto& [op, input, output, choices] : std::vector<std::tuple<std::string, Shape, Shape, size_t>>{
           {"Reduce", {9, 9, 3}, {9, 3}, 8},
           {"Reduce", {2, 9, 7, 3}, {2, 9, 3}, 4},
           {"Rotate", {9, 9}, {9, 9}, 3},
           {"Rotate", {9, 7, 3}, {7, 9, 3}, 2},
           {"Transpose", {5, 5, 5, 5}, {5, 5, 5, 5}, 24},
           {"Transpose", {5, 7, 5}, {7, 5, 5}, 2}}) {
    for (uint64_t seed = 1; seed <= 3; ++seed) {
      const std::vector<ListedEntry> entries = one_entry(op, input, output);
      const EntryPlan plan(entries, {}, Level::quick, seed);
      std::set<std::string> reached;
      for (uint64_t i = 0; i < plan.size(); ++i) {
        const Case test = plan[i].make_case({});
        EXPECT_EQ(test.model.inputs.at(0).type.shape, input);
        EXPECT_EQ(test.model.outputs.at(0).type.shape, output);
        std::string drawn;
        for (const Attribute& attribute : test.model.nodes[0].attributes) drawn += to_text(attribute.value);
        reached.insert(drawn);
      }
      EXPECT_EQ(reached.size(), choices) << op << " at seed " << seed;
    }
  }
}

TEST(EntryPlans, GrowWithTheLevelAndShrinkWithTheShape) {
  const std::vector<ListedEntry> small = one_entry("Abs", {4, 8}, {4, 8});
  const std::vector<ListedEntry> frame = one_entry("Abs", {2160, 3840, 3}, {2160, 3840, 3});
  const auto standard = ids_in(EntryPlan(small, {}, Level::standard, 1));
  const auto thorough = ids_in(EntryPlan(small, {}, Level::thorough, 1));
  EXPECT_EQ(standard.size(), 16);
  EXPECT_EQ(thorough.size(), 64);
  EXPECT_TRUE(std::ranges::includes(thorough, standard));
  EXPECT_EQ(EntryPlan(frame, {}, Level::thorough, 1).size(), 3);
  for (const std::string& id : standard) EXPECT_EQ(EntryCaseId::parse(id, small).text(), id);
}

}  // namespace
}  // namespace opcert
