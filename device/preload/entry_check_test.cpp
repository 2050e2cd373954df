#include "device/preload/file_texts_test.h"

namespace npu::preload {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using Severity = Problem::Severity;

TEST(Entries, OneFaultHidesNoOther) {
  expect_faults({
      {"Add",
       "4,x;4,0|float;int8|4,8|uint8|a|int|1",
       {"dimension 'x'", "dimension '0'", "input type 'int8'", "output 0 has type 'uint8'",
        "'a' is not allowed"}},
      {"Sort",
       "2,3|float|3,2|float16|axis;descending|int;int|2;yes",
       {"has type 'float16'", "has shape '3,2'", "'2'; expected 0 or 1", "'int'; expected bool", "'yes'"}},
      {"Abs", "4x8:|int8|4", {"expected only letters", "key 'output_type' is missing", "input type 'int8'"}},
  });
}

TEST(Entries, AMisspellingGetsAHint) {
  expect_faults({
      {"Divide", "4;4|float32;float32|4|float", {"'float32' (did you mean 'float'?)"}},
      {"Divide", "4;4|float; float|4|UINT8", {"' float' (did you mean 'float'?)", "did you mean 'uint8'"}},
      {"ThresholdBinary",
       "4|float|4|float|thresh; maxval|Float32;float|1;2",
       {"'Float32' (did you mean 'float'?)", "' maxval' (did you mean 'maxVal'?)"}},
      {"Compare", "4;4|float;float|4|float|operation|string|EQ ", {"did you mean 'eq'"}},
      {"Sort", "2,2|float|2,2|float|axis;descending|int;bool|0;True", {"did you mean 'true'"}},
  });
  EXPECT_THAT(problems_in(file(operation("Abs", R"({"Input_shape ": "4", "input_type": 4})"))),
              AllOf(HasSubstr("did you mean 'input_shape'"), HasSubstr("input_type is of type number")));
  EXPECT_THAT(problems_in(R"({"operations": []})"), HasSubstr("did you mean 'Operations'"));
  EXPECT_THAT(problems("abs diff", "4"), HasSubstr("did you mean 'AbsDiff'"));
}

TEST(Numbers, AreReadWholeAndNotByPrefix) {
  EXPECT_EQ(problems("Add", " 4 , 8; 4,8 |float;float|4,8|float"), "");
  for (const char* shape :
       {"4,8abc", "4,1e3", "4,,8", "4,0", "4,-1", "4,8.0", "4,2147483648", "4,8,", "4 8", ""})
    expect_faults({{"Abs", fmt::format("{}|float|4,8|float", shape), {"expected an integer"}}});
  for (const char* value :
       {"1.5x", "1.5ff", "1,5", "1 5", "0x10", "inf", "inff", "nan", "1e39", "1e999", "+-1", "f"})
    expect_faults({{"Multiply", fmt::format("4;4|float;float|4|float|scale|double|{}", value), {"finite"}}});
  expect_faults({{"Sort", "2,2|float|2,2|float|axis;descending|int;bool|1.0;10", {"'1.0'", "'10'"}}});
}

TEST(Numbers, ASizeThatOverflowsIsRefused) {
  const std::string square = "2147483647,2147483647";
  EXPECT_EQ(problems("Abs", fmt::format("{0}|float16|{0}|float16", square)), "");
  expect_faults({
      {"Abs", "2000000000,2000000000,2000000000|uint8|4|uint8", {"more elements than 64 bits"}},
      {"ConvertTo", fmt::format("{0}|uint8|{0}|float", square), {"output 0 has more bytes than 64 bits"}},
      {"Hstack", "1,2147483647;1,2147483647;1,3|uint8;uint8;uint8|1,1|uint8", {"W adds up to 4294967297"}},
      {"Merge",
       "1,1,2147483647;1,1,2147483647;1,1,5|uint8;uint8;uint8|1,1,3|uint8",
       {"C adds up to 4294967299"}},
  });
}

TEST(Attributes, AreCheckedEvenIfAListIsMissing) {
  expect_faults({
      {"AddWeighted", "4;4|float;float|4|float", {"'alpha' is missing", "'beta'", "'gamma'"}},
      {"ScaleAdd", "4;4|float;float|4|float|scale|float", {"1, 1 and 0 items"}},
      {"Multiply", "4;4|float;float|4|float||double|2", {"0, 1 and 1 items"}},
      {"Rescale", "4|float|4|float|bias;scale|float;float|1;2", {"'bias' is out of place", "'scale' is out"}},
      {"ScaleAdd", "4;4|float;float|4|float|scale;scale|float;float|1;2", {"'scale' is out of place"}},
      {"Divide", "4;4|float;float|4|float|scale|float|2", {"'scale' is not allowed; expected no attributes"}},
  });
}

TEST(Attributes, HaveTypedValues) {
  const Entry sort =
      configuration_of("Sort", "2,2|float|2,2|float|axis;descending|int;bool| 1;true").valid.at(0);
  EXPECT_EQ(sort.attribute<int64_t>("axis"), 1);
  EXPECT_EQ(sort.attribute<int64_t>("descending"), 1);
  EXPECT_EQ(sort.attribute<float>("axis"), std::nullopt);
  const Entry rescale =
      configuration_of("Rescale", "4|float|4|float|scale;bias|float;float|+1.5f; -3.4028235e38").valid.at(0);
  EXPECT_EQ(rescale.attribute<float>("scale"), 1.5F);
  EXPECT_EQ(rescale.attribute<float>("bias"), std::numeric_limits<float>::lowest());
}

TEST(Attributes, ThatAreDerivedAreDroppedWithAWarning) {
  const Configuration result = configuration_of("ConvertTo", "4|float|4|int8|to;x|int|7");
  EXPECT_TRUE(result.valid.at(0).attributes.empty());
  EXPECT_EQ(result.problems.at(0).severity, Severity::warning);
  EXPECT_EQ(result.refusal(), "");
}

}  // namespace
}  // namespace npu::preload
